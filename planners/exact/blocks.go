package exact

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

// partition splits the reachable states into blocks that no belief straddles, as
// an observed position does. Each block's vectors can then be pruned on their own.
type partition struct {
	blockOf []int32 // by state; -1 if it has not been reached
	members [][]int32
	queue   []int32 // blocks that are new or have grown
	queued  []bool
	largest int
}

// findBlocks returns a single block of all states unless splitting at least halves
// their number. The solution is then optimal at every belief, reachable or not.
func findBlocks(w *worker, m *envs.Model, starts []envs.Branch) [][]int32 {
	states := m.States.Len()
	p := &partition{blockOf: slices.Repeat([]int32{-1}, states)}
	for _, start := range starts {
		for _, state := range start.Belief.States {
			if p.join(start.Belief.States[0], state); !w.spend(1) {
				return nil
			}
		}
	}
	for len(p.queue) > 0 && 2*p.largest <= states && !w.stopped() {
		block := p.queue[0]
		p.queue, p.queued[block] = p.queue[1:], false
		p.joinSuccessors(w, m, p.members[block])
	}
	if 2*p.largest > states {
		return [][]int32{vec.Indices(states)}
	}
	blocks := slices.DeleteFunc(p.members, func(members []int32) bool { return members == nil })
	for _, members := range blocks {
		if !w.spend(10 * len(members)) {
			return nil
		}
		slices.Sort(members)
	}
	return blocks
}

// joinSuccessors merges the states that one action and observation can lead to.
func (p *partition) joinSuccessors(w *worker, m *envs.Model, states []int32) {
	first := map[int]int32{} // by observation
	for action := range m.Actions.Len() {
		clear(first)
		eachOutcome(w, m, states, action, func(_ int, next int32, observation int, _ float64) {
			if _, seen := first[observation]; !seen {
				first[observation] = next
			}
			p.join(first[observation], next)
		})
	}
}

func (p *partition) join(x, y int32) {
	into, from := p.reach(x), p.reach(y)
	if into == from {
		return
	}
	if len(p.members[into]) < len(p.members[from]) {
		into, from = from, into
	}
	for _, state := range p.members[from] {
		p.blockOf[state] = into
	}
	p.members[into], p.members[from] = append(p.members[into], p.members[from]...), nil
	p.enqueue(into)
}

func (p *partition) reach(state int32) (block int32) {
	if p.blockOf[state] < 0 {
		p.blockOf[state] = int32(len(p.members))
		p.members, p.queued = append(p.members, []int32{state}), append(p.queued, false)
		p.enqueue(p.blockOf[state])
	}
	return p.blockOf[state]
}

func (p *partition) enqueue(block int32) {
	p.largest = max(p.largest, len(p.members[block]))
	if !p.queued[block] {
		p.queue, p.queued[block] = append(p.queue, block), true
	}
}

// eachOutcome visits the ways in which an action can go on from some states.
func eachOutcome(w *worker, m *envs.Model, states []int32, action int, visit func(from int, next int32, observation int, prob float64)) {
	const visitCost = 30
	for from, state := range states {
		for _, t := range m.Transitions(int(state), action) {
			readings := m.Readings(t.Sensor())
			if !w.spend(visitCost * len(readings)) {
				return
			}
			if t.Terminated() {
				continue
			}
			for _, reading := range readings {
				visit(from, t.Next, reading.Observation, t.Prob*reading.Prob)
			}
		}
	}
}
