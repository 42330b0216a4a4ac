package experiment

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// After as many observations of each side, the states are equally likely, and the order of those
// observations decides how the belief was rounded.
func TestAnExactValueIsThatOfTheTiesAsEpisodesBreakThem(t *testing.T) {
	const text = `{"discount": 1, "horizon": 10, "states": 2, "actions": 2, "observations": 2,
		"transitions": {"*": {"*": {}}}, "rewards": [[1, 0], [0, %v]], "observe": {"*": [[0.6, 0.4], [0.4, 0.6]]}}`
	world, even := modelOf(text, 10), modelOf(text, 1)
	engine, c := pairEngine(world, even), caseOn("", "mls,dual-mode:threshold=1,voting,qmdp:assume=own,mls:assume=own,belief:assume=own", 10)
	c.Agents = append(c.Agents, policySpec("vectors", "0\n1 0\n\n1\n0 1\n"))
	p := envtest.Must(engine.Prepare(t.Context(), c))
	for i, row := range resultFor(t, engine, p, 0).Agents {
		want := 0.0
		for history := range 1 << 9 { // every sequence of observations, shown to the agent as an episode would
			player := envtest.Must(policy.NewPlayer(p.model, p.agents[i].Behaviour, 0))
			chances, paid := []float64{0.5, 0.5}, []float64{0, 0}
			action := envtest.Must(player.Begin(t.Context(), p.model.Observations.Len()))
			for step := range 9 {
				paid[action] += world.Reward(action, action)
				shown := history >> step & 1
				chances[shown], chances[1-shown] = 0.6*chances[shown], 0.4*chances[1-shown]
				action = envtest.Must(player.Step(t.Context(), shown))
			}
			paid[action] += world.Reward(action, action)
			want += floats.Dot(chances, paid)
		}
		if row.Method != Exact || math.Abs(row.Mean-want) > 1e-9 {
			t.Errorf("%s has the %s value %v, and earns %v", row.Agent, row.Method, row.Mean, want)
		}
	}
}
