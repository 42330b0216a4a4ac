package policy

import "github.com/beliefgym/beliefgym/envs"

// Thinned returns a stationary policy with only the vectors that are best at some
// beliefs, when some steps remain, and the first vector of each block. It is a cheap
// approximation of the value function, with none of the policy's guarantee.
func (v *Vectors) Thinned(beliefs []envs.Belief, remaining int) *Vectors {
	stage := v.Stages[stageIndex(len(v.Stages), remaining)]
	picked := map[*Vector]bool{}
	for _, b := range beliefs {
		best, _ := v.best(b, remaining)
		picked[best] = true
	}
	kept := make([][]Vector, len(stage))
	for block, vectors := range stage {
		for index := range vectors {
			if index == 0 || picked[&vectors[index]] {
				kept[block] = append(kept[block], vectors[index])
			}
		}
	}
	return NewVectors(v.States(), v.Blocks, [][][]Vector{kept})
}
