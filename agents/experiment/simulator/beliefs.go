package simulator

import (
	"encoding/binary"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// beliefs is the world's belief and, if the agent assumes another model, the agent's own.
type beliefs struct {
	world, assumed envs.Belief
	impossible     bool // the agent's model ruled out the observation that led here
}

func (b *beliefs) set(other *beliefs) {
	b.world.Set(other.world)
	b.assumed.Set(other.assumed)
	b.impossible = other.impossible
}

// filters update a pair of beliefs. One that is nil leaves its belief alone.
type filters struct {
	world   *envs.Filter
	assumed *policy.BeliefUpdater
}

func newFilters(m *envs.Model, agent policy.Behaviour, filtersWorld bool) (f filters) {
	if filtersWorld {
		f.world = envs.NewFilter(m)
	}
	if agent.Assumption != nil {
		f.assumed = agent.Assumption.NewUpdater()
	}
	return f
}

// first sets the beliefs after a reset.
func (f *filters) first(to *beliefs, observation int) error {
	if f.assumed != nil {
		to.impossible = f.assumed.First(&to.assumed, observation)
	}
	if f.world == nil {
		return nil
	}
	return f.world.First(&to.world, observation)
}

// update sets the beliefs that follow others, which may be the same ones.
func (f *filters) update(to, from *beliefs, action, observation int) error {
	if f.assumed != nil {
		to.assumed.Set(from.assumed)
		to.impossible = f.assumed.Update(&to.assumed, action, observation)
	}
	if f.world == nil {
		return nil
	}
	if from != to {
		to.world.Set(from.world)
	}
	return f.world.Update(&to.world, action, observation)
}

// beliefTable keeps one node for each distinct pair of beliefs.
type beliefTable[Node any] struct {
	ignoredBits int // the lowest bits of a probability, which are rounded away
	size        int // the memory of the nodes, counted in probabilities
	nodes       map[string]*Node
	key         []byte
}

func newBeliefTable[Node any](ignoredBits int) beliefTable[Node] {
	return beliefTable[Node]{ignoredBits: ignoredBits, nodes: map[string]*Node{}}
}

// find returns the node of some beliefs after some steps. A new node is zero.
func (t *beliefTable[Node]) find(b *beliefs, steps int) (node *Node, isNew bool) {
	const nodeSize = 16
	t.key = b.world.AppendKey(binary.AppendUvarint(t.key[:0], uint64(steps)), t.ignoredBits)
	if t.key = b.assumed.AppendKey(t.key, t.ignoredBits); b.impossible {
		t.key = append(t.key, 1)
	}
	if node = t.nodes[string(t.key)]; node != nil {
		return node, false
	}
	node = new(Node)
	t.nodes[string(t.key)] = node
	t.size += nodeSize + len(b.world.States) + len(b.assumed.States)
	return node, true
}
