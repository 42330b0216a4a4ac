package report

import (
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// limitNotes says where a limit on work, time or memory has changed a figure.
func limitNotes(results []experiment.Result) (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, r := range results {
		where := ""
		if len(results) > 1 {
			where = " on " + r.Env
		}
		for _, agent := range r.Agents {
			for _, note := range agent.Notes {
				add(agent.Agent + where + ": " + note + ".")
			}
		}
		if r.PlannedEpisodes > 0 {
			add(fmt.Sprintf("Interrupted: the figures%s cover the first %d of %d episodes.", where, r.Episodes, r.PlannedEpisodes))
		}
		if r.Baseline.StopReason == policy.MemoryLimit {
			add("Planning" + where + " stopped at its memory limit.")
		}
	}
	return notes
}

func notes(family []experiment.Result) []string {
	notes := limitNotes(family)
	for _, name := range agentNames(family) {
		cutOff := 0.0
		for _, r := range family {
			if agent, found := findAgent(r, name); found && agent.Regret == nil {
				cutOff = max(cutOff, agent.CutOff)
			}
		}
		if cutOff > 0 {
			notes = append(notes, fmt.Sprintf("The regret of %s is unknown where its episodes were cut off before they ended (up to %s of them).",
				name, Percent(cutOff)))
		}
	}
	notes = append(notes, decisionNotes(family)...)
	for _, used := range family[0].Policies {
		if used.Beliefs == experiment.WorldBeliefs {
			notes = append(notes, used.Agent+" was given the world's beliefs, since its file does not hold the model that it was solved for.")
		}
	}
	if slices.ContainsFunc(family, func(r experiment.Result) bool { return !r.Repeatable }) {
		notes = append(notes, "The clock cut planning short, so another run may differ. To repeat one, save its policies and reuse them.")
	}
	return notes
}

// decisionNotes says how to read the costliest decisions under a wrong model or a horizon.
func decisionNotes(family []experiment.Result) (notes []string) {
	var assumes, hasHorizon bool
	p := resolutionFor(family...)
	for _, r := range family {
		if slices.ContainsFunc(r.Agents, func(a experiment.AgentResult) bool { return len(notable(a, p, 1)) > 0 }) {
			hasHorizon = hasHorizon || r.Horizon != nil
			assumes = assumes || r.Kind == envs.KindPOMDP && slices.ContainsFunc(r.Case.Agents, func(s agents.Spec) bool { return len(s.Assume) > 0 })
		}
	}
	if assumes {
		notes = append(notes, "A costliest decision is shown at the true belief, which an agent that assumes another model does not hold.")
	}
	if hasHorizon {
		notes = append(notes, `"by" is the loss with the steps left that are shown. The columns after it also count that decision at other times.`)
	}
	return notes
}
