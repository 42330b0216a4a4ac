package mdp

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// A trace is for people and pages to read, so it stays small.
const (
	mostTraceSteps  = 1000
	mostTraceValues = 2_000_000
)

// traceSweeps records textbook value iteration: plain sweeps from zero, so that
// sweep k is the optimum at horizon k. It ends at the horizon or, with none, when a
// sweep moves no value by more than the precision.
func (p *planner) traceSweeps() {
	v := make([]float64, p.states)
	next := make([]float64, p.states)
	actions := make([]int32, p.states)
	for k := 1; ; k++ {
		d, finished := p.sweep(v, next, actions, k)
		if !finished || !p.trace(next, actions) {
			p.solution.Trace.Truncated = true
			return
		}
		if k == p.model.Horizon || p.model.Horizon == 0 && math.Max(-d.least, d.most) <= p.options.Precision {
			return
		}
		v, next = next, v
	}
}

// trace adds a step to the trace, if there is one and it has room.
func (p *planner) trace(values []float64, actions []int32) bool {
	trace := p.solution.Trace
	if trace == nil {
		return false
	}
	steps := len(trace.Steps) + 1
	if steps > mostTraceSteps || steps*p.states > mostTraceValues || !p.reserve(12*p.states) {
		trace.Truncated = true
		return false
	}
	trace.Steps = append(trace.Steps, policy.TraceStep{Values: slices.Clone(values), Actions: slices.Clone(actions)})
	return true
}
