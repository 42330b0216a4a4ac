// Package plannertest tells the planners' tests what a policy really earns.
package plannertest

import (
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Earns is the exact value of a policy that has one, rounded up. It is -Inf for a policy that may
// lose without end, or take an action that is not on offer.
func Earns(tb testing.TB, m *envs.Model, p policy.Policy) float64 {
	tb.Helper()
	bounds, err := planners.EvaluateExactly(tb.Context(), m, p, policy.Options{Precision: 1e-9, Workers: 1})
	if code := envs.CodeOf(err); code == envs.Unsolvable || code == envs.InvalidAction {
		return math.Inf(-1)
	}
	envtest.OK(tb, err)
	return bounds.Upper
}

// VectorsEarn follows alpha vectors through every history of some steps. Any steps that remain
// after those are worth what the vectors say.
func VectorsEarn(tb testing.TB, m *envs.Model, p policy.Policy, steps int) float64 {
	var follow func(branches []envs.Branch, taken int) float64
	follow = func(branches []envs.Branch, taken int) (sum float64) {
		for _, b := range branches {
			action, value, covered := p.(*policy.Vectors).Best(b.Belief, m.Remaining(taken))
			if !covered {
				tb.Fatalf("the policy does not cover %v after %d steps", b.Belief, taken)
			}
			if taken < steps {
				if value = m.ExpectedReward(b.Belief, action); taken+1 != m.Horizon {
					value += m.Discount * follow(m.Branches(b.Belief, action), taken+1)
				}
			}
			sum += b.Prob * value
		}
		return sum
	}
	return follow(m.Starts(), 0)
}
