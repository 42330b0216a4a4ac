// Package partition finds the finest split of a POMDP's states that no belief
// straddles: all that one action and one observation can lead to from a class must
// lie in one class. Whatever the agent always knows, such as its position in
// RockSample, then costs a planner nothing. Each class lists its states in rising order.
package partition

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	unreached = -1
	// visitsPerReport is the work between calls of a [Meter]: some tens of microseconds.
	visitsPerReport = 4096
)

// Meter hears how many outcomes have been visited since its last call, and reports
// whether to go on.
type Meter func(visits int) bool

// AtStart splits the start states so that no start belief straddles two classes.
func AtStart(m *envs.Model, starts []envs.Branch) [][]int32 {
	if len(starts) == 1 {
		return [][]int32{starts[0].Belief.States}
	}
	p := newPartitioner(m, nil)
	p.joinStarts(starts)
	return p.classes()
}

// AfterStart splits the states that steps from the classes of [AtStart] can reach.
// It returns nil if the meter stops it.
func AfterStart(m *envs.Model, starting [][]int32, meter Meter) [][]int32 {
	p := newPartitioner(m, meter)
	for _, class := range starting {
		p.follow(class)
	}
	return p.settle(m.States.Len())
}

// Throughout splits the reachable states so that the start beliefs respect the classes
// too. It returns nil if the meter stops it, or once a class has more states than widest.
func Throughout(m *envs.Model, starts []envs.Branch, widest int, meter Meter) [][]int32 {
	p := newPartitioner(m, meter)
	p.joinStarts(starts)
	return p.settle(widest)
}

type partitioner struct {
	model   *envs.Model
	parent  []int32 // union-find, by state
	ring    []int32 // the next member of the same class, in a cycle
	queued  []bool
	pending []int32 // members of classes that have changed

	// What the action in hand was first seen to reach, valid where the stamp is current.
	stamp                   int
	bySensor, byObservation []sighting

	meter   Meter
	visits  int // that the meter has not heard of
	stopped bool
}

type sighting struct {
	stamp int
	state int32
}

func newPartitioner(m *envs.Model, meter Meter) *partitioner {
	states := m.States.Len()
	return &partitioner{
		model:         m,
		parent:        slices.Repeat([]int32{unreached}, states),
		ring:          make([]int32, states),
		queued:        make([]bool, states),
		bySensor:      make([]sighting, m.Sensors()),
		byObservation: make([]sighting, m.Observations.Len()),
		meter:         meter,
	}
}

func (p *partitioner) joinStarts(starts []envs.Branch) {
	for _, start := range starts {
		var first sighting
		p.stamp++
		for _, state := range start.Belief.States {
			p.sight(&first, state)
		}
	}
}

// settle follows each class that has changed, until none does.
func (p *partitioner) settle(widest int) [][]int32 {
	var members []int32
	for i := 0; i < len(p.pending) && !p.stopped; i++ {
		class := p.find(p.pending[i])
		if !p.queued[class] {
			continue
		}
		p.queued[class] = false
		members = append(members[:0], class)
		for state := p.ring[class]; state != class; state = p.ring[state] {
			members = append(members, state)
		}
		if len(members) > widest {
			return nil
		}
		p.follow(members)
	}
	if p.stopped {
		return nil
	}
	return p.classes()
}

// follow joins the states that look alike one step after the given ones.
func (p *partitioner) follow(states []int32) {
	for action := range p.model.Actions.Len() {
		p.stamp++
		for _, state := range states {
			if !p.goesOn() {
				return
			}
			for _, t := range p.model.Transitions(int(state), action) {
				if t.Terminated() || !p.sight(&p.bySensor[t.Sensor()], t.Next) {
					continue
				}
				for _, reading := range p.model.Readings(t.Sensor()) {
					p.sight(&p.byObservation[reading.Observation], t.Next)
				}
			}
		}
	}
}

func (p *partitioner) goesOn() bool {
	if p.visits >= visitsPerReport && !p.stopped {
		p.stopped = !p.meter(p.visits)
		p.visits = 0
	}
	return !p.stopped
}

// sight joins a state with the first that was seen in the same way, or reports
// that it is the first.
func (p *partitioner) sight(first *sighting, state int32) bool {
	p.visits++
	if p.parent[state] == unreached {
		p.parent[state], p.ring[state] = state, state
		p.enqueue(state)
	}
	if first.stamp != p.stamp {
		*first = sighting{p.stamp, state}
		return true
	}
	if p.parent[state] == p.parent[first.state] {
		return false
	}
	if x, y := p.find(first.state), p.find(state); x != y {
		p.parent[y] = x
		p.ring[x], p.ring[y] = p.ring[y], p.ring[x]
		p.enqueue(x)
	}
	return false
}

func (p *partitioner) enqueue(class int32) {
	if !p.queued[class] {
		p.queued[class] = true
		p.pending = append(p.pending, class)
	}
}

func (p *partitioner) find(state int32) int32 {
	for p.parent[state] != state {
		p.parent[state] = p.parent[p.parent[state]]
		state = p.parent[state]
	}
	return state
}

func (p *partitioner) classes() [][]int32 {
	classes := [][]int32{}
	numbers := make([]int32, len(p.parent)) // from 1, by representative
	for state, parent := range p.parent {
		if parent == unreached {
			continue
		}
		class := p.find(int32(state))
		if numbers[class] == 0 {
			classes = append(classes, nil)
			numbers[class] = int32(len(classes))
		}
		classes[numbers[class]-1] = append(classes[numbers[class]-1], int32(state))
	}
	return classes
}
