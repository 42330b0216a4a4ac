package chart_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/envs"
)

func textsOf(svg string) (texts []string) {
	for _, match := range regexp.MustCompile(`>([^<> ][^<>]*)</text>`).FindAllStringSubmatch(svg, -1) {
		texts = append(texts, match[1])
	}
	return texts
}

func ExampleFigure_Write() {
	figure := chart.Figure{Panels: []chart.Panel{{
		X:      chart.Axis{Label: "episodes", Whole: true},
		Series: []chart.Series{{Name: "regret", Points: []chart.Point{chart.Exact(1, 0.9), chart.Exact(3, 0.1)}}},
	}}}
	var svg strings.Builder
	err := figure.Write(&svg, chart.SVG)
	fmt.Println(textsOf(svg.String()), err)
	// Output: [1 2 3 0.2 0.4 0.6 0.8 episodes regret] <nil>
}

func TestAnyDataGiveASoundPicture(t *testing.T) {
	values := []float64{0, 1, 1 + 1e-15, 1 + 1e-8, -1, 1e-300, 1e-7, 3e6, -1e18, 1e100, math.NaN(), math.Inf(1)}
	random := envs.NewRandom(1)
	pick := func() float64 { return values[random.IntN(len(values))] }
	for range 300 {
		series := chart.Series{Name: strings.Repeat("long ", random.IntN(100)), Mark: chart.Mark(random.IntN(5)), Hue: chart.Hue(random.IntN(40) - 1)}
		for range random.IntN(4) {
			series.Points = append(series.Points, chart.Exact(pick(), pick()))
		}
		panel := chart.Panel{X: chart.Axis{Log: random.IntN(2) == 0}, Y: chart.Axis{Holds: []float64{0}, LinearUpTo: float64(random.IntN(2))}, Series: []chart.Series{series}}
		var svg strings.Builder
		if err := (chart.Figure{Panels: slices.Repeat([]chart.Panel{panel}, 1+random.IntN(3))}).Write(&svg, chart.SVG); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") || len(textsOf(svg.String())) > 80 {
			t.Fatalf("%+v gave %s", panel, svg.String())
		}
	}
}

func TestALongTitleIsCutBetweenItsSettings(t *testing.T) {
	settings := strings.Fields("river-swim discount=1 horizon=20 left_reward=0.005 states=12 right_reward=1")
	var svg strings.Builder
	if err := (chart.Figure{Panels: slices.Repeat([]chart.Panel{{Title: strings.Join(settings, " ")}}, 2)}).Write(&svg, chart.SVG); err != nil {
		t.Fatal(err)
	}
	texts := textsOf(svg.String())
	cut := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(text, "…") })
	if cut < 0 || slices.ContainsFunc(strings.Fields(texts[cut]), func(word string) bool { return word != "…" && !slices.Contains(settings, word) }) {
		t.Errorf("the texts are %q", texts)
	}
}
