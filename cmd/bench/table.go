package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// header starts a Markdown table. Rows are printed as they are measured.
func header(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figure gives a number to three significant digits, which is all that a timing has.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Sprint(x)
	}
	return humanize.Commaf(rounded)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return figure(d.Seconds()*1000) + " ms"
	}
	return figure(d.Seconds()) + " s"
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func times(ratio float64) string { return figure(ratio) + "x" }

// cost is the share of a rate that is lost.
func cost(before, after float64) string { return fmt.Sprintf("%.0f%%", 100*(1-after/before)) }

// interval gives bounds to the digits that show their gap.
func interval(b policy.Bounds) string {
	decimals := min(max(2-int(math.Floor(math.Log10(max(b.Gap(), 1e-9)))), 2), 7)
	return fmt.Sprintf("[%.*f, %.*f]", decimals, b.Lower, decimals, b.Upper)
}
