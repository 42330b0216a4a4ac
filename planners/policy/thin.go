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
	picks := make([][]int, len(stage))
	for _, b := range beliefs {
		block, best, highest := v.blockOf[b.States[0]], 0, math.Inf(-1)
		for index, vector := range stage[block] {
			sum := 0.0
			for i, state := range b.States {
				sum += b.Probs[i] * vector.Values[v.position[state]]
			}
			if sum > highest {
				best, highest = index, sum
			}
		}
		picks[block] = append(picks[block], best)
	}
	kept := make([][]Vector, len(stage))
	for block, vectors := range stage {
		for index, vector := range vectors {
			if index == 0 || slices.Contains(picks[block], index) {
				kept[block] = append(kept[block], vector)
			}
		}
	}
	return NewVectors(v.States(), v.Blocks, [][][]Vector{kept})
}
