package study

import (
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// RunComparison is the answer of [Compare]. A figure that is unknown is NaN, and null in JSON.
type RunComparison struct {
	By       string         `json:"by" enum:"episodes,steps"`
	Last     float64        `json:"last"`
	Groups   []OverallGroup `json:"groups" doc:"In the request's order. Over several problems, only runs, shown and the interquartile mean are filled in"`
	Pairs    []OverallPair  `json:"pairs"`
	Problems []RunsResult   `json:"problems" doc:"In the order in which they were first played"`
	Notes    []string       `json:"notes,omitempty"`
	Table    []RunRecord    `json:"table,omitempty"`
}

// OverallGroup is a group over all the problems.
type OverallGroup struct {
	GroupResult
	IQM     float64        `json:"iqm" nullable:"true" doc:"The interquartile mean of its runs' scores, in which each problem counts equally"`
	IQMCI95 stats.Interval `json:"iqm_ci95" doc:"By the stratified bootstrap"`
}

// OverallPair is two groups over all the problems.
type OverallPair struct {
	GroupPair
	IQMDifference float64        `json:"iqm_difference" nullable:"true"`
	IQMCI95       stats.Interval `json:"iqm_ci95"`
}

// RunsResult compares the groups that played one problem.
type RunsResult struct {
	Env      string             `json:"env" doc:"With the options that tell it from the other problems"`
	Title    string             `json:"title" doc:"With all its options"`
	Problem  problem.Problem    `json:"problem"`
	Baseline *planners.Baseline `json:"baseline,omitempty"`
	Groups   []GroupResult      `json:"groups"`
	Pairs    []GroupPair        `json:"pairs"`
	Notes    []string           `json:"notes,omitempty"`
}

// GroupResult is a group's figures at the last point that every run of the problem has reached.
type GroupResult struct {
	Group string   `json:"group"`
	Runs  int      `json:"runs"`
	Shown []string `json:"shown" doc:"All that any of its runs was shown"`
	GroupPoint
	Curve []GroupPoint `json:"curve" doc:"A point's mean returns and score cover the latest episodes that had ended"`
}

// GroupPoint holds the means over a group's runs, and their 95% intervals.
type GroupPoint struct {
	RunPoint
	CI95                 stats.Interval `json:"ci95" doc:"Of the cumulative regret. It allows for the optimum's interval, and for the rest of abandoned episodes"`
	CumulativeReturnCI95 stats.Interval `json:"cumulative_return_ci95"`
	ReturnCI95           stats.Interval `json:"return_ci95"`
	DiscountedCI95       stats.Interval `json:"discounted_return_ci95"`
	ScoreCI95            stats.Interval `json:"score_ci95"`
}

// RunPoint is a run's figures after some episodes and steps.
type RunPoint struct {
	Episodes         float64 `json:"episodes" nullable:"true"`
	Steps            float64 `json:"steps" nullable:"true"`
	CumulativeRegret float64 `json:"cumulative_regret" nullable:"true"`
	CumulativeReturn float64 `json:"cumulative_return" nullable:"true" doc:"All rewards so far, undiscounted; null once an episode has been left out of the means"`
	Return           float64 `json:"return" nullable:"true" doc:"The mean of an episode"`
	Discounted       float64 `json:"discounted_return" nullable:"true"`
	Score            float64 `json:"score" nullable:"true" doc:"0 for the mean regret of the random agent, and 1 for none"`
}

// GroupPair is the differences of two groups: a's figure less b's.
type GroupPair struct {
	A               string         `json:"a"`
	B               string         `json:"b"`
	Difference      float64        `json:"difference" nullable:"true" doc:"Of the cumulative regret, so it is negative if a did better"`
	CI95            stats.Interval `json:"ci95"`
	ScoreDifference float64        `json:"score_difference" nullable:"true"`
	ScoreCI95       stats.Interval `json:"score_ci95"`
}

// RunRecord is a row of the tidy table.
type RunRecord struct {
	Env   string `json:"env"`
	Group string `json:"group"`
	Run   string `json:"run"`
	RunPoint
	Title string `json:"title"`
}
