package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs"
)

// sweptAxis picks the setting with the most values, of those that the plot can run along.
func sweptAxis(family []experiment.Result, plot Plot) (axis string) {
	most := 0
	for _, name := range slices.Sorted(maps.Keys(family[0].Case.Swept)) {
		values := groupBy(family, func(r experiment.Result) string { return requests.SettingText(r.Case.Swept[name]) })
		if len(values) > most && (plot != Time || !changesProblem(family, name)) {
			axis, most = name, len(values)
		}
	}
	return axis
}

func otherSettings(r experiment.Result, axis string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(r.Case.Swept)) {
		if name != axis {
			text += fmt.Sprintf(", %s %s", name, requests.SettingText(r.Case.Swept[name]))
		}
	}
	return text
}

func sweepPanel(line []experiment.Result, setting string, agents []string, regret bool) chart.Panel {
	axis, positions := placeSetting(line, setting)
	along := func(s chart.Series, pointsOf func(experiment.Result, float64) []chart.Point) chart.Series {
		for i, r := range line {
			s.Points = append(s.Points, pointsOf(r, positions[i])...)
		}
		slices.SortStableFunc(s.Points, func(a, b chart.Point) int { return cmp.Compare(a.At, b.At) })
		return s
	}
	panel := chart.Panel{X: axis}
	for _, name := range agentNames(line) {
		series := chart.Series{Name: name, Mark: chart.LineWithMarkers, Hue: chart.Hue(slices.Index(agents, name))}
		pointsOf := func(r experiment.Result, at float64) []chart.Point { return agentPoints(r, name, at, regret) }
		panel.Series = append(panel.Series, along(series, pointsOf))
	}
	if !regret {
		series := chart.Series{Name: "optimum", Hue: chart.Ink}
		pointsOf := func(r experiment.Result, at float64) []chart.Point { return []chart.Point{optimumPoint(r, at)} }
		panel.Series = append(panel.Series, along(series, pointsOf))
	}
	return panel
}

// shareScale gives a sweep's panels one value axis, so that the eye can compare them.
func shareScale(panels []chart.Panel, regret bool) {
	axis, byName := valueAxis(regret), map[string][]chart.Point{}
	for _, panel := range panels {
		for _, s := range panel.Series {
			byName[s.Name] = append(byName[s.Name], s.Points...)
			for _, p := range s.Points {
				axis.Holds = append(axis.Holds, p.Low, p.High)
			}
		}
	}
	if regret {
		axis.LinearUpTo = linearRange(byName)
	}
	for i := range panels {
		panels[i].Y = axis
	}
}

// linearRange ends where a regret axis turns logarithmic, if one agent's regret would
// otherwise flatten another's into the axis. It is 0 if none would.
func linearRange(byAgent map[string][]chart.Point) float64 {
	const flattened, negligible = 20, 1e5 // ratios to the largest regret
	var peaks []float64
	for _, points := range byAgent {
		peak := 0.0
		for _, p := range points {
			if p.Low > 0 && p.Value < math.Inf(1) {
				peak = max(peak, p.Value)
			}
		}
		peaks = append(peaks, peak)
	}
	slices.Sort(peaks)
	for _, peak := range peaks {
		if largest := peaks[len(peaks)-1]; peak*negligible > largest && peak*flattened < largest {
			return math.Pow10(int(math.Floor(math.Log10(peak / 2))))
		}
	}
	return 0
}

// placeSetting puts numbers at their values, and anything else side by side.
func placeSetting(line []experiment.Result, setting string) (axis chart.Axis, positions []float64) {
	const logRatio = 100 // values that span this much are unreadable on a linear axis
	var names []string
	var ranks []float64
	axis = chart.Axis{Label: setting, Whole: true}
	for i, r := range line {
		names = append(names, requests.SettingText(r.Case.Swept[setting]))
		ranks = append(ranks, float64(i))
		number, ok := envs.ParseNumber(names[i])
		if duration, err := time.ParseDuration(names[i]); err == nil && !ok {
			number, ok, axis.Label = duration.Seconds(), true, setting+", in seconds"
		}
		if ok {
			positions = append(positions, number)
			axis.Whole = axis.Whole && number == float64(int64(number))
		}
	}
	if len(positions) < len(line) {
		return chart.Axis{Label: setting, Names: names}, ranks
	}
	axis.Log = slices.Min(positions) > 0 && slices.Max(positions) >= logRatio*slices.Min(positions)
	return axis, positions
}
