package views

import (
	"cmp"
	"context"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
)

const (
	defaultLikeliest = 10
	heatMapSide      = 15
	likeliestValues  = 4 // of each variable
)

// LikeliestRequest asks for the last update of a belief, in a reply whose size does
// not depend on the model's.
type LikeliestRequest struct {
	problem.Problem
	History    problem.History `json:"history,omitzero"`
	Terminated bool            `json:"terminated,omitempty" doc:"The history's last step terminated the episode"`
	Most       int             `json:"most,omitempty" minimum:"1" maximum:"1000" doc:"How many states to list; by default 10"`
}

// Likeliest is the part of a belief that matters most.
type Likeliest struct {
	States    []LikelyState    `json:"states" doc:"In the order of their indices. Any room that the belief leaves goes to states that the update ruled out"`
	Others    Stages           `json:"others" doc:"Summed over the states that are not listed"`
	Possible  int              `json:"possible" doc:"How many states have a probability above zero"`
	Evidence  float64          `json:"evidence" doc:"The chance of the last observation"`
	Restarted bool             `json:"restarted,omitempty" doc:"The last action restarted the problem within the episode"`
	Variables []LikelyVariable `json:"variables,omitempty" doc:"The belief by variable, if the states have any"`
	Map       *HeatMap         `json:"map,omitempty" doc:"Of a grid-like world, around the likeliest state"`
}

// LikelyState is one state's part of an update.
type LikelyState struct {
	NamedState
	Stages
}

// LikelyVariable is the distribution of one state variable.
type LikelyVariable struct {
	Name   string        `json:"name"`
	Values []LikelyValue `json:"values" doc:"The four likeliest, or all of five, in the variable's order"`
}

// LikelyValue is a variable's value, with its chance.
type LikelyValue struct {
	Index int     `json:"index"`
	Name  string  `json:"name"`
	Prob  float64 `json:"prob"`
}

// HeatMap is an update summed over the states of each cell.
type HeatMap struct {
	Window
	Cells []Stages `json:"cells" doc:"Row by row"`
}

// TrackLikeliest follows the belief along a history, and sums up its last update.
func TrackLikeliest(ctx context.Context, load problem.Loader, request LikeliestRequest) (*Likeliest, error) {
	m, err := load(ctx, request.Problem)
	if err != nil {
		return nil, err
	}
	u, err := lastUpdate(ctx, m, request.History, request.Terminated)
	if err != nil {
		return nil, err
	}
	listed := u.likeliest(max(cmp.Or(request.Most, defaultLikeliest), 1))
	summary := &Likeliest{Restarted: u.restarted}
	if m.Layout != nil {
		summary.Map = u.heatMap(m.Layout, listed[0])
	}
	for _, variable := range m.States.Variables() {
		summary.Variables = append(summary.Variables, likelyVariable(variable, u.belief))
	}
	slices.Sort(listed)
	for state, stages := range u.stages {
		summary.Evidence += stages.Weighted
		if stages.Belief > 0 {
			summary.Possible++
		}
		if _, found := slices.BinarySearch(listed, state); found {
			summary.States = append(summary.States, LikelyState{nameState(m, state), stages})
		} else {
			summary.Others.add(stages)
		}
	}
	return summary, nil
}

// likeliest ranks the states that the update touched, or all those of a small model.
func (u update) likeliest(most int) (states []int) {
	for state, stages := range u.stages {
		if len(u.stages) <= most || stages != (Stages{}) {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b int) int {
		x, y := u.stages[a], u.stages[b]
		return cmp.Or(cmp.Compare(y.Belief, x.Belief), cmp.Compare(y.Predicted+y.Ending, x.Predicted+x.Ending), a-b)
	})
	return states[:min(most, len(states))]
}

func (u update) heatMap(layout *envs.Layout, centre int) *HeatMap {
	heat := &HeatMap{Window: newWindow(layout, centre, heatMapSide, u.belief)}
	heat.Cells = make([]Stages, len(heat.Labels))
	for state, stages := range u.stages {
		if cell, inside := heat.locate(layout, layout.Cell(state)); inside {
			heat.Cells[cell].add(stages)
		}
	}
	return heat
}

func likelyVariable(variable envs.Variable, belief envs.Belief) LikelyVariable {
	values := []LikelyValue{}
	for index, prob := range belief.Marginal(variable) {
		if prob > 0 {
			values = append(values, LikelyValue{Index: index, Prob: prob})
		}
	}
	slices.SortStableFunc(values, func(a, b LikelyValue) int { return cmp.Compare(b.Prob, a.Prob) })
	if len(values) > likeliestValues+1 { // a single other value takes no more room than their sum
		values = values[:likeliestValues]
	}
	slices.SortFunc(values, func(a, b LikelyValue) int { return a.Index - b.Index })
	for i := range values {
		values[i].Name = variable.Values.Name(values[i].Index)
	}
	return LikelyVariable{variable.Name, values}
}
