package views

import (
	"context"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	tracedSide  = 12  // of the window on a map
	tracedPage  = 16  // states of a model that has no map
	maxOutcomes = 200 // outcomes of one state: their successors are traced too
)

// TraceRequest asks how an MDP planner's values grow around one state. Unlike a
// solve's trace, the reply is small whatever the model's size.
type TraceRequest struct {
	problem.Problem
	planners.Settings
	State *envs.Ref `json:"state,omitempty" doc:"By default the likeliest start"`
}

// TraceResponse holds a trace for some states. A POMDP is solved as if its state were seen.
type TraceResponse struct {
	policy.Solution
	State     *StateDescription    `json:"state" doc:"The chosen state. Its actions are left out if they have over 200 outcomes in all"`
	Map       *Window              `json:"map,omitempty" doc:"Of a grid-like world, around the chosen state"`
	States    []NamedState         `json:"states" doc:"Those that U and policy are given for: the nearby ones, then the chosen state's other successors"`
	Nearby    int                  `json:"nearby" doc:"How many states are nearby: one for each cell of the map, or else the chosen state's page of 16"`
	Steps     []planners.TraceStep `json:"trace" doc:"Plain sweeps from zero, or the rounds of policy iteration"`
	Truncated bool                 `json:"trace_truncated" doc:"The trace stops early: it holds at most 1,000 steps, and fewer of a large model"`
	Final     planners.TraceStep   `json:"final" doc:"What the planner ended with; with a horizon, for the first step"`
}

// TraceAround solves a problem with a trace, and keeps the part around one state.
func TraceAround(ctx context.Context, load problem.Loader, solve planners.Solver, request TraceRequest) (*TraceResponse, error) {
	settings := request.Settings
	settings.Trace = true
	m, err := load(ctx, request.Problem)
	if err != nil {
		return nil, err
	}
	if !m.IsMDP() {
		settings.Subject = planners.SeeingAgent
	}
	if request.State == nil {
		request.State = &envs.Ref{Index: m.Start().MostLikely()}
	}
	response := &TraceResponse{Steps: []planners.TraceStep{}}
	if response.State, err = DescribeState(m, *request.State); err != nil {
		return nil, err
	}
	solution, err := solve(ctx, m, settings)
	if err != nil {
		return nil, err
	}
	chosen := solution.StateActions(m)
	if chosen == nil || solution.Values == nil || solution.Trace == nil {
		return nil, envs.Errorf(envs.LimitExceeded, "planning stopped (%s) before it had any values", solution.StopReason)
	}
	response.Solution, response.Truncated = *solution, solution.Trace.Truncated
	response.chooseStates(m)
	for _, step := range solution.Trace.Steps {
		response.Steps = append(response.Steps, response.excerpt(func(state int) (float64, int32) {
			return step.Values[state], step.Actions[state]
		}))
	}
	response.Final = response.excerpt(func(state int) (float64, int32) {
		return solution.Values.V(state, m.Horizon), int32(chosen(state, m.Horizon))
	})
	return response, nil
}

func (r *TraceResponse) chooseStates(m *envs.Model) {
	chosen := r.State.State
	var states, successors []int
	if r.State.Place != nil {
		r.Map = new(newWindow(m.Layout, chosen, tracedSide, envs.Certain(chosen)))
		states = layerOf(m, *r.Map, chosen)
	} else {
		first := chosen / tracedPage * tracedPage
		for state := first; state < min(first+tracedPage, m.States.Len()); state++ {
			states = append(states, state)
		}
	}
	r.Nearby = len(states)
	for _, action := range r.State.Actions {
		for _, outcome := range action.Outcomes {
			successors = append(successors, outcome.Next)
		}
	}
	if len(successors) > maxOutcomes {
		successors, r.State.Actions = nil, []ActionDescription{}
	}
	for _, state := range successors {
		if !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	onlyEnds := endsOfEpisodes(m)
	for _, state := range states {
		named := nameState(m, state)
		if onlyEnds[state] && named.Utility == nil {
			named.Terminal, named.Utility = true, new(0.0)
		}
		if r.States = append(r.States, named); state == chosen {
			r.State.NamedState = named
		}
	}
}

// endsOfEpisodes marks the states that a terminating step enters, and in which no episode acts.
// Their own rows may have a value, as at the goal of cliff-walking, but no backup reads it.
func endsOfEpisodes(m *envs.Model) []bool {
	acts, _ := policy.Reachable(m)
	ends := make([]bool, len(acts))
	for state := range acts {
		for action := 0; acts[state] && action < m.Actions.Len(); action++ {
			for _, t := range m.Transitions(state, action) {
				ends[t.Next] = !acts[t.Next]
			}
		}
	}
	return ends
}

// layerOf picks from each cell of a window the state that shares most variables with the
// chosen one: for a taxi, the one with the same passenger and destination.
func layerOf(m *envs.Model, window Window, chosen int) []int {
	likeness := func(state int) (shared int) {
		for _, v := range m.States.Variables() {
			if v.Of(state) == v.Of(chosen) {
				shared++
			}
		}
		return shared
	}
	layer := slices.Repeat([]int{-1}, len(window.Labels))
	for state := range m.States.Len() {
		cell, inside := window.locate(m.Layout, m.Layout.Cell(state))
		if inside && (layer[cell] < 0 || state == chosen || likeness(state) > likeness(layer[cell])) {
			layer[cell] = state
		}
	}
	return slices.DeleteFunc(layer, func(state int) bool { return state < 0 })
}

func (r *TraceResponse) excerpt(at func(state int) (value float64, action int32)) planners.TraceStep {
	step := planners.TraceStep{U: make([]*float64, len(r.States)), Actions: make([]int32, len(r.States))}
	for i, state := range r.States {
		value, action := at(state.State)
		if step.Actions[i] = action; !math.IsNaN(value) && !math.IsInf(value, 0) { // JSON has no other numbers
			step.U[i] = &value
		}
	}
	return step
}
