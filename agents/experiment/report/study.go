package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// WriteRunComparison presents a comparison of runs in any format but LaTeX. CSV needs its table.
func WriteRunComparison(w io.Writer, c *study.RunComparison, o Options) error {
	switch o.Format {
	case Text:
		return writeText(w, studySections(c))
	case Markdown:
		return writeMarkdown(w, studySections(c))
	case CSV:
		return writeRunRecords(w, c.Table)
	case JSON:
		return strictjson.Stream(w, c)
	}
	return o.draw(w, studyFigure(c))
}

const scoreResolution resolution = 3

func studySections(c *study.RunComparison) (all []section) {
	for _, r := range c.Problems {
		all = append(all, runsSection(c, r))
	}
	if len(c.Problems) > 1 {
		all = append(all, overallSection(c))
	} else {
		all[0].notes = slices.Concat(all[0].notes, c.Notes)
	}
	return all
}

func runsSection(c *study.RunComparison, r study.RunsResult) section {
	regret := resolutionOf(r.Groups, func(g study.GroupResult) float64 { return g.CumulativeRegret })
	returns := resolutionOf(r.Groups, func(g study.GroupResult) float64 { return g.Discounted })
	groups := newTable("lrlrrrrr", "group", "runs", "shown", "cumulative regret", "95% interval", "discounted return", "score", "95% interval")
	for _, g := range r.Groups {
		discounted := returns.cells(g.Discounted, g.DiscountedCI95)[0]
		groups.add(slices.Concat([]string{g.Group, fmt.Sprint(g.Runs), strings.Join(g.Shown, ",")},
			regret.cells(g.CumulativeRegret, g.CI95), []string{discounted}, scoreResolution.cells(g.Score, g.ScoreCI95))...)
	}
	pairs := newTable("lrrrr", "pair", "cumulative regret", "95% interval", "score", "95% interval")
	for _, p := range r.Pairs {
		pairs.add(slices.Concat([]string{p.A + " - " + p.B}, regret.cells(p.Difference, p.CI95), scoreResolution.cells(p.ScoreDifference, p.ScoreCI95))...)
	}
	facts := fmt.Sprintf("the first %.0f %s of each run.", position(c.By, r.Groups[0].GroupPoint), c.By)
	if c.Last < 1 {
		facts += " Returns and scores cover the last " + Percent(c.Last) + " of the episodes."
	}
	return section{title: r.Title, facts: []string{facts}, tables: withRows(groups, pairs), notes: r.Notes}
}

func overallSection(c *study.RunComparison) section {
	groups, pairs := newTable("lrrr", "group", "runs", "interquartile mean", "95% interval"), newTable("lrr", "pair", "difference", "95% interval")
	for _, g := range c.Groups {
		groups.add(append([]string{g.Group, fmt.Sprint(g.Runs)}, scoreResolution.cells(g.IQM, g.IQMCI95)...)...)
	}
	for _, p := range c.Pairs {
		pairs.add(append([]string{p.A + " - " + p.B}, scoreResolution.cells(p.IQMDifference, p.IQMCI95)...)...)
	}
	return section{title: "all problems", facts: []string{"scores from 0 (random) to 1 (optimal)."}, tables: withRows(groups, pairs), notes: c.Notes}
}

// resolutionOf shows about four digits of the largest of a column's figures.
func resolutionOf(groups []study.GroupResult, figure func(study.GroupResult) float64) resolution {
	largest := 0.0
	for _, g := range groups {
		if size := math.Abs(figure(g)); size > largest {
			largest = size
		}
	}
	return resolution(max(3-exponent(largest), 0))
}

// cells writes a figure and its interval, either of which may be unknown.
func (p resolution) cells(x float64, i stats.Interval) []string {
	cells := []string{absent, absent}
	if !math.IsNaN(x) {
		cells[0] = p.number(x)
	}
	if i.IsFinite() {
		cells[1] = p.interval(i)
	}
	return cells
}

func position(by string, p study.GroupPoint) float64 {
	if by == study.BySteps {
		return p.Steps
	}
	return p.Episodes
}

func writeRunRecords(w io.Writer, records []study.RunRecord) error {
	rows := [][]string{{"env", "group", "run", "episodes", "steps", "cumulative_regret", "cumulative_return", "return", "discounted_return", "score", "title"}}
	for _, r := range records {
		row := []string{textCell(r.Env), textCell(r.Group), textCell(r.Run)}
		for _, x := range []float64{r.Episodes, r.Steps, r.CumulativeRegret, r.CumulativeReturn, r.Return, r.Discounted, r.Score} {
			if row = append(row, ""); !math.IsNaN(x) {
				row[len(row)-1] = NumberCell(x)
			}
		}
		rows = append(rows, append(row, textCell(r.Title)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}
