package momdp

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/partition"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// POMDP names the source within a [Model].
type POMDP = envs.Model

// Model is a POMDP in blocks. It never changes once compiled. Nothing in its blocks depends on
// the discount or the horizon, apart from [Dynamics.Endings] and rewards that include a terminal utility.
type Model struct {
	*POMDP
	Blocks []*Block
	Roots  []Successor // the beliefs that reset can give
	Widest int         // the most states in a block
}

// Block is a set of states that holds whole beliefs. Beliefs and vectors number
// states by their position in their block.
type Block struct {
	Index     int
	States    []int32    // the model's, rising
	Positions []int32    // 0, 1, … for each state
	Dynamics  []Dynamics // by action
	// Transient marks a class of start states that fits no other block. It may
	// overlap the others, and no step leads to it.
	Transient bool
}

// location is where a step that reaches a state arrives.
type location struct{ block, position int32 }

const unreached = -1

// Compile makes a block of each class that package partition found. It reserves
// [Model.Bytes] of the budget, and returns nil if that stops. The caller is a worker
// of the budget, as for [compute.Budget.Each].
func Compile(budget *compute.Budget, caller int, source *envs.Model, classes [][]int32) *Model {
	if budget.Exhausted() {
		return nil
	}
	m, locations := &Model{POMDP: source}, slices.Repeat([]location{{block: unreached}}, source.States.Len())
	for index, states := range classes {
		for position, state := range states {
			locations[state] = location{int32(index), int32(position)}
		}
		m.addBlock(states)
	}
	m.addRoots(locations)
	budget.Require(int64(m.Bytes()))
	positions, compilers := vec.Indices(m.Widest), make([]*compiler, budget.Workers())
	budget.Each(caller, len(m.Blocks), func(worker, i int) {
		if compilers[worker] == nil {
			compilers[worker] = newCompiler(budget, m, locations)
		}
		m.Blocks[i].Positions = positions[:len(m.Blocks[i].States)]
		compilers[worker].compileBlock(m.Blocks[i])
	})
	if budget.Stopped() {
		return nil
	}
	return m
}

func (m *Model) addBlock(states []int32) *Block {
	added := &Block{Index: len(m.Blocks), States: states}
	m.Blocks, m.Widest = append(m.Blocks, added), max(m.Widest, len(states))
	return added
}

func (m *Model) addRoots(locations []location) {
	starts, blockOf := m.Starts(), make([]*Block, m.States.Len())
	for _, class := range partition.AtStart(m.POMDP, starts) {
		block := m.blockForStart(class, locations)
		for _, state := range class {
			blockOf[state] = block
		}
	}
	for _, start := range starts {
		root := Belief{Block: blockOf[start.Belief.States[0]], Probs: start.Belief.Probs}
		for _, state := range start.Belief.States {
			position, _ := slices.BinarySearch(root.Block.States, state)
			root.States = append(root.States, int32(position))
		}
		m.Roots = append(m.Roots, Successor{root, start.Prob})
	}
}

// blockForStart finds or adds the block of a class of start states. Classes cannot share
// a transient block: from their union, one observation might lead to two blocks.
func (m *Model) blockForStart(class []int32, locations []location) *Block {
	index := locations[class[0]].block
	if index != unreached && !slices.ContainsFunc(class, func(state int32) bool { return locations[state].block != index }) {
		return m.Blocks[index]
	}
	added := m.addBlock(class)
	added.Transient = true
	return added
}

// Bytes is roughly the most that the blocks take.
func (m *Model) Bytes() int {
	const perEntry, perRow, perDynamics = 20, 12, 400
	return perEntry*m.Entries() + (perRow*m.States.Len()+perDynamics*len(m.Blocks))*m.Actions.Len()
}

// Policy makes a policy of alpha vectors, given by stage and block.
func (m *Model) Policy(stages [][][]policy.Vector) *policy.Vectors {
	blocks := make([][]int32, len(m.Blocks))
	for i, b := range m.Blocks {
		blocks[i] = b.States
	}
	return policy.NewVectors(m.States.Len(), blocks, stages)
}
