package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/rare"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
)

// Summarise turns the tally of all a case's episodes into its result.
func (Engine) Summarise(_ context.Context, p *Prepared, tally *Tally) (Result, error) {
	if tally.Episodes != p.Episodes || len(tally.Agents) != len(p.agents) {
		return Result{}, fmt.Errorf("the tally has %d episodes of %d agents, but the case has %d of %d",
			tally.Episodes, len(tally.Agents), p.Episodes, len(p.agents))
	}
	return p.summarise(tally), nil
}

// summarise takes the tally of a case's first episodes, or of all.
func (p *Prepared) summarise(tally *Tally) Result {
	result := p.heading()
	if tally.Episodes < p.Episodes {
		result.Episodes, result.PlannedEpisodes = tally.Episodes, p.Episodes
	}
	for i, a := range p.agents {
		row := AgentResult{Agent: a.label, Estimate: p.estimate(a, &tally.Agents[i]), Notes: a.replayed.Notes}
		if !a.isRecorded() {
			row.Notes = slices.Concat(a.Notes, p.cutOffNotes(a, row.Played))
		}
		if row.Impossible > 0 {
			row.Notes = append(row.Notes, fmt.Sprintf("its model held %d of its observations impossible", row.Impossible))
		}
		row.Goal, row.DecisionSeconds = p.goal(a, &tally.Agents[i]), a.decisionSeconds
		row.CostlyDecisions = []explain.CostlyDecision{}
		if row.CutOff == 0 || p.model.Discount < 1 {
			row.CostlyDecisions = a.explanation.SharesOf(result.Baseline.Lower - row.Mean)
			row.Regret = p.regret(a, row.CI95)
		}
		result.Agents = append(result.Agents, row)
	}
	for a := range p.agents {
		for b := a + 1; b < len(p.agents); b++ {
			openEnded := p.isOpenEnded(p.agents[a], result.Agents[a].Played) || p.isOpenEnded(p.agents[b], result.Agents[b].Played)
			allowances := p.agents[a].allowancesIn(&tally.Agents[a]).Minus(p.agents[b].allowancesIn(&tally.Agents[b]))
			result.Pairs = append(result.Pairs, p.pair(result.Agents[a], result.Agents[b], &tally.Pairs[len(result.Pairs)], allowances, openEnded))
		}
	}
	return result
}

// heading is the part of a result that needs no episodes.
func (p *Prepared) heading() Result {
	m, optimum := p.model, p.solution
	information := stats.Between(p.fullyObserved.Bounds).Minus(stats.Between(p.baseline()))
	if m.IsMDP() {
		information = stats.Interval{}
	}
	result := Result{
		Env: p.Case.Name(), Kind: m.Kind(), Discount: m.Discount, MaxSteps: m.MaxSteps(),
		Episodes: p.Episodes, Seed: p.Case.Seed,
		Baseline:           Baseline{p.baseline(), optimum.Planner, optimum.Converged, optimum.StopReason},
		FullyObserved:      p.fullyObserved.Bounds,
		ValueOfInformation: envs.Bounds{Lower: max(information[0], 0), Upper: max(information[1], 0)},
		Pairs:              []Pair{},
		Case:               p.Case, ModelHash: m.Hash(), Version: envs.Version(),
		Policies:   append([]PolicyUsed{}, p.policies...),
		Repeatable: p.repeatable(),
		PolicyFile: p.PolicyFile,
	}
	if m.Horizon > 0 {
		result.Horizon = new(m.Horizon)
	}
	result.Case.Policy, result.Case.Agents = "", agents.WithoutFiles(p.Case.Agents)
	return result
}

// baseline holds the optimum. Where planning stopped early, the optimum is still at
// most the fully observed one, and at least what any agent is known to earn.
func (p *Prepared) baseline() envs.Bounds {
	b := p.solution.Bounds
	if p.solution.Converged {
		return b
	}
	b.Upper = max(min(b.Upper, p.fullyObserved.Upper), b.Lower)
	for _, a := range p.agents {
		if a.bounds != nil && !a.mayKnowMore(p.model) {
			b.Lower = max(b.Lower, min(p.rounded(*a.bounds)[0], b.Upper))
		}
	}
	return b
}

func (p *Prepared) estimate(a *preparedAgent, tally *AgentTally) Estimate {
	allowances := a.allowancesIn(tally)
	plain := tally.Plain.Moments()
	best, allowance := tally.best(allowances)
	estimate := Estimate{
		Mean: best.Mean, CI95: p.rounded(best.CI95(allowance)), Method: VarianceReduced,
		Played: Played{
			PlainMean: plain.Mean, PlainCI95: p.rounded(plain.CI95(allowances.Plain)),
			Terminated: float64(tally.Terminated) / plain.Count,
			MeanSteps:  float64(tally.Steps) / plain.Count,
			Impossible: tally.Impossible,
		},
	}
	if p.model.Horizon == 0 {
		estimate.CutOff = float64(tally.Plain.Count-tally.Terminated) / plain.Count
	}
	if p.isOpenEnded(a, estimate.Played) {
		estimate.CI95 = p.withRemainder(a, estimate, plain.Count)
	}
	switch {
	case a.exact:
		estimate.Mean, estimate.CI95, estimate.Method = min(a.exactValue(), p.upperBound(a)), p.rounded(*a.bounds), Exact
	case a.bounds != nil && a.bounds.Width() < estimate.CI95.Width():
		estimate.Mean, estimate.CI95, estimate.Method = min(a.bounds.Clamp(best.Mean), p.upperBound(a)), p.rounded(*a.bounds), Bounded
	case best == plain:
		estimate.Method = Plain
	}
	estimate.CI95[0] = min(estimate.CI95[0], estimate.Mean) // the upper bound can pass it by rounding
	return estimate
}

// upperBound is the most that planning has proved an agent can earn.
func (p *Prepared) upperBound(a *preparedAgent) float64 {
	switch {
	case p.solution == nil:
		return math.Inf(1)
	case a.mayKnowMore(p.model):
		return p.fullyObserved.Upper
	}
	return p.baseline().Upper
}

// best is the sample with control variates, if there is one. Choosing the narrower would bias
// the mean: where rewards are rare, the plain sample is narrow when it has been unlucky.
func (s *Samples) best(allowances rare.Allowances) (stats.Moments, stats.Allowance) {
	if s.Reduced.Count == 0 {
		return s.Plain.Moments(), allowances.Plain
	}
	return s.Reduced.Moments(), allowances.Reduced
}

// rounded widens an interval by what rounding may have done to it. An end at zero is a
// limit of the rewards, not a sum.
func (p *Prepared) rounded(i stats.Interval) stats.Interval {
	const rounding = 1e-12 // of the size: the error of a sum of thousands of terms
	size := max(math.Abs(i[0]), math.Abs(i[1]))
	if !i.IsFinite() {
		size = min(math.Abs(i[0]), math.Abs(i[1]))
	}
	slack := rounding * max(size, p.model.FinestReward())
	for side, sign := range []float64{-1, 1} {
		if i[side] != 0 && !math.IsInf(i[side], 0) {
			i[side] += sign * slack
		}
	}
	return i
}

// regret is negative only for an agent that may know more than its observations, or
// when an interval has missed.
func (p *Prepared) regret(a *preparedAgent, value stats.Interval) *envs.Bounds {
	regret := stats.Between(p.baseline()).Minus(value)
	if !a.mayKnowMore(p.model) && regret[1] > 0 {
		regret[0] = max(regret[0], 0)
	}
	return &envs.Bounds{Lower: regret[0], Upper: regret[1]}
}

// pair compares two agents. Its difference is always that of their rows.
func (p *Prepared) pair(a, b AgentResult, differences *Samples, allowances rare.Allowances, openEnded bool) Pair {
	plain := differences.Plain.Moments()
	pair := Pair{A: a.Agent, B: b.Agent, Difference: a.Mean - b.Mean, PlainDifference: plain.Mean, PlainCI95: p.rounded(plain.CI95(allowances.Plain))}
	certain := func(r AgentResult) bool { return r.Method == Exact || r.Method == Bounded }
	switch {
	case certain(a) || certain(b) || openEnded:
		pair.CI95 = a.CI95.Minus(b.CI95)
		if a.Method == Exact && b.Method == Exact && pair.CI95.Holds(0) {
			pair.Difference = 0
		}
	default:
		best, allowance := differences.best(allowances)
		pair.CI95 = p.rounded(best.CI95(allowance))
	}
	return pair
}
