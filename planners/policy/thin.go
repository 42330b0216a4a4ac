package policy

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// Thinned returns a stationary policy with only the vectors that are best at some
// beliefs, when some steps remain, and the first vector of each block. It is a cheap
// approximation of the value function, with none of the policy's guarantee.
func (v *Vectors) Thinned(beliefs []envs.Belief, remaining int) *Vectors {
	stage := v.Stages[stageIndex(len(v.Stages), remaining)]
	kept := make([][]Vector, len(stage))
	for block, vectors := range stage {
		picked := map[int]bool{0: true}
		for _, b := range beliefs {
			picked[highestAt(b, v.Blocks[block], vectors)] = true
		}
		for index, vector := range vectors {
			if picked[index] {
				kept[block] = append(kept[block], vector)
			}
		}
	}
	return NewVectors(v.States(), v.Blocks, [][][]Vector{kept})
}

// highestAt finds the best of a block's vectors, or 0 if the belief is not within the block.
func highestAt(b envs.Belief, block []int32, vectors []Vector) int {
	var positions []int
	for _, state := range b.States {
		position, found := slices.BinarySearch(block, state)
		if !found {
			return 0
		}
		positions = append(positions, position)
	}
	best, highest := 0, math.Inf(-1)
	for index, vector := range vectors {
		sum := 0.0
		for i, position := range positions {
			sum += b.Probs[i] * vector.Values[position]
		}
		if sum > highest {
			best, highest = index, sum
		}
	}
	return best
}
