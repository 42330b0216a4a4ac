package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
)

// section is what a report says about one entry of the request.
type section struct {
	title  string
	facts  []string
	tables []table
	notes  []string
}

func sections(r requests.Report) (all []section) {
	titles := r.Request.EnvTitles()
	for _, family := range families(r.Results) {
		s := detail(family[0])
		if len(family) > 1 {
			s = sweepSummary(familyTitle(titles, family), family)
		}
		s.tables, s.notes = withRows(s.tables...), notes(family)
		all = append(all, s)
	}
	return all
}

func detail(r experiment.Result) section {
	p := resolutionFor(r)
	return section{
		title:  r.Name(),
		facts:  []string{describeCase(r), describeOptimum(r, p)},
		tables: []table{agentTable(r, p), pairTable(r, p), decisionTable(r, p)},
	}
}

func describeCase(r experiment.Result) string {
	horizon := "no horizon"
	if r.Horizon != nil {
		horizon = fmt.Sprint("horizon ", *r.Horizon)
	}
	return fmt.Sprintf("%s, discount %v, %s, %d episodes, seed %d.", strings.ToUpper(r.Kind), r.Discount, horizon, r.Episodes, r.Seed)
}

func describeOptimum(r experiment.Result, p resolution) string {
	text := "The optimum lies in " + p.bounds(r.Baseline.Bounds, 0) + "."
	if optimum, narrow := p.point(stats.Between(r.Baseline.Bounds), 0); narrow {
		text = "The optimum is " + optimum + "."
	}
	if r.Kind == envs.KindPOMDP {
		text += fmt.Sprintf(" Seeing the state would earn %s, so information is worth %s.",
			p.bounds(r.FullyObserved, 0), p.bounds(r.ValueOfInformation, r.Baseline.Lower))
	}
	return text
}

func decisionTable(r experiment.Result, p resolution) table {
	t := newTable("llllrrr", append([]string{"agent"}, decisionHeader()...)...)
	for _, agent := range r.Agents {
		for _, d := range notable(agent, p, 2) {
			t.add(append([]string{agent.Agent}, decisionCells(d, p)...)...)
		}
	}
	return t
}

func agentTable(r experiment.Result, p resolution) table {
	t, measures := newTable("lrrrrrr", "agent", "mean", "95% interval", "regret", "plain mean", "terminated", "steps"), taken(allMeasures, r)
	for _, m := range measures {
		t.align, t.rows[0] = t.align+"r", append(t.rows[0], m.name)
	}
	for _, a := range r.Agents {
		mean, interval := p.withInterval(a.Mean, a.CI95, a.Method == experiment.Exact)
		regret := absent
		if a.Regret != nil {
			regret = p.bounds(*a.Regret, r.Baseline.Lower)
		}
		row := []string{a.Agent, mean, interval, regret, p.estimate(a.PlainMean, a.PlainCI95), Percent(a.Terminated), fmt.Sprintf("%.1f", a.MeanSteps)}
		for _, m := range measures {
			row = append(row, m.cell(a))
		}
		t.add(row...)
	}
	return t
}

func isExact(r experiment.Result, name string) bool {
	agent, _ := findAgent(r, name)
	return agent.Method == experiment.Exact
}

// pairTable has every pair of a few agents, and of many, the pairs with the first.
func pairTable(r experiment.Result, p resolution) table {
	const mostPairs = 10
	t := newTable("lrr", "pair", "difference", "95% interval")
	for _, pair := range r.Pairs {
		if len(r.Pairs) <= mostPairs || pair.A == r.Pairs[0].A {
			difference, interval := p.withInterval(pair.Difference, pair.CI95, isExact(r, pair.A) && isExact(r, pair.B))
			t.add(pair.A+" - "+pair.B, difference, interval)
		}
	}
	return t
}

// notable picks an agent's costliest decisions, if they cost enough to show.
func notable(agent experiment.AgentResult, p resolution, most int) []explain.CostlyDecision {
	decisions := slices.DeleteFunc(slices.Clone(agent.CostlyDecisions), func(d explain.CostlyDecision) bool { return d.Loss < p.unit() })
	return decisions[:min(len(decisions), most)]
}

func decisionHeader() []string {
	return []string{"costliest at", "does", "better", "by", "per episode", "of its regret"}
}

func decisionCells(d explain.CostlyDecision, p resolution) []string {
	const mostStates = 2
	var states []string
	for _, entry := range d.Belief[:min(len(d.Belief), mostStates)] {
		states = append(states, entry.State+" ("+Percent(entry.Prob)+")")
	}
	if len(d.Belief) == 1 && d.Belief[0].Prob == 1 {
		states[0] = d.Belief[0].State
	}
	if len(d.Belief) > mostStates {
		states = append(states, "…")
	}
	if d.Remaining > 0 {
		states = append(states, english.Plural(d.Remaining, "step", "")+" left")
	}
	return []string{strings.Join(states, ", "), d.Action, cmp.Or(d.Best, d.Better), p.number(d.Loss), fmt.Sprintf("%.3g", d.Frequency), Percent(d.Share)}
}

// sweepSummary has a row for each point, and explains each agent where it is worst.
func sweepSummary(label string, family []experiment.Result) section {
	names := slices.Sorted(maps.Keys(family[0].Case.Swept))
	valuesOf := func(r experiment.Result) (values []string) {
		for _, name := range names {
			values = append(values, requests.SettingText(r.Case.Swept[name]))
		}
		return values
	}
	p := resolutionFor(family...)
	decisions := newTable("lllllrrr", append([]string{"agent", "worst " + strings.Join(names, ", ")}, decisionHeader()...)...)
	for _, name := range agentNames(family) {
		worst, agent := worstFor(family, name)
		for _, d := range notable(agent, p, 1) {
			decisions.add(append([]string{name, strings.Join(valuesOf(worst), ", ")}, decisionCells(d, p)...)...)
		}
	}
	measures := measureTables(allMeasures, family, func(r experiment.Result) string { return strings.Join(valuesOf(r), ", ") })
	return section{
		title:  label,
		facts:  []string{fmt.Sprintf("Means with 95%% intervals, %s episodes, seed %d.", episodeCounts(family), family[0].Seed)},
		tables: slices.Concat([]table{overview(names, family, valuesOf)}, measures, []table{decisions}),
	}
}

func worstFor(family []experiment.Result, name string) (worst experiment.Result, itsRow experiment.AgentResult) {
	largest := 0.0
	for _, r := range family {
		if agent, found := findAgent(r, name); found && r.Baseline.Lower-agent.Mean > largest {
			worst, itsRow, largest = r, agent, r.Baseline.Lower-agent.Mean
		}
	}
	return worst, itsRow
}

func episodeCounts(family []experiment.Result) string {
	least, most := family[0].Episodes, family[0].Episodes
	for _, r := range family {
		least, most = min(least, r.Episodes), max(most, r.Episodes)
	}
	if least == most {
		return fmt.Sprint(least)
	}
	return fmt.Sprintf("%d to %d", least, most)
}

// overview has a row for each result, and a column for the optimum and for each agent.
func overview(headings []string, results []experiment.Result, rowNames func(experiment.Result) []string) table {
	names := agentNames(results)
	align := strings.Repeat("l", len(headings)) + strings.Repeat("r", 1+len(names))
	t := newTable(align, slices.Concat(headings, []string{"optimum"}, names)...)
	for _, family := range families(results) {
		p := resolutionFor(family...)
		for _, r := range family {
			row := append(rowNames(r), p.bounds(r.Baseline.Bounds, 0))
			for _, name := range names {
				cell := absent
				if agent, found := findAgent(r, name); found {
					cell = p.estimate(agent.Mean, agent.CI95)
				}
				row = append(row, cell)
			}
			t.add(row...)
		}
	}
	return t
}
