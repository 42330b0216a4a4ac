package partition

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/graphs"
)

const (
	unreached = -1
	// visitCost is the work of looking at one transition or reading.
	visitCost = 30
)

// AtStart splits the start states so that no start belief straddles two classes.
func AtStart(m *envs.Model, starts []envs.Branch) [][]int32 {
	if len(starts) == 1 {
		return [][]int32{starts[0].Belief.States}
	}
	p := newPartitioner(nil, m)
	p.joinStarts(starts)
	return p.classes()
}

// AfterStart splits the states that steps from the classes of [AtStart] can reach.
// It returns nil if the budget stops.
func AfterStart(budget *compute.Budget, m *envs.Model) [][]int32 {
	p := newPartitioner(budget, m)
	for _, class := range AtStart(m, m.Starts()) {
		p.expand(class)
	}
	return p.propagate(m.States.Len())
}

// Throughout splits the reachable states so that the start beliefs respect the classes
// too. It returns nil if the budget stops, or once a class has more states than widest.
func Throughout(budget *compute.Budget, m *envs.Model, widest int) [][]int32 {
	p := newPartitioner(budget, m)
	p.joinStarts(m.Starts())
	return p.propagate(widest)
}

type partitioner struct {
	model   *envs.Model
	parent  graphs.DisjointSets // by state, once it has been reached
	ring    []int32             // the next member of the same class, in a cycle
	queued  []bool
	pending []int32 // members of classes that have changed

	// The first state that the action in hand reached, valid where the stamp is current.
	stamp                   int
	bySensor, byObservation []firstState

	meter  compute.Meter
	visits int // not yet counted by the meter
}

type firstState struct {
	stamp int
	state int32
}

func newPartitioner(budget *compute.Budget, m *envs.Model) *partitioner {
	states := m.States.Len()
	return &partitioner{
		model:         m,
		parent:        slices.Repeat([]int32{unreached}, states),
		ring:          make([]int32, states),
		queued:        make([]bool, states),
		bySensor:      make([]firstState, m.Sensors()),
		byObservation: make([]firstState, m.Observations.Len()),
		meter:         compute.Meter{Budget: budget},
	}
}

func (p *partitioner) joinStarts(starts []envs.Branch) {
	for _, start := range starts {
		var first firstState
		p.stamp++
		for _, state := range start.Belief.States {
			p.join(&first, state)
		}
	}
}

// propagate expands each class that has changed, until none does.
func (p *partitioner) propagate(widest int) [][]int32 {
	var members []int32
	for i := 0; i < len(p.pending) && !p.meter.Stopped(); i++ {
		class := p.parent.Find(p.pending[i])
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
		p.expand(members)
	}
	if p.meter.Stopped() {
		return nil
	}
	return p.classes()
}

// expand joins the states that look alike one step after the given ones.
func (p *partitioner) expand(states []int32) {
	for action := range p.model.Actions.Len() {
		p.stamp++
		for _, state := range states {
			if !p.meter.Spend(visitCost * p.visits) {
				return
			}
			p.visits = 0
			for _, t := range p.model.Transitions(int(state), action) {
				if t.Terminated() || !p.join(&p.bySensor[t.Sensor()], t.Next) {
					continue
				}
				for _, reading := range p.model.Readings(t.Sensor()) {
					p.join(&p.byObservation[reading.Observation], t.Next)
				}
			}
		}
	}
}

// join unites a state's class with that of the first state to be observed in the same
// way, or reports that it is the first.
func (p *partitioner) join(first *firstState, state int32) bool {
	p.visits++
	if p.parent[state] == unreached {
		p.parent[state], p.ring[state] = state, state
		p.enqueue(state)
	}
	if first.stamp != p.stamp {
		*first = firstState{p.stamp, state}
		return true
	}
	if p.parent[state] == p.parent[first.state] {
		return false
	}
	if x, y := p.parent.Find(first.state), p.parent.Find(state); x != y {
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

func (p *partitioner) classes() [][]int32 {
	classes := [][]int32{}
	numbers := make([]int32, len(p.parent)) // from 1, by representative
	for state, parent := range p.parent {
		if parent == unreached {
			continue
		}
		class := p.parent.Find(int32(state))
		if numbers[class] == 0 {
			classes = append(classes, nil)
			numbers[class] = int32(len(classes))
		}
		classes[numbers[class]-1] = append(classes[numbers[class]-1], int32(state))
	}
	return classes
}
