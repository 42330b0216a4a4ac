package envs

import (
	"cmp"
	"slices"
)

// splitter sorts joint masses of observations and states into beliefs.
type splitter []jointMass

type jointMass struct {
	key  uint64 // observation<<32 | state
	mass float64
}

func (s *splitter) add(observation int, state int32, mass float64) {
	if mass > 0 {
		*s = append(*s, jointMass{uint64(observation)<<32 | uint64(state), mass})
	}
}

func (s splitter) branches() []Branch {
	slices.SortFunc(s, func(x, y jointMass) int { return cmp.Compare(x.key, y.key) })
	var branches []Branch
	for i, joint := range s {
		if i == 0 || joint.key>>32 != s[i-1].key>>32 {
			branches = append(branches, Branch{Observation: int(joint.key >> 32)})
		}
		branch := &branches[len(branches)-1]
		if i == 0 || joint.key != s[i-1].key {
			branch.Belief.States = append(branch.Belief.States, int32(joint.key))
			branch.Belief.Probs = append(branch.Belief.Probs, 0)
		}
		branch.Prob += joint.mass
		branch.Belief.Probs[len(branch.Belief.Probs)-1] += joint.mass
	}
	for _, branch := range branches {
		for i := range branch.Belief.Probs {
			branch.Belief.Probs[i] /= branch.Prob
		}
	}
	return branches
}
