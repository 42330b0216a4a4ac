package study

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Compare takes a request with its defaults, and at least one run of each group.
func Compare(ctx context.Context, request CompareRunsRequest, problems []Problem) (*RunComparison, error) {
	ctx, leave := compute.Join(ctx, 1)
	defer leave()
	c := &RunComparison{By: request.By, Last: request.Last}
	labels, titles := namesOf(problems, requests.Request.EnvLabels), namesOf(problems, requests.Request.EnvTitles)
	for i := range problems {
		result, err := problems[i].compare(ctx, request.Groups)
		if err != nil {
			return nil, err
		}
		result.Env, result.Title = labels[i], titles[i]
		c.Problems = append(c.Problems, result)
		if request.Table {
			c.Table = append(c.Table, problems[i].records(result)...)
		}
	}
	return c, c.addOverall(ctx, request.Groups, problems)
}

// namesOf gives a hash to a model that has replaced another of its name.
func namesOf(problems []Problem, name func(requests.Request) []string) []string {
	var named requests.Request
	for _, p := range problems {
		named.Envs = append(named.Envs, requests.Env{Problem: p.Problem})
	}
	names := name(named)
	for i := range names {
		if slices.Contains(names[:i], names[i]) {
			names[i] += " " + problems[i].ModelHash[:8]
		}
	}
	return names
}

func (p *Problem) runsOf(group string) []Run {
	return slices.DeleteFunc(slices.Clone(p.Runs), func(r Run) bool { return r.Group != group })
}

func (p *Problem) compare(ctx context.Context, groups []string) (RunsResult, error) {
	result := RunsResult{Problem: p.Problem, Baseline: p.Baseline, Pairs: []GroupPair{}, Notes: p.notes(groups)}
	groups = slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return len(p.runsOf(group)) == 0 })
	for i, group := range groups {
		runs := p.runsOf(group)
		g := GroupResult{Group: group, Runs: len(runs), Shown: shownTo(runs), GroupPoint: p.means(runs, Run.total, func(r Run) Sums { return r.Scored })}
		for point := range runs[0].Curve {
			if err := compute.Err(ctx); err != nil {
				return result, err
			}
			g.Curve = append(g.Curve, p.means(runs, func(r Run) Sums { return r.Curve[point] }, func(r Run) Sums { return r.Latest[point] }))
		}
		result.Groups = append(result.Groups, g)
		for _, other := range groups[i+1:] {
			result.Pairs = append(result.Pairs, p.pair(runs, p.runsOf(other)))
		}
	}
	return result, nil
}

func shownTo(runs []Run) []string {
	shown := []string{}
	for _, r := range runs {
		shown = append(shown, r.Shown...)
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

// A mean that lacks more than this share of its episodes could be of the good ones alone.
const mostUnaveraged = 0.1

// perEpisode is the mean of a sum over the averaged episodes.
func (s Sums) perEpisode(sum float64) float64 {
	if s.Averaged < (1-mostUnaveraged)*s.Episodes {
		return math.NaN()
	}
	return sum / s.Averaged
}

func (s Sums) regret() float64 {
	if s.NoRegret > 0 {
		return math.NaN()
	}
	return s.Regret
}

// point takes its totals from all episodes so far, and its means from the latest.
func (p *Problem) point(soFar, latest Sums) RunPoint {
	point := RunPoint{
		Episodes: soFar.Episodes, Steps: soFar.Steps, CumulativeRegret: soFar.regret(), CumulativeReturn: soFar.Return,
		Return: latest.perEpisode(latest.Return), Discounted: latest.perEpisode(latest.Discounted), Score: p.score(latest),
	}
	const rounding = 1e-6
	if soFar.Averaged < soFar.Episodes-rounding {
		point.CumulativeReturn = math.NaN()
	}
	return point
}

func (p *Problem) records(of RunsResult) (records []RunRecord) {
	for _, r := range p.Runs {
		for i, soFar := range r.Curve {
			records = append(records, RunRecord{of.Env, r.Group, r.Name, p.point(soFar, r.Latest[i]), of.Title})
		}
	}
	return records
}

func each[T, U any](items []T, of func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = of(item)
	}
	return all
}

func (p *Problem) means(runs []Run, soFar, latest func(Run) Sums) (m GroupPoint) {
	points := each(runs, func(r Run) RunPoint { return p.point(soFar(r), latest(r)) })
	estimate := func(of func(RunPoint) float64) (float64, stats.Interval) {
		values := each(points, of)
		return stat.Mean(values, nil), stats.Student(values)
	}
	mean := func(of func(RunPoint) float64) float64 { return stat.Mean(each(points, of), nil) }
	m.Episodes, m.Steps = mean(func(r RunPoint) float64 { return r.Episodes }), mean(func(r RunPoint) float64 { return r.Steps })
	m.CumulativeRegret, m.Score = mean(func(r RunPoint) float64 { return r.CumulativeRegret }), mean(func(r RunPoint) float64 { return r.Score })
	m.CumulativeReturn, m.CumulativeReturnCI95 = estimate(func(r RunPoint) float64 { return r.CumulativeReturn })
	m.Return, m.ReturnCI95 = estimate(func(r RunPoint) float64 { return r.Return })
	m.Discounted, m.DiscountedCI95 = estimate(func(r RunPoint) float64 { return r.Discounted })
	totals := each(runs, soFar)
	m.CI95 = p.widen(stats.Student(each(totals, leastRegret)).Hull(stats.Student(each(totals, mostRegret))), m.Episodes)
	m.ScoreCI95 = p.widenScore(stats.Student(each(points, func(r RunPoint) float64 { return r.Score })))
	return m
}

func leastRegret(s Sums) float64 { return s.regret() - s.Below }

func mostRegret(s Sums) float64 { return s.regret() + s.Above }

// widen allows for the doubt about the optimum, in a regret that holds it some number of times.
func (p *Problem) widen(regret stats.Interval, times float64) stats.Interval {
	ends := stats.Point(times * p.Doubt[0]).Hull(stats.Point(times * p.Doubt[1]))
	return stats.Interval{regret[0] + ends[0], regret[1] + ends[1]}
}

func (p *Problem) pair(runsA, runsB []Run) GroupPair {
	a, b := each(runsA, Run.total), each(runsB, Run.total)
	difference := func(of func(Sums) float64) float64 { return stat.Mean(each(a, of), nil) - stat.Mean(each(b, of), nil) }
	regret := stats.Welch(each(a, leastRegret), each(b, mostRegret)).Hull(stats.Welch(each(a, mostRegret), each(b, leastRegret)))
	scoresA, scoresB := p.scores(runsA), p.scores(runsB)
	return GroupPair{
		A: runsA[0].Group, B: runsB[0].Group,
		Difference: difference(Sums.regret), CI95: p.widen(regret, difference(func(s Sums) float64 { return s.Episodes })),
		ScoreDifference: stat.Mean(scoresA, nil) - stat.Mean(scoresB, nil), ScoreCI95: p.widenScore(stats.Welch(scoresA, scoresB)),
	}
}
