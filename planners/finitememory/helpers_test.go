package finitememory_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/finitememory"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// smallModel has two actions and at most two observations, and any objective.
func smallModel(seed uint64) *envs.Model {
	if seed%2 == 0 {
		return envtest.RandomEpisodic(seed, 2)
	}
	shape := envtest.AnyShape(seed)
	shape.Actions, shape.Observations = 2, 2
	if seed%3 == 0 {
		shape.Horizon, shape.Discount = []int{1, 2, 5, 12, 1200}[seed/6%5], []float64{1, 0.9}[seed/6%2]
	}
	if seed%5 == 0 {
		shape.States = 2
		return envtest.RandomMDP(seed, shape)
	}
	return envtest.RandomPOMDP(seed, shape)
}

// policyOf makes the policy of a class that takes whatever chances it is given, view by view.
func policyOf(m *envs.Model, limit finitememory.Limit, chances func(choices int) []float64) policy.Policy {
	actions := m.Actions.Len()
	if limit.Window > 0 {
		var entries []policy.WindowEntry
		var extend func(window []int)
		extend = func(window []int) {
			if !slices.ContainsFunc(entries, func(e policy.WindowEntry) bool { return slices.Equal(e.Observations, window) }) {
				entries = append(entries, policy.WindowEntry{Observations: window, Probs: chances(actions)})
				for observation := range m.ShownByStep().Len() {
					extend(append(slices.Clone(window[1:]), observation))
				}
			}
		}
		for _, start := range m.Starts() {
			extend(append(slices.Repeat([]int{policy.Padding(m)}, limit.Window-1), start.Observation))
		}
		return policy.NewWindow(m, entries)
	}
	controller := &policy.Mealy{Nodes: make([]policy.MealyNode, limit.Nodes)}
	for node := range controller.Nodes {
		table, shown := map[int][]policy.Choice{}, m.ShownByStep()
		if node == 0 {
			shown = m.Shown()
		}
		for observation := range shown.Len() {
			for choice, prob := range chances(actions * limit.Nodes) {
				if prob > 0 {
					table[observation] = append(table[observation], policy.Choice{Action: choice % actions, Next: choice / actions, Prob: prob})
				}
			}
		}
		controller.Nodes[node].Choices = table
	}
	return controller
}

// exhaustiveValue tries every deterministic policy of a class.
func exhaustiveValue(tb testing.TB, m *envs.Model, limit finitememory.Limit) float64 {
	best := math.Inf(-1)
	for number := 0; ; number++ {
		digits := number
		p := policyOf(m, limit, func(choices int) []float64 {
			probs := make([]float64, choices)
			probs[digits%choices], digits = 1, digits/choices
			return probs
		})
		if digits > 0 {
			return best
		}
		best = max(best, plannertest.Earns(tb, m, p))
	}
}

// sampledValue tries some policies of a class that draw at random.
func sampledValue(tb testing.TB, m *envs.Model, limit finitememory.Limit) float64 {
	best, random := math.Inf(-1), rand.New(rand.NewPCG(1, 1))
	for range 40 {
		best = max(best, plannertest.Earns(tb, m, policyOf(m, limit, func(choices int) []float64 {
			probs := make([]float64, choices)
			for range 4 {
				probs[random.IntN(choices)] += 0.25
			}
			return probs
		})))
	}
	return best
}

// checkPolicy checks that a solution's policy is in the class, and earns the lower bound.
func checkPolicy(tb testing.TB, m *envs.Model, limit finitememory.Limit, solution *policy.Solution) {
	tb.Helper()
	if value := plannertest.Earns(tb, m, solution.Policy); value < solution.Lower-1e-9 || value > solution.Upper+1e-8 {
		tb.Errorf("%+v: the policy earns %v, outside %v", limit, value, solution.Bounds)
	}
	controller, isController := solution.Policy.(*policy.Mealy)
	if window, isWindow := solution.Policy.(*policy.Window); isWindow && len(window.Entries[0].Observations) <= limit.Window {
		controller = window.Controller
	} else if !isController || len(controller.Nodes) > limit.Nodes {
		tb.Fatalf("%+v: the policy %+v is not in the class", limit, solution.Policy)
	}
	for _, node := range controller.Nodes {
		for _, choices := range node.Choices {
			if limit.Deterministic && len(choices) != 1 {
				tb.Errorf("%+v: the policy draws among %v", limit, choices)
			}
		}
	}
}
