package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// What a table shows unless --values asks for all; the JSON holds more.
const (
	maxStateRows     = 64
	firstStateRows   = 10
	maxActionColumns = 10
	maxTraceColumns  = 12
)

// printSolution shows the values of all states if all is true, and of none if it is false.
func printSolution(w io.Writer, r *planners.SolveResponse, all *bool) error {
	t := newTable(w)
	t.row("env", fmt.Sprintf("%s (%s, discount %v, horizon %v)", r.Env, r.Kind, r.Discount, orNone(r.Horizon)))
	if r.Limit != nil {
		t.row("best of", r.Limit.Class())
	}
	t.row("planner", r.Planner)
	t.row("lower", report.Below(r.Lower, 10))
	t.row("upper", report.Above(r.Upper, 10))
	t.row("stopped", stopText(r.Solution))
	t.row("seconds", fmt.Sprintf("%.3g", r.Seconds))
	t.row("iterations", r.Iterations)
	if r.Vectors > 0 {
		t.row("vectors", r.Vectors)
	}
	if chosen := r.StateActions(r.Model); chosen != nil && r.Values != nil && (all == nil || *all) {
		printValues(t, r, chosen, all != nil)
	}
	if r.Trace != nil {
		printTrace(t, r, all != nil && *all)
	}
	return t.flush()
}

func stopText(s policy.Solution) string {
	reason := map[policy.StopReason]string{
		policy.Converged:      "converged",
		policy.Timeout:        "at the time-out (--timeout)",
		policy.Cancelled:      "interrupted",
		policy.MemoryLimit:    "at the memory limit (--max-memory)",
		policy.NoFinitePolicy: "without a policy that is sure, from every state, to end or to stop losing",
		policy.Rounding:       "by rounding, which allows no finer precision",
	}[s.StopReason]
	if !s.IsFinite() {
		return reason
	}
	return reason + ", gap " + report.Above(s.Gap(), 2)
}

func printValues(t table, r *planners.SolveResponse, chosen func(state, remaining int) int, all bool) {
	m := r.Model
	states, actions := m.States.Len(), m.Actions.Len()
	if !all && states > maxStateRows {
		states = firstStateRows
	}
	if !all && actions > maxActionColumns {
		actions = 0
	}
	header := []any{"state", "U", "action"}
	for action := range actions {
		header = append(header, "Q("+m.Actions.Name(action)+")")
	}
	t.row()
	t.row(header...)
	largest := 0.0
	for state := range states {
		largest = max(largest, math.Abs(r.Values.V(state, m.Horizon)))
		cells := []any{m.States.Name(state), valueText(r.Values.V(state, m.Horizon))}
		if _, terminal := m.Utility(state); terminal {
			cells = append(cells, "(terminal)")
			t.row(append(cells, slices.Repeat([]any{"-"}, actions)...)...)
			continue
		}
		cells = append(cells, m.Actions.Name(chosen(state, m.Horizon)))
		for action := range actions {
			if m.Offers(state, action) {
				cells = append(cells, valueText(r.Values.Q(state, action, m.Horizon)))
			} else {
				cells = append(cells, "-")
			}
		}
		t.row(cells...)
	}
	if states < m.States.Len() || actions < m.Actions.Len() {
		t.row(fmt.Sprintf("--values shows all %d states and %d actions.", m.States.Len(), m.Actions.Len()))
	}
	if r.Values.Error > policy.DefaultPrecision || largest > 0 && r.Values.Error > policy.DefaultPrecision*largest {
		t.row("U and Q may be off by " + report.Above(r.Values.Error, 2) + ".")
	}
}

func valueText(value float64) string {
	if math.IsNaN(value) {
		return "undefined"
	}
	if policy.OrInfinite(value) != value {
		return "unknown"
	}
	return fmt.Sprintf("%.7g", value+0)
}

func printTrace(t table, r *planners.SolveResponse, all bool) {
	m, states := r.Model, r.Model.States.Len()
	if !all {
		states = min(states, maxTraceColumns)
	}
	rounds, header := r.Planner == planners.PolicyIteration, []any{"sweep"}
	if rounds {
		header[0] = "round"
	}
	for state := range states {
		header = append(header, m.States.Name(state))
	}
	t.row()
	t.row(header...)
	for k, step := range r.Trace.Steps {
		cells := []any{k + 1}
		for state := range states {
			text := valueText(step.Values[state])
			if _, terminal := m.Utility(state); rounds && !terminal {
				text += " " + m.Actions.Name(int(step.Actions[state]))
			}
			cells = append(cells, text)
		}
		t.row(cells...)
	}
	if states < m.States.Len() {
		t.row(fmt.Sprintf("--values shows all %d states.", m.States.Len()))
	}
	if r.Trace.Truncated {
		t.row("The trace stops here, at the limit on its size or its time.")
	}
}
