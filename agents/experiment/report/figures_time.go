package report

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
)

// timePanel shows regret against the time of a decision. A line joins an agent's points in a sweep of its settings.
func timePanel(line []experiment.Result, agents []string) chart.Panel {
	panel := chart.Panel{X: chart.Axis{Label: "seconds for a decision", Log: true}}
	for _, name := range agentNames(line) {
		series := chart.Series{Name: name, Mark: chart.LineWithMarkers, Hue: chart.Hue(slices.Index(agents, name))}
		for _, r := range line {
			if agent, _ := findAgent(r, name); agent.DecisionSeconds > 0 {
				series.Points = append(series.Points, agentPoints(r, name, agent.DecisionSeconds, true)...)
				const room = 3.2 // on each side, so that the axis spans a power of ten and stays logarithmic
				panel.X.Holds = append(panel.X.Holds, agent.DecisionSeconds/room, agent.DecisionSeconds*room)
			}
		}
		slices.SortStableFunc(series.Points, func(a, b chart.Point) int { return cmp.Compare(a.At, b.At) })
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// changesProblem reports whether a swept setting is the world's. No line joins its points, since no axis would name them.
func changesProblem(family []experiment.Result, setting string) bool {
	for _, line := range groupBy(family, func(r experiment.Result) string { return otherSettings(r, setting) }) {
		if slices.ContainsFunc(line, func(r experiment.Result) bool { return !reflect.DeepEqual(r.Case.Problem, line[0].Case.Problem) }) {
			return true
		}
	}
	return false
}
