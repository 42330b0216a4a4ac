package report

import (
	"encoding/csv"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs"
)

// negativeNumber is no formula, and is a common name of an action or an observation.
var negativeNumber = lazyPattern(`^-\d+(\.\d+)?$`)

// lazyPattern compiles a regular expression when it is first used, and so not at every start-up.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// textCell keeps a spreadsheet from taking a user's text for a formula, even one
// that splits lines at semicolons.
func textCell(text string) string {
	if negativeNumber().MatchString(text) {
		return text
	}
	parts := strings.Split(envs.Printable(text), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// NumberCell writes a number for a CSV file, with every digit that it has.
func NumberCell(x float64) string { return strconv.FormatFloat(x+0, 'g', -1, 64) }

// sweptColumns lists the settings that any of the cases sweeps.
func sweptColumns(cases []experiment.Case) []string {
	names := map[string]any{}
	for _, c := range cases {
		maps.Copy(names, c.Swept)
	}
	return slices.Sorted(maps.Keys(names))
}

func caseCells(c experiment.Case, swept []string) []string {
	cells := []string{textCell(c.Name())}
	for _, name := range swept {
		switch value := c.Swept[name].(type) {
		case nil:
			cells = append(cells, "")
		case float64:
			cells = append(cells, NumberCell(value))
		default:
			cells = append(cells, textCell(requests.SettingText(value)))
		}
	}
	return cells
}

func writeSummaryCSV(w io.Writer, results []experiment.Result) error {
	var cases []experiment.Case
	for _, r := range results {
		cases = append(cases, r.Case)
	}
	swept := sweptColumns(cases)
	rows := [][]string{slices.Concat([]string{"env"}, swept, []string{
		"agent", "method", "episodes", "optimum_lower", "optimum_upper", "mean", "ci95_lower", "ci95_upper",
		"plain_mean", "plain_ci95_lower", "plain_ci95_upper", "terminated", "mean_steps", "regret_lower", "regret_upper", "notes",
		"decision_seconds", "reached_goal", "median_steps", "title",
	})}
	for _, r := range results {
		for _, a := range r.Agents {
			row := append(caseCells(r.Case, swept), textCell(a.Agent), string(a.Method), strconv.Itoa(r.Episodes))
			for _, x := range []float64{
				r.Baseline.Lower, r.Baseline.Upper, a.Mean, a.CI95[0], a.CI95[1], a.PlainMean, a.PlainCI95[0], a.PlainCI95[1], a.Terminated, a.MeanSteps,
			} {
				row = append(row, NumberCell(x))
			}
			regret := []string{"", ""}
			if a.Regret != nil {
				regret = []string{NumberCell(a.Regret.Lower), NumberCell(a.Regret.Upper)}
			}
			rows = append(rows, slices.Concat(row, regret, []string{textCell(strings.Join(a.Notes, ". "))}, measureCells(a), []string{textCell(r.Name())}))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// measureCells are empty for what was not measured, and for a median beyond the episodes.
func measureCells(a experiment.AgentResult) []string {
	var seconds, reached, median string
	if a.DecisionSeconds > 0 {
		seconds = NumberCell(a.DecisionSeconds)
	}
	if a.Goal != nil {
		if reached = NumberCell(a.Goal.Reached); a.Goal.MedianSteps != nil {
			median = strconv.Itoa(*a.Goal.MedianSteps)
		}
	}
	return []string{seconds, reached, median}
}
