package report

import (
	"cmp"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs"
)

// Plot says what a figure shows of each agent.
type Plot string

// The plots of an experiment. Means and regret run along the swept setting, if there is one.
const (
	Auto   Plot = "auto"   // regret for a sweep, and else means
	Means  Plot = "means"  // against the optimum's band
	Regret Plot = "regret" // the optimum less the agent's value
	Time   Plot = "time"   // regret against the time of a decision
)

// CheckPlot refuses, before any work, a plot that could not be drawn of some cases.
func CheckPlot(plot Plot, cases []experiment.Case) error {
	results := make([]experiment.Result, len(cases))
	for i, c := range cases {
		results[i].Case = c
	}
	figure, err := Figure(requests.Report{Results: results}, plot)
	return cmp.Or(err, chart.CheckPanels(len(figure.Panels)))
}

// Figure has a panel for each environment and, where several settings are swept,
// for each combination of those that are not on the axis.
func Figure(r requests.Report, plot Plot) (chart.Figure, error) {
	plot = cmp.Or(plot, Auto)
	if !slices.Contains([]Plot{Auto, Means, Regret, Time}, plot) {
		return chart.Figure{}, envs.Invalidf("unknown plot %q: use auto, means, regret or time", plot)
	}
	var figure chart.Figure
	agents, titles := agentNames(r.Results), r.Request.EnvTitles()
	for _, family := range families(r.Results) {
		if len(family) == 1 && plot != Time {
			figure.Panels = append(figure.Panels, agentsPanel(family[0], agents, plot == Regret))
			continue
		}
		axis, first := sweptAxis(family, plot), len(figure.Panels)
		for _, line := range groupBy(family, func(result experiment.Result) string { return otherSettings(result, axis) }) {
			panel := timePanel(line, agents)
			if plot != Time {
				panel = sweepPanel(line, axis, agents, plot != Means)
			}
			panel.Title = familyTitle(titles, family) + otherSettings(line[0], axis)
			figure.Panels = append(figure.Panels, panel)
		}
		shareScale(figure.Panels[first:], plot != Means)
	}
	return figure, nil
}

func valueAxis(regret bool) chart.Axis {
	if regret {
		return chart.Axis{Label: "regret, with 95% interval", Holds: []float64{0}}
	}
	return chart.Axis{Label: "expected return, with 95% interval"}
}

func optimumPoint(r experiment.Result, at float64) chart.Point {
	return chart.Point{At: at, Value: r.Baseline.Middle(), Low: r.Baseline.Lower, High: r.Baseline.Upper}
}

// agentPoints is an agent's point in a result, or nothing if it has none.
func agentPoints(r experiment.Result, name string, at float64, regret bool) []chart.Point {
	agent, found := findAgent(r, name)
	switch {
	case !found, regret && agent.Regret == nil:
		return nil
	case regret:
		estimate := min(max(optimumPoint(r, at).Value-agent.Mean, agent.Regret.Lower), agent.Regret.Upper)
		return []chart.Point{{At: at, Value: estimate, Low: agent.Regret.Lower, High: agent.Regret.Upper}}
	}
	return []chart.Point{{At: at, Value: agent.Mean, Low: agent.CI95[0], High: agent.CI95[1]}}
}

func agentsPanel(r experiment.Result, agents []string, regret bool) chart.Panel {
	optimum := chart.Series{Name: "optimum", Mark: chart.Level, Hue: chart.Ink, Points: []chart.Point{optimumPoint(r, 0)}}
	if regret {
		optimum.Points[0] = chart.Point{}
	}
	panel := chart.Panel{Title: r.Name(), X: valueAxis(regret), Series: []chart.Series{optimum}}
	for row, agent := range r.Agents {
		panel.Y.Names = append(panel.Y.Names, agent.Agent)
		panel.Series = append(panel.Series, chart.Series{
			Mark: chart.Markers, Hue: chart.Hue(slices.Index(agents, agent.Agent)), Points: agentPoints(r, agent.Agent, float64(row), regret),
		})
	}
	return panel
}
