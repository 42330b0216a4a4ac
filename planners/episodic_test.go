package planners_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// bestOfTwoNodes tries every deterministic controller with two nodes, of a model with two actions and observations.
func bestOfTwoNodes(t *testing.T, m *envs.Model) float64 {
	best := math.Inf(-1)
	for bits := range 1 << 6 {
		c := &policy.Controller{Start: []int{0, 0, 0}}
		for node := range 2 {
			b := bits >> (3 * node)
			c.Nodes = append(c.Nodes, policy.Node{Action: b & 1, Next: []int{b >> 1 & 1, b >> 2 & 1}})
		}
		best = max(best, plannertest.Earns(t, m, c))
	}
	return best
}

func TestUndiscountedBoundsHoldAtEveryStop(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(seeds) {
		m := envtest.RandomEpisodic(seed, 2)
		if _, err := mdp.Solve(t.Context(), m, policy.Options{}); err != nil {
			_, refusal := pointbased.Solve(t.Context(), m, policy.Options{})
			if counts["refused"]++; refusal == nil || refusal.Error() != err.Error() {
				t.Errorf("seed %d: got %v, want %v", seed, refusal, err)
			}
			continue
		}
		attained, least := bestOfTwoNodes(t, m), math.Inf(1)
		check := func(name string, s *policy.Solution, err error) {
			switch {
			case errors.Is(err, reachable.ErrUnlisted):
				return
			case errors.Is(err, policy.ErrLosesWithoutEnd):
				counts[name+" loses"]++
				least = math.Inf(-1)
				return
			}
			envtest.OK(t, err)
			if counts[name+" "+string(s.StopReason)]++; s.Converged && !(s.Gap() <= policy.DefaultPrecision) {
				t.Errorf("seed %d, %s: %v is called converged", seed, name, s.Bounds)
			}
			value := plannertest.Earns(t, m, s.Policy)
			if attained, least = max(attained, value), min(least, s.Upper); !(value >= s.Lower-1e-9) {
				t.Errorf("seed %d, %s: the policy earns %v, below %v", seed, name, value, s.Bounds)
			}
		}
		for _, effort := range []time.Duration{1, 300 * time.Microsecond, 5 * time.Millisecond} {
			s, err := pointbased.Solve(t.Context(), m, policy.Options{Effort: effort, Workers: 1})
			check("search", s, err)
		}
		s, err := reachable.Solve(t.Context(), m, policy.Options{Effort: time.Millisecond, Workers: 1})
		if check("listing", s, err); !(attained <= least+1e-8) {
			t.Errorf("seed %d: a policy earns %v, above the upper bound %v", seed, attained, least)
		}
	}
	for _, kind := range []string{"refused", "search converged", "search timeout", "search loses", "listing converged"} {
		if counts[kind] == 0 {
			t.Errorf("no case of %q among %v", kind, counts)
		}
	}
	t.Log(counts)
}

func TestEachPlannerMatchesExhaustiveSearchOverAHorizon(t *testing.T) {
	for seed := range uint64(seeds) {
		m := envtest.RandomEpisodic(seed, 2)
		if seed%2 == 0 {
			m = envtest.RandomPOMDP(seed, envtest.AnyShape(seed))
		}
		m = envtest.With(t, m, envs.Changes{Horizon: new(1 + int(seed/2%5))})
		want, s := envtest.ExhaustiveValue(m, m.Horizon), envtest.Must(reachable.Solve(t.Context(), m, policy.Options{}))
		if !s.Converged || s.Lower > want+1e-14 || s.Upper < want-1e-14 {
			t.Errorf("seed %d: got %v, want %v", seed, s.Bounds, want)
		}
		if got := followed(t, m, s.Policy); math.Abs(got-want) > 1e-9 {
			t.Errorf("seed %d: the %s policy earns %v, want %v", seed, s.Policy.Kind(), got, want)
		}
		if s.Policy.In(m).HasExactValue() && math.Abs(plannertest.Earns(t, m, s.Policy)-want) > 1e-8 {
			t.Errorf("seed %d: its exact value is %v, want %v", seed, plannertest.Earns(t, m, s.Policy), want)
		}
		for _, start := range m.Starts() {
			if at := s.BoundsAt(start.Belief, m.Horizon); at.Gap() > 1e-9 {
				t.Errorf("seed %d: at a first belief it knows only %v", seed, at)
			}
		}
	}
}

// followed values a deterministic policy by playing it along every history.
func followed(t *testing.T, m *envs.Model, p policy.Policy) float64 {
	var after func(history []int, branches []envs.Branch) float64
	after = func(history []int, branches []envs.Branch) (value float64) {
		for i := 0; i < len(branches) && len(history) < m.Horizon; i++ {
			b, act, action := branches[i], p.In(m).NewActor(), 0
			seen := append(slices.Clone(history), b.Observation)
			for steps, observation := range seen {
				action = envtest.Must(act(t.Context(), &policy.View{Observation: observation, Steps: steps, Random: new(envs.NewRandom(0))}))
			}
			value += b.Prob * (m.ExpectedReward(b.Belief, action) + m.Discount*after(seen, m.Branches(b.Belief, action)))
		}
		return value
	}
	return after(nil, m.Starts())
}

func TestBoundsOverAVeryLongHorizonHoldAtEveryStop(t *testing.T) {
	controllers := 0
	for seed := range uint64(seeds / 3) {
		m := envtest.RandomEpisodic(seed, 2)
		if seed%3 == 0 {
			m = envtest.RandomPOMDP(seed, envtest.Shape{Actions: 2, Observations: 2, Discount: []float64{1, 0.99}[seed/3%2], Terminations: seed%4 == 0})
		}
		m = envtest.With(t, m, envs.Changes{Horizon: new(64 + int(seed%3)*100)})
		attained, least := bestOfTwoNodes(t, m), math.Inf(1)
		if s, err := reachable.Solve(t.Context(), m, policy.Options{Effort: time.Millisecond}); err == nil {
			attained, least = max(attained, s.Lower), s.Upper
		}
		for _, effort := range []time.Duration{time.Millisecond, 20 * time.Millisecond} {
			s := envtest.Must(pointbased.Solve(t.Context(), m, policy.Options{Effort: effort, Workers: 1}))
			if attained, least = max(attained, s.Lower), min(least, s.Upper); s.Policy.Kind() == "mealy" {
				if controllers++; plannertest.Earns(t, m, s.Policy) < s.Lower-1e-9 {
					t.Errorf("seed %d: the policy earns %v, below %v", seed, plannertest.Earns(t, m, s.Policy), s.Bounds)
				}
			}
		}
		if !(attained <= least+1e-8) {
			t.Errorf("seed %d: a policy earns %v, above the upper bound %v", seed, attained, least)
		}
	}
	if controllers == 0 {
		t.Error("no solve gave a controller")
	}
}

const seeds = 180
