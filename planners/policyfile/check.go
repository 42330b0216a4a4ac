package policyfile

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// checkExpansion bounds the memory that a small file can ask for through sparse
// vectors or wildcards. Numbers that are written out take a byte each at least.
func checkExpansion(numbers, bytesWritten int) error {
	const most = 1 << 25
	if numbers > max(bytesWritten, most) {
		return envs.Errorf(envs.LimitExceeded,
			"the policy leaves out so much that it expands to %d numbers, past the limit of %d: write them out", numbers, most)
	}
	return nil
}

func bytesOf(parts []strictjson.Value) (bytes int) {
	for _, part := range parts {
		bytes += len(part.Raw)
	}
	return bytes
}

// consecutiveBlocks splits the states into runs of equal length.
func consecutiveBlocks(blocks, states int) [][]int32 {
	return slices.Collect(slices.Chunk(vec.Indices(states), states/blocks))
}

// checkedVectors makes a policy of vectors that came from a file.
func checkedVectors(m *envs.Model, blocks [][]int32, stages [][][]policy.Vector) (*policy.Vectors, error) {
	if len(stages) == 0 {
		return nil, envs.Invalidf("the policy has no vectors")
	}
	if err := checkBlocks(m, blocks); err != nil {
		return nil, err
	}
	for k, stage := range stages {
		for block, vectors := range stage {
			for i, vector := range vectors {
				if err := checkVector(m, blocks[block], vector); err != nil {
					return nil, within(err, "stage %d, block %d, vector %d", k, block, i)
				}
			}
		}
	}
	v := policy.NewVectors(m.States.Len(), blocks, stages)
	for _, start := range m.Starts() {
		if _, _, ok := v.Best(start.Belief, m.Remaining(0)); !ok {
			return nil, envs.Invalidf("the policy has no vector for a start in state %q: it was made for another start or another model",
				m.States.Name(start.Belief.MostLikely()))
		}
	}
	return v, nil
}

func checkBlocks(m *envs.Model, blocks [][]int32) error {
	for block, states := range blocks {
		if len(states) == 0 {
			return envs.Invalidf("block %d has no states", block)
		}
		for i, state := range states {
			if _, err := m.States.Resolve("state", envs.Ref{Index: int(state)}); err != nil {
				return within(err, "block %d", block)
			}
			if i > 0 && state <= states[i-1] {
				return envs.Invalidf("block %d must list its states once each, in rising order", block)
			}
		}
	}
	return nil
}

func checkVector(m *envs.Model, states []int32, vector policy.Vector) error {
	if _, err := m.Actions.Resolve("action", envs.Ref{Index: vector.Action}); err != nil {
		return err
	}
	if err := checkValues(vector.Values, len(states)); err != nil {
		return err
	}
	for i := 0; m.Masked() && i < len(states); i++ {
		if !m.Offers(int(states[i]), vector.Action) {
			return envs.Errorf(envs.InvalidAction, "action %q is not offered in state %q",
				m.Actions.Name(vector.Action), m.States.Name(int(states[i])))
		}
	}
	return nil
}

func checkValues(values []float64, needed int) error {
	if len(values) != needed {
		return envs.Invalidf("the vector has %d values, but the model needs %d", len(values), needed)
	}
	for _, value := range values {
		if !(math.Abs(value) <= math.MaxFloat64) {
			return envs.Invalidf("the vector holds %v", value)
		}
	}
	return nil
}

// withWorldBeliefs marks vectors whose file does not say what they were solved for.
func withWorldBeliefs(v *policy.Vectors, err error) (policy.Policy, error) {
	if err != nil {
		return nil, err
	}
	v.ModelUnknown = true
	return v, nil
}
