package study_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

// The optimum is between 8 and 12, the random agent earns 0, and the groups earn 6 and 2.
func TestAnUnknownOptimumWidensRegretsAndScoresButNotTheDifferenceOfRegrets(t *testing.T) {
	p := study.Problem{
		Baseline: &planners.Baseline{Optimal: planners.Optimum{Bounds: envs.Bounds{Lower: 8, Upper: 12}}, Random: new(0.0)},
		Doubt:    stats.Interval{-2, 2},
	}
	for group, regret := range map[string]float64{"a": 4, "b": 8} {
		run := study.Run{Group: group, Curve: []study.Sums{{Episodes: 10, Averaged: 10, Regret: 10 * regret, AveragedRegret: 10 * regret}}}
		run.Latest, run.Scored = run.Curve, run.Curve[0]
		p.Runs = append(p.Runs, run, run)
	}
	c := envtest.Must(study.Compare(t.Context(), study.CompareRunsRequest{Groups: []string{"a", "b"}}, []study.Problem{p}))
	for name, pair := range map[string][2]stats.Interval{
		"regret":                   {c.Groups[0].CI95, {20, 60}},
		"score":                    {c.Groups[0].ScoreCI95, {6.0 / 12, 6.0 / 8}},
		"interquartile mean":       {c.Groups[0].IQMCI95, {6.0 / 12, 6.0 / 8}},
		"difference of regrets":    {c.Pairs[0].CI95, {-40, -40}},
		"difference of the scores": {c.Pairs[0].ScoreCI95, {4.0 / 12, 4.0 / 8}},
	} {
		for end := range 2 {
			envtest.Near(t, name, pair[0][end], pair[1][end], 1e-12)
		}
	}
}
