package pointbased

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/beliefgym/beliefgym/envs"
)

// unreached is the block of a state that no step leads to.
const unreached = -1

// space is a model's belief space, laid out for search. It never changes once built.
type space struct {
	model    *envs.Model
	actions  int
	discount float64
	blocks   []*block
	roots    []child // the beliefs that reset can give

	blockOf, position []int32 // by state, for the blocks that steps lead to
	counting          []int32 // 0, 1, … as far as the widest block goes
}

func (sp *space) widestBlock() int { return len(sp.counting) }

// block is a set of states that holds whole beliefs. Beliefs and vectors number
// states by their position in their block.
type block struct {
	index      int
	states     []int32
	everywhere []int32 // all positions
	moves      []move  // by action
	// transient marks a class of start states that fits no other block. It may
	// overlap the others, and no step leads to it.
	transient bool
}

// belief is a sparse distribution over a block.
type belief struct {
	block  *block
	states []int32 // positions, rising
	probs  []float64
}

// child is a belief that may come next, with its chance.
type child struct {
	belief
	prob float64
}

// clone returns a copy that must not be changed, as it may share its states.
func (b belief) clone() belief {
	if b.isDense() {
		return belief{b.block, b.block.everywhere, slices.Clone(b.probs)}
	}
	return belief{b.block, slices.Clone(b.states), slices.Clone(b.probs)}
}

func (b belief) isDense() bool { return b.block != nil && len(b.states) == len(b.block.states) }

func (b belief) bytes() int {
	if b.isDense() {
		return 8 * len(b.states)
	}
	return 12 * len(b.states)
}

func mass(probs []float64) float64 {
	total := 0.0
	for _, p := range probs {
		total += p
	}
	return total
}

// spaceBytes is roughly the most that the space of a model takes.
func spaceBytes(m *envs.Model, blocks int) int {
	const perEntry, perRow, perMove = 20, 12, 400
	return perEntry*m.Entries() + (perRow*m.States.Len()+perMove*blocks)*m.Actions.Len()
}

// newSpace lays out the blocks and the roots. The moves are left to compile.
func newSpace(m *envs.Model, classes, starting [][]int32, starts []envs.Branch) *space {
	sp := &space{
		model: m, actions: m.Actions.Len(), discount: m.Discount,
		blockOf: slices.Repeat([]int32{unreached}, m.States.Len()), position: make([]int32, m.States.Len()),
	}
	for index, states := range classes {
		for position, state := range states {
			sp.blockOf[state], sp.position[state] = int32(index), int32(position)
		}
		sp.addBlock(states)
	}
	homes := make([]*block, m.States.Len()) // by start state
	for _, states := range starting {
		home := sp.homeFor(states)
		for _, state := range states {
			homes[state] = home
		}
	}
	for _, start := range starts {
		sp.roots = append(sp.roots, child{homes[start.Belief.States[0]].locate(start.Belief), start.Prob})
	}
	return sp
}

func (sp *space) addBlock(states []int32) *block {
	for len(sp.counting) < len(states) {
		sp.counting = append(sp.counting, int32(len(sp.counting)))
	}
	added := &block{index: len(sp.blocks), states: states, everywhere: sp.counting[:len(states)]}
	sp.blocks = append(sp.blocks, added)
	return added
}

// homeFor finds or adds the block of a class of start states. Classes cannot share a
// transient block: from their union, one observation might lead to two blocks.
func (sp *space) homeFor(states []int32) *block {
	home := sp.blockOf[states[0]]
	if home != unreached && !slices.ContainsFunc(states, func(state int32) bool { return sp.blockOf[state] != home }) {
		return sp.blocks[home]
	}
	added := sp.addBlock(states)
	added.transient = true
	return added
}

func (home *block) locate(start envs.Belief) belief {
	b := belief{block: home, probs: start.Probs}
	for _, state := range start.States {
		position, _ := slices.BinarySearch(b.block.states, state)
		b.states = append(b.states, int32(position))
	}
	return b
}

// compile builds every move, and reports whether it finished before the context ended.
func (sp *space) compile(ctx context.Context, workers int) bool {
	var taken atomic.Int64
	var group sync.WaitGroup
	for _, from := range sp.blocks {
		from.moves = make([]move, sp.actions)
	}
	for range min(workers, lanes) {
		group.Go(func() {
			c := newCompiler(sp)
			for i := int(taken.Add(1)) - 1; i < len(sp.blocks); i = int(taken.Add(1)) - 1 {
				for action := 0; action < sp.actions && ctx.Err() == nil; action++ {
					sp.blocks[i].moves[action] = c.compile(sp.blocks[i], action)
				}
			}
		})
	}
	group.Wait()
	return ctx.Err() == nil
}
