package policy

import (
	"cmp"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/planners/compute"
)

// The defaults of [Options].
const (
	DefaultPrecision = 1e-6
	DefaultMemory    = 900 << 20
)

// Options tunes a planner. The zero value works; the time-out is the context's.
type Options struct {
	Precision float64      // stop once upper - lower at the start is this small
	Memory    int64        // bytes that the planner may hold, beside the model
	Workers   int          // goroutines that the planner may keep busy
	Trace     bool         // an MDP planner records every sweep or round
	Progress  func(Bounds) // called, from one goroutine at a time, as the bounds move

	// Effort stops a planner after about as much work as two cores do in this
	// time. The work is counted, so the stop falls in the same place on any machine.
	Effort time.Duration
	// MoreEffort is asked what to add once the effort is spent, and 0 stops the planner. The
	// planner waits for the answer, so this pauses it.
	MoreEffort func() time.Duration
}

// Limits is the budget of a planner that counts so much work in a second of effort.
func (o Options) Limits(mostWorkers int, memory int64, workPerSecond float64) compute.Limits {
	workOf := func(effort time.Duration) int64 { return int64(math.Ceil(min(effort.Seconds()*workPerSecond, 0x1p61))) }
	limits := compute.Limits{Workers: min(o.Workers, mostWorkers), Memory: memory, Work: workOf(o.Effort)}
	if o.MoreEffort != nil {
		limits.MoreWork = func() int64 { return workOf(o.MoreEffort()) }
	}
	return limits
}

// WithDefaults fills in the fields that are zero.
func (o Options) WithDefaults() Options {
	o.Precision = cmp.Or(o.Precision, DefaultPrecision)
	o.Memory = cmp.Or(o.Memory, DefaultMemory)
	o.Workers = cmp.Or(o.Workers, compute.Cores())
	if o.Progress == nil {
		o.Progress = func(Bounds) {}
	}
	return o
}
