package envs_test

import (
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestARefusedStepChangesNothing(t *testing.T) {
	episode := envs.NewEpisode(envtest.BuiltIn(t, "four-state", nil), envs.NewRandom(0))
	refused := func(action int, code envs.Code, part string) {
		t.Helper()
		before := episode
		_, err := episode.Step(action)
		if wantError(t, err, code, part); episode != before {
			t.Errorf("action %d changed the episode", action)
		}
	}
	refused(0, envs.NeedsReset, "has not started")
	episode.Reset()
	refused(-1, envs.InvalidAction, "no action -1")
	refused(3, envs.InvalidAction, "no action 3")
	refused(2, envs.InvalidAction, `"left" is not offered in state "s1"`)
	for episode.Running() {
		_, err := episode.Step(0)
		envtest.OK(t, err)
	}
	refused(0, envs.NeedsReset, "has ended")
}

func TestTerminatedAndTruncatedAreSeparate(t *testing.T) {
	m := envtest.With(t, envtest.BuiltIn(t, "look-before-you-leap", nil), envs.Changes{Horizon: new(1)})
	episode := envs.NewEpisode(m, envs.NewRandom(0))
	for action, terminated := range []bool{false, true} {
		if first := episode.Reset(); m.Shown().Name(first) != "start" || first != m.Observations.Len() {
			t.Errorf("reset showed %d", first)
		}
		if step, err := episode.Step(action); err != nil || !step.Truncated || step.Terminated != terminated {
			t.Errorf("action %d gave %+v, %v", action, step, err)
		}
	}
}

func TestACopyReplaysAndResetContinuesTheStream(t *testing.T) {
	episode := envs.NewEpisode(envtest.BuiltIn(t, "garnet", nil), envs.NewRandom(5))
	twin, starts := episode, map[int]bool{}
	for range 20 {
		first := episode.Reset()
		starts[first] = true
		step, _ := episode.Step(1)
		twinFirst := twin.Reset()
		if twinStep, _ := twin.Step(1); first != twinFirst || step != twinStep {
			t.Fatal("the copy went another way")
		}
	}
	if len(starts) < 10 {
		t.Errorf("20 resets found only %d of 100 states", len(starts))
	}
}

func TestAStepPaysWhatWasDrawn(t *testing.T) {
	m, err := buildRows(twoByTwo(0), []envs.Outcome{{Prob: 0.25, Reward: 8}, {Prob: 0.75, Reward: -4}}, []envs.Outcome{{Prob: 1}})
	envtest.OK(t, err)
	random, uniforms := envs.NewRandom(3), envs.NewRandom(3)
	for range 100 {
		if _, step := m.Draw(0, 0, &random); step.Reward != map[bool]float64{true: 8, false: -4}[uniforms.Float64() < 0.25] {
			t.Fatalf("paid %v", step.Reward)
		}
	}
}

func TestDrawsFollowTheModel(t *testing.T) {
	const draws = 20_000
	tolerance := 5 / math.Sqrt(draws)
	for seed := range uint64(10) {
		m, random := envtest.RandomPOMDP(seed, envtest.AnyShape(seed)), envs.NewRandom(seed)
		episode := envs.NewEpisode(m, random)
		firsts, seen, reward := make([]float64, m.Shown().Len()), make([]float64, m.Observations.Len()), 0.0
		for range draws {
			firsts[episode.Reset()] += 1.0 / draws
			step, _ := episode.Step(0)
			if reward += step.Reward / draws; !step.Terminated {
				seen[step.Observation] += 1.0 / draws
			}
		}
		envtest.Near(t, "the mean reward", reward, m.ExpectedReward(m.Start(), 0), tolerance)
		for _, branch := range m.Starts() {
			envtest.Near(t, "a first observation's share", firsts[branch.Observation], branch.Prob, tolerance/2)
		}
		for _, branch := range m.Branches(m.Start(), 0) {
			envtest.Near(t, "an observation's share", seen[branch.Observation], branch.Prob, tolerance/2)
		}
	}
}
