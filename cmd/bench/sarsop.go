package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// sarsopLog is what APPL's pomdpsol printed while it solved one model.
type sarsopLog struct {
	loading time.Duration
	rows    []sarsopRow
	peakMB  float64
}

type sarsopRow struct {
	solving time.Duration
	policy.Bounds
}

func (b *bench) runSARSOP(model string, budget time.Duration) sarsopLog {
	run := b.run(peer("pomdpsol"), model, "--precision", "1e-6", "--timeout", strconv.Itoa(int(budget.Seconds())), "--output", os.DevNull)
	log := sarsopLog{peakMB: run.peakMB}
	for lines := bufio.NewScanner(bytes.NewReader(run.stdout)); lines.Scan(); {
		var elapsed float64
		var trials, backups int
		var bounds policy.Bounds
		if _, err := fmt.Sscanf(lines.Text(), " loading time : %fs", &elapsed); err == nil {
			log.loading = seconds(elapsed)
		} else if _, err := fmt.Sscan(lines.Text(), &elapsed, &trials, &backups, &bounds.Lower, &bounds.Upper); err == nil {
			log.rows = append(log.rows, sarsopRow{seconds(elapsed), bounds})
		}
	}
	if len(log.rows) == 0 {
		failf("pomdpsol printed no bounds for %s", model)
	}
	return log
}

// at gives the first bounds that were printed once some time had passed, or the last.
func (l sarsopLog) at(solving time.Duration) sarsopRow {
	for _, row := range l.rows {
		if row.solving >= solving {
			return row
		}
	}
	return l.rows[len(l.rows)-1]
}
