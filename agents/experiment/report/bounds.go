package report

import (
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/envs"
)

// Moment is where a solve's bounds stood after some seconds.
type Moment struct {
	Seconds float64
	envs.Bounds
}

// BoundsFigure draws a solve's bounds against time and, beside them, their gap,
// which stays readable after the bounds seem to have met.
func BoundsFigure(title string, history []Moment) chart.Figure {
	const (
		earliest     = 1e-6 // a logarithmic axis has no zero
		initialRatio = 3    // first bounds this much wider than the next come before any planning, and would flatten the rest
	)
	lower := chart.Series{Name: "lower bound", Hue: 0}
	upper := chart.Series{Name: "upper bound", Hue: 1}
	gap := chart.Series{Hue: 2}
	history = downsampled(history)
	if len(history) > 2 && history[0].Gap() > initialRatio*history[1].Gap() {
		history = history[1:]
	}
	for _, m := range history {
		at := max(m.Seconds, earliest)
		stepTo(&lower, at, m.Lower)
		stepTo(&upper, at, m.Upper)
		if m.Gap() > 0 {
			stepTo(&gap, at, m.Gap())
		}
	}
	seconds := chart.Axis{Label: "seconds", Log: true}
	figure := chart.Figure{Panels: []chart.Panel{
		{Title: title, X: seconds, Y: chart.Axis{Label: "value of the start"}, Series: []chart.Series{upper, lower}},
	}}
	if len(gap.Points) > 1 {
		figure.Panels = append(figure.Panels,
			chart.Panel{Title: "gap", X: seconds, Y: chart.Axis{Label: "upper – lower", Log: true}, Series: []chart.Series{gap}})
	}
	return figure
}

// stepTo holds a series at its last value until it moves, as a bound does.
func stepTo(s *chart.Series, at, value float64) {
	if len(s.Points) > 0 {
		s.Points = append(s.Points, chart.Exact(at, s.Points[len(s.Points)-1].Value))
	}
	s.Points = append(s.Points, chart.Exact(at, value))
}

// downsampled drops the moments that a logarithmic axis could not tell from the one before.
func downsampled(history []Moment) []Moment {
	const visibleRatio = 1.005
	var kept []Moment
	for i, m := range history {
		if i == 0 || i == len(history)-1 || m.Seconds > kept[len(kept)-1].Seconds*visibleRatio {
			kept = append(kept, m)
		}
	}
	return kept
}
