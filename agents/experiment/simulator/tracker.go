package simulator

import (
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// A tracker memoises up to about 16 MB. Past an eighth of that it extends only histories that
// have come up before, so that a problem in which few repeat does not spend its time on them.
const largestMemo, eagerMemo = 1 << 20, 1 << 17

// node is the belief that a history leads to, with all that has been computed for it.
type node struct {
	beliefs
	decided   bool
	action    int
	absorbing bool     // nothing will ever change or be paid again
	value     Variates // the belief's discounted value, by each variate's value function
	expected  Variates // the mean of what the action will bring

	revisited bool
	children  []child
}

type child struct {
	observation int
	node        *node
}

// child is the node that an observation is known to lead to, or nil.
func (n *node) child(observation int) *node {
	for _, c := range n.children {
		if c.observation == observation {
			c.node.revisited = true
			return c.node
		}
	}
	return nil
}

// tracker updates an agent's beliefs. What it memoises is exactly what it would compute,
// so its memory never changes a result.
type tracker struct {
	filters    filters // has none for the world if its belief is not needed, or is the state
	seesState  bool
	memoises   bool
	stationary bool // a node is the same after any number of steps
	memo       beliefTable[node]
	root       node
	scratch    node // stands for every history that is not memoised
}

func newTracker(m *envs.Model, agent policy.Behaviour, needsBelief, stationary bool) *tracker {
	t := &tracker{seesState: m.IsMDP() || agent.Input == policy.TrueState, root: node{revisited: true}}
	t.filters = newFilters(m, agent, needsBelief && !t.seesState)
	if t.seesState {
		t.scratch.world = envs.Certain(0)
	} else if needsBelief {
		t.memoises, t.stationary, t.memo = agent.DeterministicMarkov, stationary, newBeliefTable[node](0)
	}
	return t
}

func (t *tracker) begin(observation, state int) (*node, error) {
	if known := t.root.child(observation); known != nil {
		return known, nil
	}
	return t.advance(&t.root, observation, state, 0)
}

// advance moves past the action of a node, by an observation that is new there.
// It reads the state only for an agent that may see it.
func (t *tracker) advance(from *node, observation, state, steps int) (to *node, err error) {
	to = &t.scratch
	to.decided = false
	if t.seesState {
		to.world.States[0] = int32(state)
	}
	if from == &t.root {
		err = t.filters.first(&to.beliefs, observation)
	} else {
		err = t.filters.update(&to.beliefs, &from.beliefs, from.action, observation)
	}
	if err == nil && t.memoises && from != to && t.hasRoomAfter(from) {
		return t.memoise(from, observation, steps), nil
	}
	return to, err
}

func (t *tracker) hasRoomAfter(from *node) bool {
	const mostChildren = 256 // they are searched one by one
	return len(from.children) < mostChildren && (t.memo.size < eagerMemo || from.revisited && t.memo.size < largestMemo)
}

// memoise keeps the scratch node as a child. Histories that lead to the very same belief share a node.
func (t *tracker) memoise(parent *node, observation, steps int) *node {
	b := &t.scratch.beliefs
	if t.stationary {
		steps = 0
	}
	kept, isNew := t.memo.find(b, steps)
	if isNew {
		kept.set(b)
	}
	parent.children = append(parent.children, child{observation, kept})
	t.memo.size++
	return kept
}
