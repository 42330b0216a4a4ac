package problem

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	defaultLikeliest = 10
	heatMapSide      = 15
)

// History is what an agent has done and seen in an episode that is still going on.
type History struct {
	FirstObservation *envs.Ref `json:"first_observation,omitempty" doc:"What reset showed. Without it the belief begins as the start distribution"`
	Steps            []Step    `json:"steps,omitempty"`
}

// Belief is where the history leads.
func (h History) Belief(ctx context.Context, m *envs.Model) (envs.Belief, error) {
	t, err := h.follow(ctx, m, len(h.Steps))
	return t.belief, err
}

func (h History) follow(ctx context.Context, m *envs.Model, steps int) (*tracker, error) {
	t := &tracker{model: m, filter: envs.NewFilter(m)}
	if err := t.begin(h.FirstObservation); err != nil {
		return t, err
	}
	for i, step := range h.Steps[:steps] {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		if _, err := t.advance(step, false); err != nil {
			return t, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return t, nil
}

// LikeliestRequest asks for the last update of a belief, in a reply whose size does
// not depend on the model's.
type LikeliestRequest struct {
	Problem
	History History `json:"history,omitzero"`
	Most    int     `json:"most,omitempty" minimum:"1" maximum:"1000" doc:"How many states to list; by default 10"`
}

// Likeliest is the part of a belief that matters most.
type Likeliest struct {
	States   []LikelyState `json:"states" doc:"In the order of their indices. Any room that the belief leaves goes to states that the update ruled out"`
	Others   Stages        `json:"others" doc:"Summed over the states that are not listed"`
	Possible int           `json:"possible" doc:"How many states have a probability above zero"`
	Evidence float64       `json:"evidence" doc:"The chance of the last observation"`
	Map      *HeatMap      `json:"map,omitempty" doc:"Of a grid-like world, around the likeliest state"`
}

// Stages is a probability at each stage of an update. Before any step, all are equal.
type Stages struct {
	Before    float64 `json:"before"`
	Predicted float64 `json:"predicted" doc:"After the action"`
	Weighted  float64 `json:"weighted" doc:"Times the likelihood of the observation"`
	Belief    float64 `json:"belief" doc:"Divided by the evidence"`
}

func (s *Stages) add(other Stages) {
	s.Before += other.Before
	s.Predicted += other.Predicted
	s.Weighted += other.Weighted
	s.Belief += other.Belief
}

// LikelyState is one state's part of an update.
type LikelyState struct {
	NamedState
	Stages
}

// HeatMap is an update summed over the states of each cell.
type HeatMap struct {
	Window
	Cells []Stages `json:"cells" doc:"Row by row"`
}

// TrackLikeliest follows the belief along a history, and sums up its last update.
func TrackLikeliest(ctx context.Context, load Loader, request LikeliestRequest) (*Likeliest, error) {
	m, err := load(ctx, request.Problem)
	if err != nil {
		return nil, err
	}
	u, err := request.History.lastUpdate(ctx, m)
	if err != nil {
		return nil, err
	}
	listed := u.likeliest(max(cmp.Or(request.Most, defaultLikeliest), 1))
	summary := &Likeliest{Evidence: u.Evidence}
	if m.Layout != nil {
		summary.Map = u.heatMap(m.Layout, listed[0])
	}
	slices.Sort(listed)
	for state, prob := range u.after {
		if prob > 0 {
			summary.Possible++
		}
		if _, found := slices.BinarySearch(listed, state); found {
			summary.States = append(summary.States, LikelyState{NameState(m, state), u.at(state)})
		} else {
			summary.Others.add(u.at(state))
		}
	}
	return summary, nil
}

// update is one step of a belief, with a probability per state in each slice.
type update struct {
	before, after []float64
	Parts
}

func (h History) lastUpdate(ctx context.Context, m *envs.Model) (update, error) {
	last := len(h.Steps) - 1
	t, err := h.follow(ctx, m, max(last, 0))
	if err != nil {
		return update{}, err
	}
	before := t.dense()
	if last < 0 {
		return update{before, before, Parts{before, before, 1}}, nil
	}
	parts, err := t.advance(h.Steps[last], true)
	if err != nil {
		return update{}, fmt.Errorf("step %d: %w", last+1, err)
	}
	return update{before, t.dense(), parts[0]}, nil
}

func (u update) at(state int) Stages {
	return Stages{u.before[state], u.Predicted[state], u.Weighted[state], u.after[state]}
}

// likeliest ranks the states that the update touched, or all those of a small model.
func (u update) likeliest(most int) (states []int) {
	for state := range u.after {
		if len(u.after) <= most || u.at(state) != (Stages{}) {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b int) int {
		return cmp.Or(cmp.Compare(u.after[b], u.after[a]), cmp.Compare(u.Predicted[b], u.Predicted[a]), a-b)
	})
	return states[:min(most, len(states))]
}

func (u update) heatMap(layout *envs.Layout, centre int) *HeatMap {
	heat := &HeatMap{Window: NewWindow(layout, centre, heatMapSide)}
	heat.Cells = make([]Stages, len(heat.Labels))
	for state := range u.after {
		if cell, inside := heat.Cell(layout, state); inside {
			heat.Cells[cell].add(u.at(state))
		}
	}
	return heat
}
