package envs

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// Branch is one observation that may come, with the belief that follows it.
type Branch struct {
	Observation int
	Prob        float64
	Belief      Belief
}

// Starts lists what reset may show, by rising observation. The value of the
// start is the mean over them.
func (m *Model) Starts() []Branch {
	list := newBranchList(m)
	for i, state := range m.start.States {
		if m.IsMDP() {
			list.add(int(state), state, m.start.Probs[i])
			continue
		}
		for _, r := range m.FirstReadings(int(state)) {
			list.add(r.Observation, state, m.start.Probs[i]*r.Prob)
		}
	}
	return byObservation(list.normalise())
}

// Branches is [Forecaster.Branches] for a single use, by rising observation.
func (m *Model) Branches(b Belief, action int) []Branch {
	return byObservation(NewForecaster(m).Branches(b, action))
}

func byObservation(branches []Branch) []Branch {
	slices.SortFunc(branches, func(x, y Branch) int { return x.Observation - y.Observation })
	return branches
}

// EndingChance is the chance that an action terminates the episode. It is summed, and not taken
// from 1, since at discount 1 it matters whether it is exactly 0.
func (m *Model) EndingChance(b Belief, action int) (chance float64) {
	for i := 0; i < len(b.States) && m.CanTerminate(); i++ {
		for _, t := range m.Transitions(int(b.States[i]), action) {
			if t.Terminated() {
				chance += float64(b.Probs[i] * t.Prob)
			}
		}
	}
	return chance
}

// Forecaster computes the successors of any belief. It holds scratch space for one
// goroutine, and allocates nothing once that has grown.
type Forecaster struct {
	model       *Model
	reached     stateSet
	states      []int32
	first       []int32      // by next state: its first prediction, counted from 1
	predictions []prediction // linked lists, one for each state reached
	list        branchList
}

// prediction is the mass that reaches one state with one sensor.
type prediction struct {
	mass   float64
	sensor Sensor
	next   int32
}

// NewForecaster returns a forecaster for a model.
func NewForecaster(model *Model) *Forecaster {
	return &Forecaster{
		model:   model,
		reached: newStateSet(model.States.size),
		first:   make([]int32, model.States.size),
		list:    newBranchList(model),
	}
}

// Branches lists the observations after which the episode goes on, in an order that only
// the belief and the action decide. Their probabilities sum to the chance that it does
// go on. They are valid until the next call.
func (f *Forecaster) Branches(b Belief, action int) []Branch {
	f.predict(b, action)
	f.list.branches = f.list.branches[:0]
	f.states = f.reached.drain(f.states[:0])
	for _, state := range f.states {
		for at := f.first[state]; at != 0; at = f.predictions[at-1].next {
			predicted := f.predictions[at-1]
			if f.model.IsMDP() {
				f.list.add(int(state), state, predicted.mass)
				continue
			}
			for _, r := range f.model.sensors[predicted.sensor] {
				f.list.add(r.Observation, state, predicted.mass*r.Prob)
			}
		}
		f.first[state] = 0
	}
	return f.list.normalise()
}

func (f *Forecaster) predict(b Belief, action int) {
	f.predictions = f.predictions[:0]
	for i, state := range b.States {
		for _, t := range f.model.Transitions(int(state), action) {
			if t.Terminated() {
				continue
			}
			at := f.first[t.Next]
			for at != 0 && f.predictions[at-1].sensor != t.Sensor() {
				at = f.predictions[at-1].next
			}
			if at == 0 {
				f.predictions = append(f.predictions, prediction{sensor: t.Sensor(), next: f.first[t.Next]})
				at = int32(len(f.predictions))
				f.first[t.Next] = at
				f.reached.add(t.Next)
			}
			f.predictions[at-1].mass += b.Probs[i] * t.Prob
		}
	}
}

// branchList sorts joint probabilities of an observation and a state into beliefs.
type branchList struct {
	branches []Branch
	index    []int32 // by observation: its branch, counted from 1
}

func newBranchList(m *Model) branchList { return branchList{index: make([]int32, m.Shown().size)} }

// add must be given the states in rising order.
func (l *branchList) add(observation int, state int32, mass float64) {
	if mass == 0 {
		return
	}
	if l.index[observation] == 0 {
		l.branches = vec.Resized(l.branches, len(l.branches)+1)
		l.index[observation] = int32(len(l.branches))
		opened := &l.branches[len(l.branches)-1]
		opened.Observation = observation
		opened.Belief.clear()
	}
	b := &l.branches[l.index[observation]-1].Belief
	if last := len(b.States) - 1; last >= 0 && b.States[last] == state {
		b.Probs[last] += mass
		return
	}
	b.States, b.Probs = append(b.States, state), append(b.Probs, mass)
}

func (l *branchList) normalise() []Branch {
	for i := range l.branches {
		branch := &l.branches[i]
		l.index[branch.Observation] = 0
		branch.Prob = vec.Normalise(branch.Belief.Probs)
	}
	return l.branches
}
