package mdp

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beliefgym/beliefgym/planners/pace"
)

// chunkEntries is the work between looks at the clock, and the unit in which
// workers share a pass: some tens of microseconds.
const chunkEntries = 1 << 15

// clock says when to stop. It reads the time itself, since a context's timer
// fires late while every core is busy.
type clock struct {
	ctx      context.Context
	deadline time.Time // zero for none
}

// never is the clock of work that must not be left half done.
var never clock

func newClock(ctx context.Context) clock {
	deadline, _ := ctx.Deadline()
	return clock{ctx, deadline}
}

func (c clock) stopped() bool {
	return c.ctx != nil && pace.Err(c.ctx) != nil || !c.deadline.IsZero() && time.Until(c.deadline) <= 0
}

// sparing returns a clock that stops early enough to leave some time over.
func (c clock) sparing(spare time.Duration) clock {
	if !c.deadline.IsZero() {
		c.deadline = c.deadline.Add(-spare)
	}
	return c
}

// chunks splits items into runs of about equal work.
type chunks struct{ items, size int }

func newChunks(items, entries int) chunks {
	return chunks{items, max(1, int(float64(chunkEntries)*float64(items)/float64(max(entries, 1))))}
}

func (c chunks) count() int { return (c.items + c.size - 1) / c.size }

// each shares the chunks among workers, and reports whether all were done before
// the clock stopped.
func (c chunks) each(watch clock, workers int, do func(chunk, from, to int)) bool {
	var taken, done atomic.Int64
	work := func() {
		for chunk := int(taken.Add(1) - 1); chunk < c.count() && !watch.stopped(); chunk = int(taken.Add(1) - 1) {
			do(chunk, chunk*c.size, min((chunk+1)*c.size, c.items))
			done.Add(1)
		}
	}
	var group sync.WaitGroup
	for range min(workers, c.count()/2) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	return int(done.Load()) == c.count()
}
