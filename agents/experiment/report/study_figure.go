package report

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
)

// studyFigure has a row for each problem, with its cumulative regret and its return, and then one of scores.
func studyFigure(c *study.RunComparison) (figure chart.Figure) {
	for _, r := range c.Problems {
		x := chart.Axis{Label: c.By, Holds: []float64{0, position(c.By, r.Groups[0].GroupPoint)}, Whole: true}
		regret := chart.Panel{Title: r.Title, X: x, Y: chart.Axis{Label: "cumulative regret"}}
		returns := chart.Panel{Title: r.Title, X: x, Y: chart.Axis{Label: "mean discounted return"}}
		for _, g := range r.Groups {
			line := chart.Series{Name: g.Group, Hue: hueOf(c, g.Group)}
			regrets, means := line, line
			regrets.Points = []chart.Point{chart.Exact(0, 0)}
			for _, p := range g.Curve {
				regrets.Points = withEstimate(regrets.Points, position(c.By, p), p.CumulativeRegret, p.CI95)
				means.Points = withEstimate(means.Points, position(c.By, p), p.Discounted, p.DiscountedCI95)
			}
			regret.Series, returns.Series = append(regret.Series, regrets), append(returns.Series, means)
		}
		if b := r.Baseline; b != nil {
			optimal := withEstimate(nil, 0, b.Optimal.Middle(), stats.Between(b.Optimal.Bounds))
			returns.Series = append(returns.Series, chart.Series{Name: "optimal and random", Mark: chart.Level, Hue: chart.Ink, Points: optimal})
			if b.Random != nil {
				returns.Series = append(returns.Series, inkLevel(*b.Random))
			}
		}
		figure.Panels = append(figure.Panels, regret, returns)
	}
	if len(c.Problems) > 1 {
		figure.Panels = append(figure.Panels, scorePanels(c)...)
	}
	return figure
}

func scorePanels(c *study.RunComparison) []chart.Panel {
	scale := chart.Axis{Label: "score", Holds: []float64{0, 1}}
	scores := chart.Panel{Title: "mean score", Y: scale, Series: []chart.Series{inkLevel(0), inkLevel(1)}}
	overall := chart.Panel{Title: "interquartile mean of all problems", Y: scale, Series: []chart.Series{inkLevel(0), inkLevel(1)}}
	for i, r := range c.Problems {
		scores.X.Names = append(scores.X.Names, r.Env)
		for _, g := range r.Groups {
			hue := hueOf(c, g.Group)
			at := float64(i) + 0.6*((float64(hue)+0.5)/float64(len(c.Groups))-0.5) // side by side
			scores.Series = append(scores.Series, chart.Series{Mark: chart.Markers, Hue: hue, Points: withEstimate(nil, at, g.Score, g.ScoreCI95)})
		}
	}
	for i, g := range c.Groups {
		overall.X.Names = append(overall.X.Names, g.Group)
		overall.Series = append(overall.Series, chart.Series{Mark: chart.Markers, Hue: chart.Hue(i), Points: withEstimate(nil, float64(i), g.IQM, g.IQMCI95)})
	}
	return []chart.Panel{scores, overall}
}

func hueOf(c *study.RunComparison, group string) chart.Hue {
	return chart.Hue(slices.IndexFunc(c.Groups, func(g study.OverallGroup) bool { return g.Group == group }))
}

func inkLevel(value float64) chart.Series {
	return chart.Series{Mark: chart.Level, Hue: chart.Ink, Points: []chart.Point{chart.Exact(0, value)}}
}

// withEstimate adds a point if its value is known, with its interval if that is.
func withEstimate(points []chart.Point, at, value float64, i stats.Interval) []chart.Point {
	switch {
	case math.IsNaN(value):
		return points
	case !i.IsFinite():
		i = stats.Point(value)
	}
	return append(points, chart.Point{At: at, Value: value, Low: i[0], High: i[1]})
}
