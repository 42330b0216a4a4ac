package momdp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/partition"
)

func compile(m *envs.Model) *momdp.Model {
	budget := compute.Start(context.Background(), compute.Limits{Workers: 2})
	defer budget.Finish()
	return momdp.Compile(budget, 0, m, partition.AfterStart(budget, m))
}

func ExampleSuccessors() {
	const listen, noHorizon = 0, 0
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	var successors momdp.Successors
	successors.Expand(compile(tiger).Roots[0].Belief, listen, noHorizon)
	for _, next := range successors.Beliefs {
		fmt.Printf("%.2f with chance %.1f\n", next.Probs, next.Prob)
	}
	// Output:
	// [0.85 0.15] with chance 0.5
	// [0.15 0.85] with chance 0.5
}

// flat numbers a belief's states as the source model does.
func flat(b momdp.Belief) envs.Belief {
	states := make([]int32, len(b.States))
	for i, position := range b.States {
		states[i] = b.Block.States[position]
	}
	return envs.Belief{States: states, Probs: b.Probs}
}

// walk visits the beliefs and actions of random episodes.
func walk(m *momdp.Model, steps int, visit func(b momdp.Belief, action int, successors *momdp.Successors)) {
	random := rand.New(rand.NewPCG(1, 2))
	var successors momdp.Successors
	var choices []momdp.Successor
	for step := range steps {
		if len(choices) == 0 || step%20 == 0 {
			choices = m.Roots
		}
		b, action := choices[random.IntN(len(choices))].Clone(), random.IntN(m.Actions.Len())
		successors.Expand(b, action, 0)
		visit(b, action, &successors)
		choices = slices.DeleteFunc(slices.Clone(successors.Beliefs), func(next momdp.Successor) bool { return next.Prob == 0 })
	}
}

func eachRandomModel(t *testing.T, check func(t *testing.T, m *momdp.Model)) {
	for seed := range uint64(100) {
		shape := envtest.AnyShape(seed)
		if seed%2 == 0 { // sparse enough to split into blocks
			shape.States, shape.Successors, shape.Observations = 12, 1, 6
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, compile(envtest.RandomPOMDP(seed, shape))) })
	}
	t.Run("rock-sample", func(t *testing.T) {
		check(t, compile(envtest.BuiltIn(t, "rock-sample", map[string]any{"size": 4, "rocks": 4})))
	})
}

func TestSuccessorsAgreeWithTheForecaster(t *testing.T) {
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }
	same := func(x, y envs.Branch) bool {
		return x.Observation == y.Observation && near(x.Prob, y.Prob) &&
			slices.Equal(x.Belief.States, y.Belief.States) && slices.EqualFunc(x.Belief.Probs, y.Belief.Probs, near)
	}
	eachRandomModel(t, func(t *testing.T, m *momdp.Model) {
		for i, start := range m.Starts() {
			if root := m.Roots[i]; !same(start, envs.Branch{Observation: start.Observation, Prob: root.Prob, Belief: flat(root.Belief)}) {
				t.Fatalf("got the root %v, want %v", root, start)
			}
		}
		walk(m, 40, func(b momdp.Belief, action int, successors *momdp.Successors) {
			var got []envs.Branch
			for i, next := range successors.Beliefs {
				if observation := b.Block.Dynamics[action].Branches[i].Observation; next.Prob > 0 {
					got = append(got, envs.Branch{Observation: int(observation), Prob: next.Prob, Belief: flat(next.Belief)})
				}
			}
			slices.SortFunc(got, func(x, y envs.Branch) int { return x.Observation - y.Observation })
			if want := m.Branches(flat(b), action); !slices.EqualFunc(got, want, same) {
				t.Fatalf("got %v, want %v", got, want)
			}
			envtest.Near(t, "the reward", successors.Reward, m.ExpectedReward(flat(b), action), 1e-12)
		})
	})
}

func TestBackupsAndOutcomesAgreeWithSuccessors(t *testing.T) {
	eachRandomModel(t, func(t *testing.T, m *momdp.Model) {
		random := rand.New(rand.NewPCG(3, 4))
		walk(m, 40, func(b momdp.Belief, action int, successors *momdp.Successors) {
			var backup momdp.Backup
			want := successors.Reward
			for _, next := range successors.Beliefs {
				vector := make([]float64, len(next.Block.States))
				for i := range vector {
					vector[i] = random.NormFloat64()
				}
				backup.Next, want = append(backup.Next, vector), want+m.Discount*next.Prob*next.Dot(vector)
			}
			d, values := &b.Block.Dynamics[action], make([]float64, len(b.Block.States))
			backup.Apply(values, d, m.Discount)
			envtest.Near(t, "the backup", b.Dot(values), want, 1e-12)

			copy(values, d.Rewards)
			for from := range values {
				d.EachOutcome(from, func(branch, next int32, prob float64) { values[from] += m.Discount * prob * backup.Next[branch][next] })
			}
			envtest.Near(t, "the sum over outcomes", b.Dot(values), want, 1e-12)
		})
	})
}

func TestCompileKeepsToTheMemoryLimit(t *testing.T) {
	m := envtest.BuiltIn(t, "rock-sample", nil)
	budget := compute.Start(t.Context(), compute.Limits{Memory: 1 << 20})
	defer budget.Finish()
	if momdp.Compile(budget, 0, m, partition.AfterStart(budget, m)) != nil || !errors.Is(budget.Cause(), compute.ErrMemory) {
		t.Errorf("the budget stopped for the cause %v", budget.Cause())
	}
}

// BenchmarkSuccessors shows what compiling gains over the forecaster.
func BenchmarkSuccessors(b *testing.B) {
	for _, file := range []string{"hallway2.pomdp", "tag-avoid.pomdp", "mit.pomdp", "appl-rocksample-7-8.pomdpx"} {
		m := compile(envtest.Model(b, file))
		var successors momdp.Successors
		var compiled, forecast []func()
		forecaster := envs.NewForecaster(m.POMDP)
		walk(m, 200, func(belief momdp.Belief, action int, _ *momdp.Successors) {
			flatBelief := flat(belief)
			compiled = append(compiled, func() { successors.Expand(belief, action, 0) })
			forecast = append(forecast, func() { forecaster.Branches(flatBelief, action) })
		})
		run := func(name string, steps []func()) {
			b.Run(file+"/"+name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					steps[i%len(steps)]()
				}
			})
		}
		run("compiled", compiled)
		run("forecaster", forecast)
	}
}
