package runs

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// WriteEpisodes writes a run's episodes as CSV, with the columns of their JSON.
func (r *Run) WriteEpisodes(w io.Writer) error {
	header := slices.Concat([]string{"episode", "return", "discounted_return", "length", "ending"}, r.regretColumns(), []string{"experiment_episode"})
	return writeCSV(w, header, r.Episodes, func(e Episode) []string {
		number := ""
		if e.ExperimentEpisode != nil {
			number = strconv.Itoa(*e.ExperimentEpisode)
		}
		return slices.Concat(wholeCells(e.Episode), numberCells(&e.Return, &e.Discounted),
			[]string{strconv.Itoa(e.Length), e.Ending}, r.regretCells(e.Regrets), []string{number})
	})
}

// WriteCurve writes a run's learning curve as CSV, with the columns of its JSON.
func (r *Run) WriteCurve(w io.Writer) error {
	header := []string{"episode", "episodes", "steps", "terminated", "truncated", "abandoned", "return", "discounted_return", "length"}
	return writeCSV(w, slices.Concat(header, r.regretColumns(), []string{"averaged"}), r.Curve, func(s Stretch) []string {
		return slices.Concat(wholeCells(s.Episode, s.Episodes, s.Steps, s.Terminated, s.Truncated, s.Abandoned),
			numberCells(s.Return, s.Discounted, s.Length), r.regretCells(s.Regrets), wholeCells(s.Averaged))
	})
}

func writeCSV[T any](w io.Writer, header []string, rows []T, cells func(T) []string) error {
	out := csv.NewWriter(w)
	_ = out.Write(header) // the writer keeps an error for the end
	for _, row := range rows {
		_ = out.Write(cells(row))
	}
	out.Flush()
	return out.Error()
}

func (r *Run) regretColumns() []string {
	columns := []string{"regret", "regret_lower", "regret_upper"}
	if r.Kind == envs.KindPOMDP {
		columns = append(columns, "regret_seeing_rewards", "regret_seeing_rewards_lower", "regret_seeing_rewards_upper")
	}
	return columns
}

func (r *Run) regretCells(g Regrets) []string {
	seeing := cmp.Or(g.POMDPRegrets, new(POMDPRegrets))
	return numberCells(g.Regret, g.Lower, g.Upper, seeing.SeeingRewards, seeing.SeeingRewardsLower, seeing.SeeingRewardsUpper)[:len(r.regretColumns())]
}

func wholeCells(numbers ...int64) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, strconv.FormatInt(n, 10))
	}
	return cells
}

func numberCells(numbers ...*float64) []string {
	cells := make([]string, len(numbers))
	for i, x := range numbers {
		if x != nil {
			cells[i] = report.NumberCell(*x)
		}
	}
	return cells
}

// Figure draws the learning curve between the optimal and the random baselines,
// and beside it the regret.
func (r *Run) Figure() chart.Figure {
	episodes := chart.Axis{Label: "episodes", Holds: []float64{0, float64(r.Totals.Episodes)}, Whole: true}
	returns := chart.Panel{
		Title: r.Name + " on " + r.Title, X: episodes, Y: chart.Axis{Label: "mean discounted return"},
		Series: []chart.Series{{Name: r.Name, Points: r.points(func(s Stretch) (low, high *float64) { return s.Discounted, s.Discounted })}},
	}
	if r.Totals.Episodes > 0 && r.Totals.Averaged == 0 {
		returns.X.Label += " (too many unfinished for a mean)"
	}
	if r.Baseline == nil {
		return chart.Figure{Panels: []chart.Panel{returns}}
	}
	optimal := level("optimal", chart.Ink, r.Baseline.Optimal.Bounds)
	returns.Series = append(returns.Series, optimal)
	if seeing := r.Baseline.OptimalSeeingRewards; seeing.Lower > r.Baseline.Optimal.Upper {
		returns.Series = append(returns.Series, level("optimal, seeing rewards", 2, seeing.Bounds))
	}
	if best := r.Baseline.Memoryless; best != nil && !math.IsInf(best.Upper, 0) { // as it is if each such policy loses without end
		returns.Series = append(returns.Series, level("best memoryless", 3, best.Bounds))
	}
	if r.Baseline.RandomBounds != nil {
		returns.Series = append(returns.Series, level("random", 1, *r.Baseline.RandomBounds))
	}
	if r.NoRegret != "" && !slices.ContainsFunc(r.Curve, func(s Stretch) bool { return s.Upper != nil }) {
		return chart.Figure{Panels: []chart.Panel{returns}}
	}
	regret := chart.Panel{Title: "regret", X: episodes, Y: chart.Axis{Label: "mean regret"}, Series: []chart.Series{
		{Points: r.points(func(s Stretch) (low, high *float64) { return s.Regret, s.Regret })},
		level("optimal", chart.Ink, policy.Bounds{}),
		{Mark: chart.Band, Points: r.points(func(s Stretch) (low, high *float64) { return s.Lower, s.Upper })},
	}}
	if r.Totals.Abandoned > 0 {
		regret.Series[2].Name = "bounds"
	}
	if r.Totals.Averaged == 0 { // a shadow sets no scale
		for _, point := range regret.Series[2].Points {
			regret.Y.Holds = append(regret.Y.Holds, point.Low, point.High)
		}
	}
	return chart.Figure{Panels: []chart.Panel{returns, regret}}
}

// points puts each stretch that has a figure at the number of episodes played by its end.
func (r *Run) points(figure func(Stretch) (low, high *float64)) (points []chart.Point) {
	for _, s := range r.Curve {
		if low, high := figure(s); low != nil {
			points = append(points, chart.Point{At: float64(s.Episode + s.Episodes), Value: *low, Low: *low, High: *high})
		}
	}
	return points
}

func level(name string, hue chart.Hue, b policy.Bounds) chart.Series {
	return chart.Series{Name: name, Mark: chart.Level, Hue: hue, Points: []chart.Point{{Value: b.Middle(), Low: b.Lower, High: b.Upper}}}
}
