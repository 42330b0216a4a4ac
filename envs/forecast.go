package envs

import (
	"math/bits"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// Forecaster is [Model.Branches] for inner loops. It holds scratch space for one
// goroutine, and allocates nothing once that has grown.
type Forecaster struct {
	model    *Model
	reached  stateSet
	states   []int32
	first    []int32   // by next state: its first landing, counted from 1
	landings []landing // linked lists, one for each state reached
	slots    []int32   // by observation: its branch, counted from 1
	branches []Branch
}

// landing is the mass that reaches one state with one sensor.
type landing struct {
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
		slots:   make([]int32, model.Shown().size),
	}
}

// Branches lists the observations after which the episode goes on, in an order
// that only the belief and the action decide. They are valid until the next call.
func (f *Forecaster) Branches(b Belief, action int) []Branch {
	f.predict(b, action)
	f.branches = f.branches[:0]
	f.states = f.reached.drain(f.states[:0])
	for _, state := range f.states {
		for at := f.first[state]; at != 0; at = f.landings[at-1].next {
			landed := f.landings[at-1]
			if f.model.IsMDP() {
				f.add(int(state), state, landed.mass)
				continue
			}
			for _, r := range f.model.sensors[landed.sensor] {
				f.add(r.Observation, state, landed.mass*r.Prob)
			}
		}
		f.first[state] = 0
	}
	for i := range f.branches {
		branch := &f.branches[i]
		f.slots[branch.Observation] = 0
		branch.Prob = vec.Normalise(branch.Belief.Probs)
	}
	return f.branches
}

func (f *Forecaster) predict(b Belief, action int) {
	f.landings = f.landings[:0]
	for i, state := range b.States {
		for _, t := range f.model.Transitions(int(state), action) {
			if t.Terminated() {
				continue
			}
			at := f.first[t.Next]
			for at != 0 && f.landings[at-1].sensor != t.Sensor() {
				at = f.landings[at-1].next
			}
			if at == 0 {
				f.landings = append(f.landings, landing{sensor: t.Sensor(), next: f.first[t.Next]})
				at = int32(len(f.landings))
				f.first[t.Next] = at
				f.reached.add(t.Next)
			}
			f.landings[at-1].mass += b.Probs[i] * t.Prob
		}
	}
}

func (f *Forecaster) add(observation int, state int32, mass float64) {
	if mass == 0 {
		return
	}
	if f.slots[observation] == 0 {
		f.branches = slices.Grow(f.branches, 1)[:len(f.branches)+1]
		f.slots[observation] = int32(len(f.branches))
		opened := &f.branches[len(f.branches)-1]
		opened.Observation = observation
		opened.Belief.clear()
	}
	b := &f.branches[f.slots[observation]-1].Belief
	if last := len(b.States) - 1; last >= 0 && b.States[last] == state {
		b.Probs[last] += mass
		return
	}
	b.States, b.Probs = append(b.States, state), append(b.Probs, mass)
}

// stateSet sorts states as they are added. Its second level makes draining cheap
// when a large model has few of them in the set.
type stateSet struct {
	words []uint64 // a bit for each state
	used  []uint64 // a bit for each word that is not zero
}

func newStateSet(states int) stateSet {
	return stateSet{words: make([]uint64, states>>6+1), used: make([]uint64, states>>12+1)}
}

func (s *stateSet) add(state int32) {
	word := &s.words[state>>6]
	if *word == 0 {
		s.used[state>>12] |= 1 << (state >> 6 & 63)
	}
	*word |= 1 << (state & 63)
}

// drain appends the states in rising order, and empties the set.
func (s *stateSet) drain(states []int32) []int32 {
	for i, used := range s.used {
		for ; used != 0; used &= used - 1 {
			at := i<<6 + bits.TrailingZeros64(used)
			for word := s.words[at]; word != 0; word &= word - 1 {
				states = append(states, int32(at<<6+bits.TrailingZeros64(word)))
			}
			s.words[at] = 0
		}
		s.used[i] = 0
	}
	return states
}
