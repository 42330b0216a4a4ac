package policy

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// Vectors is a policy over beliefs: it takes the action of the alpha vector with
// the largest expectation under the belief.
type Vectors struct {
	// Blocks splits the states so that no reachable belief straddles two. Each lists
	// its states in rising order. States that cannot be reached may be in none.
	Blocks [][]int32
	// Stages[k][block] holds the vectors for when k+1 steps remain. The last stage
	// serves all longer horizons, so a stationary policy has one.
	Stages [][][]Vector
	// Graph, if there is one, is the same policy as a controller. Its nodes go with
	// the vectors of the only stage, block after block.
	Graph *Controller

	blockOf, position []int32 // by state; the block is -1 for a state in none
}

// Vector is the value of one plan, for each state of a block.
type Vector struct {
	Action int
	Values []float64
}

// NewVectors makes the policy for a model with the given number of states.
func NewVectors(states int, blocks [][]int32, stages [][][]Vector) *Vectors {
	v := &Vectors{Blocks: blocks, Stages: stages, blockOf: make([]int32, states), position: make([]int32, states)}
	for state := range v.blockOf {
		v.blockOf[state] = -1
	}
	for block, members := range blocks {
		for position, state := range members {
			v.blockOf[state], v.position[state] = int32(block), int32(position)
		}
	}
	return v
}

// NewDenseVectors makes a policy whose vectors each cover all states.
func NewDenseVectors(states int, stages [][]Vector) *Vectors {
	all := make([]int32, states)
	for state := range all {
		all[state] = int32(state)
	}
	blocked := make([][][]Vector, len(stages))
	for k, vectors := range stages {
		blocked[k] = [][]Vector{vectors}
	}
	return NewVectors(states, [][]int32{all}, blocked)
}

// Kind is "vectors".
func (*Vectors) Kind() string { return "vectors" }

// States is the number of states of the model that the policy is for.
func (v *Vectors) States() int { return len(v.blockOf) }

// Count is the number of vectors in use when some steps remain; 0 means endless.
func (v *Vectors) Count(remaining int) int {
	count := 0
	for _, vectors := range v.Stages[stageIndex(len(v.Stages), remaining)] {
		count += len(vectors)
	}
	return count
}

// Best returns the action to take and the expectation of its vector. It reports
// false for a belief that the policy does not cover, which cannot happen in the
// problem that it was made for. It is safe for concurrent use.
func (v *Vectors) Best(b envs.Belief, remaining int) (action int, value float64, ok bool) {
	block := v.blockOf[b.States[0]]
	for _, state := range b.States {
		if block < 0 || v.blockOf[state] != block {
			return 0, 0, false
		}
	}
	value = math.Inf(-1)
	for _, vector := range v.Stages[stageIndex(len(v.Stages), remaining)][block] {
		sum := 0.0
		for i, state := range b.States {
			sum += b.Probs[i] * vector.Values[v.position[state]]
		}
		if sum > value || sum == value && vector.Action < action {
			action, value, ok = vector.Action, sum, true
		}
	}
	return action, value, ok
}
