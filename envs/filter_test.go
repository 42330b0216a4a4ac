package envs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// follower holds a belief that starts as the model's.
type follower struct {
	t      *testing.T
	filter *envs.Filter
	belief envs.Belief
}

func follow(t *testing.T, m *envs.Model) *follower {
	f := &follower{t: t, filter: envs.NewFilter(m)}
	f.belief.Set(m.Start())
	return f
}

// see repeats a step in a world of two states, and returns b(1).
func (f *follower) see(times, action, observation int) float64 {
	for range times {
		envtest.OK(f.t, f.filter.Update(&f.belief, action, observation))
	}
	return f.belief.Dense(2)[1]
}

func TestTwoStateBeliefs(t *testing.T) {
	const stay, change = 0, 1
	m := envtest.BuiltIn(t, "two-state", nil)
	envtest.Near(t, "b(1) after switch", follow(t, m).see(1, change, 1), 0.6, 1e-15)

	f := follow(t, m)
	for _, want := range []float64{0.6, 0.674419, 0.726872, 0.762445, 0.785942, 0.801194, 0.810982, 0.817218} {
		envtest.Near(t, "b(1)", f.see(1, stay, 1), want, 5e-7)
	}
	envtest.Near(t, "the ceiling", f.see(200, stay, 1), (3+math.Sqrt(105))/16, 1e-14)

	sure := envtest.With(t, m, envs.Changes{Start: []float64{0.01, 0.99}})
	envtest.Near(t, "the prediction", envs.NewFilter(sure).Predict(sure.Start(), stay)[1], 0.892, 1e-15)
	envtest.Near(t, "b(1) after 0", follow(t, sure).see(1, stay, 0), 0.846300, 5e-7)
	envtest.Near(t, "b(1) after 1", follow(t, sure).see(1, stay, 1), 0.925311, 5e-7)
}

func TestEvidenceRevivesAStatePastUnderflow(t *testing.T) {
	const listen, open, hearLeft, hearRight = 0, 1, 0, 1
	f := follow(t, envtest.BuiltIn(t, "tiger", nil))
	envtest.Near(t, "after 2,000 left", f.see(2000, listen, hearLeft), 0, 0)
	envtest.Near(t, "after 2,000 right", f.see(2000, listen, hearRight), 0.5, 1e-9)
	envtest.Near(t, "after one more", f.see(1, listen, hearRight), 0.85, 1e-9)
	f.see(5000, listen, hearRight)
	envtest.Near(t, "after a door", f.see(1, open, hearLeft), 0.5, 1e-12)
}

func TestAnImpossibleObservationLeavesTheBelief(t *testing.T) {
	const look, leap, seeLeft, seeRight, nothing = 0, 1, 0, 1, 2
	f := follow(t, envtest.BuiltIn(t, "look-before-you-leap", nil))
	f.see(1, look, seeLeft)
	wantError(t, f.filter.Update(&f.belief, look, seeRight), envs.ImpossibleObservation, `"see-right" is impossible after action "look"`)
	wantError(t, f.filter.Update(&f.belief, leap, nothing), envs.ImpossibleObservation, "that the episode goes on")
	wantError(t, f.filter.First(&f.belief, seeLeft), envs.ImpossibleObservation, "reset cannot show")
	envtest.Near(t, "b(1)", f.see(1, look, seeLeft), 0, 0)
}

// bayes is the update in its plainest form. It returns the posterior and the evidence.
func bayes(m *envs.Model, prior []float64, action, observation int) (posterior []float64, evidence float64) {
	posterior = make([]float64, len(prior))
	for state, p := range prior {
		for _, t := range m.Transitions(state, action) {
			for _, r := range m.Readings(t.Sensor()) {
				if r.Observation == observation && !t.Terminated() {
					posterior[t.Next] += p * t.Prob * r.Prob
					evidence += p * t.Prob * r.Prob
				}
			}
		}
	}
	for state := range posterior {
		posterior[state] /= evidence
	}
	return posterior, evidence
}

func TestFilterAndBranchesFollowBayesRule(t *testing.T) {
	same := func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }
	for seed := range uint64(100) {
		shape := envtest.AnyShape(seed)
		shape.States = []int{0, 70}[seed%2]
		m, random := envtest.RandomPOMDP(seed, shape), envs.NewRandom(seed)
		states, f := m.States.Len(), follow(t, m)
		for _, start := range m.Starts() {
			if envtest.OK(t, f.filter.First(&f.belief, start.Observation)); !slices.EqualFunc(f.belief.Dense(states), start.Belief.Dense(states), same) {
				t.Fatalf("seed %d: First gives %v and Starts %v", seed, f.belief, start.Belief)
			}
		}
		for range 20 {
			action := random.IntN(m.Actions.Len())
			branches := m.Branches(f.belief, action)
			if len(branches) == 0 {
				continue
			}
			branch := branches[random.IntN(len(branches))]
			want, evidence := bayes(m, f.belief.Dense(states), action, branch.Observation)
			envtest.OK(t, f.filter.Update(&f.belief, action, branch.Observation))
			if !slices.EqualFunc(f.belief.Dense(states), want, same) || !slices.EqualFunc(branch.Belief.Dense(states), want, same) ||
				!same(branch.Prob, evidence) {
				t.Fatalf("seed %d: the filter gives %v and the branch %v, want %v", seed, f.belief, branch, want)
			}
		}
	}
}

func TestUpdatesDoNotAllocate(t *testing.T) {
	f := follow(t, envtest.BuiltIn(t, "two-state", nil))
	if allocations := testing.AllocsPerRun(100, func() { _ = f.filter.Update(&f.belief, 0, 1) }); allocations > 0 {
		t.Errorf("an update allocates %v times", allocations)
	}
}
