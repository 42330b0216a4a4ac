package experiment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/rare"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// preparedAgent is one agent of a case, with all that preparing has found out about it.
type preparedAgent struct {
	*agents.Agent // nil for a recorded run
	spec          agents.Spec
	label         string
	recording     Recording
	replayed      replayed

	bounds    *stats.Interval // certainly hold its value; nil if none were computed
	exact     bool            // they are so narrow that sampling has nothing to add
	cutShort  bool            // the clock decided them
	unbounded error           // why it has no finite value, if that is so

	looping         looping
	weights         simulator.Variates
	allowances      *rare.Allowances
	explanation     explain.Explanation
	episodeSeconds  float64
	decisionSeconds float64
}

func (a *preparedAgent) isRecorded() bool { return a.Agent == nil }

func (a *preparedAgent) reducesVariance() bool {
	return a.weights != simulator.Variates{} || len(a.replayed.Controls) > 0
}

// mayKnowMore reports whether the agent may see more than a POMDP's observations.
func (a *preparedAgent) mayKnowMore(m *envs.Model) bool {
	if a.isRecorded() {
		return !m.IsMDP() && !a.replayed.KnowsNoMore
	}
	return !m.IsMDP() && a.Input == policy.TrueState
}

// simulatorBytes estimates what one simulator of the agent holds, with its actor.
func (a *preparedAgent) simulatorBytes(m *envs.Model) int64 {
	const fixedBytes, stateBytes = 1 << 18, 48
	bytes := fixedBytes + stateBytes*int64(m.States.Len())
	if !a.isRecorded() {
		bytes += a.ActorBytes
	}
	return bytes
}

// wrap names the agent in an error.
func (a *preparedAgent) wrap(err error) error {
	if err == nil || a.label == "" {
		return err
	}
	return fmt.Errorf("agent %q: %w", a.label, err)
}

// boundValue bounds the agent's value without sampling, where that can be done.
func (a *preparedAgent) boundValue(ctx context.Context, m *envs.Model, timeout time.Duration) error {
	err := a.boundByPlanner(ctx, m, timeout)
	if err == nil && !a.exact && a.DeterministicMarkov && (a.Input == policy.Beliefs || m.IsMDP() && a.Rule == nil) {
		err = a.boundByChain(ctx, m, timeout)
	}
	switch code := envs.CodeOf(err); {
	case errors.Is(err, mdp.ErrAnalysisStopped):
		a.cutShort = true
	case code == envs.Unsolvable: // it may never end at discount 1, which a simulation will show
		a.unbounded = err
	case code == envs.LimitExceeded: // too large to compute, but not to simulate
	default:
		return err
	}
	return nil
}

func (a *preparedAgent) boundByChain(ctx context.Context, m *envs.Model, timeout time.Duration) error {
	limited, cancel := ctx, func() {}
	if m.HasIndefiniteHorizon() { // the solve is quick, or else a tiny chance of leaving a loop defeats it
		limited, cancel = context.WithTimeout(ctx, min(timeout, time.Second))
	}
	defer cancel()
	value, found, err := simulator.ChainValue(limited, m, a.Agent)
	if found {
		a.narrow(m, value, limited.Err() != nil)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		a.cutShort = true
		return ctx.Err()
	}
	return err
}

func (a *preparedAgent) boundByPlanner(ctx context.Context, m *envs.Model, timeout time.Duration) error {
	switch {
	case a.Solve != nil:
		solution, err := a.Solve(ctx)
		if err != nil {
			return err
		}
		a.narrow(m, solution.Bounds, cutShort(solution))
	case a.HasExactValue():
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		value, err := planners.EvaluateExactly(limited, m, a.Policy, policy.Options{Precision: agents.ExactPrecision(m)})
		if err != nil {
			return err
		}
		a.narrow(m, value, limited.Err() != nil)
	}
	return ctx.Err()
}

// narrow takes further bounds on the agent's value.
func (a *preparedAgent) narrow(m *envs.Model, value envs.Bounds, cutShort bool) {
	if a.bounds != nil && !agents.IsExact(m, value) {
		value.Lower, value.Upper, cutShort = a.bounds.Clamp(value.Lower), a.bounds.Clamp(value.Upper), cutShort || a.cutShort
	}
	a.bounds, a.exact, a.cutShort = new(stats.Between(value)), agents.IsExact(m, value), cutShort
}

// exactValue is the number that stands for exact bounds.
func (a *preparedAgent) exactValue() float64 {
	if a.bounds.Holds(0) {
		return 0
	}
	return a.bounds.Middle()
}

// allowancesIn corrects the agent's allowances by a tally of its episodes.
func (a *preparedAgent) allowancesIn(tally *AgentTally) rare.Allowances {
	all := *a.allowances
	all.Plain.Support = all.Plain.Support.Hull(stats.Interval{tally.Plain.Least, tally.Plain.Most})
	all.Reduced.Support = all.Plain.Support
	if a.isRecorded() { // it has no probes, and an empty interval would cancel the other's in a pair
		all.Plain.Extremes = stats.Point(tally.Plain.Moments().Mean)
		if all.Reduced.Extremes = all.Plain.Extremes; tally.Reduced.Count > 0 {
			all.Reduced.Extremes = stats.Point(tally.Reduced.Moments().Mean)
		}
	}
	return all
}
