package agents

import (
	"cmp"
	"context"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// DefaultTimeout is the time for planning over beliefs, if the settings give none.
const DefaultTimeout = planners.Duration(10 * time.Second)

// Solutions holds the solutions that the agents of one model share, and finds each when
// it is first asked for. Only Model is required. It serves one goroutine.
type Solutions struct {
	Model    *envs.Model
	Solver   planners.Solver // planners.Solve by default
	Settings planners.Settings

	Optimal *policy.Solution                    // set to spare the solve
	MDP     *policy.Solution                    // the same, for a POMDP's underlying MDP
	Limited map[planners.Limit]*policy.Solution // the same, for each limit on memory
	Saved   policy.Policy                       // if set, the belief agent follows this

	// Problem and Load made the model. An agent that assumes another needs them.
	Problem    problem.Problem
	Load       problem.Loader
	Own        map[string]*Solutions // of the agents that plan alone
	OwnTimeout planners.Duration     // for each of those, and each limit on memory; by default the settings'
	Effort     planners.Duration     // if set, replaces every time-out by so much counted work

	// PlainSearch has pomcp draw every rollout, keep no subtree and take the first of tied actions. A stored
	// experiment's episodes are played again when they are asked for, and some were played like that.
	PlainSearch bool
}

// bestWith solves the problem for an agent whose memory is limited.
func (s *Solutions) bestWith(ctx context.Context, limit planners.Limit) (*policy.Solution, error) {
	if known := s.Limited[limit]; known != nil {
		return known, nil
	}
	settings := s.settingsFor(planners.BestAgent)
	settings.Limit, settings.Precision, settings.Timeout = limit, s.Settings.Precision, cmp.Or(s.OwnTimeout, settings.Timeout)
	solution, err := s.solve(ctx, settings)
	if s.Limited == nil {
		s.Limited = map[planners.Limit]*policy.Solution{}
	}
	if err == nil {
		s.Limited[limit] = solution
	}
	return solution, err
}

// Optimum solves the problem.
func (s *Solutions) Optimum(ctx context.Context) (_ *policy.Solution, err error) {
	if s.Optimal == nil {
		s.Optimal, err = s.solveExactly(ctx, s.Settings)
	}
	return s.Optimal, err
}

// FullyObserved solves the problem as if the state were seen. A POMDP's heuristics
// are defined by these values, so whatever the settings they are found finely enough
// to show ties, and get at least the default time.
func (s *Solutions) FullyObserved(ctx context.Context) (_ *policy.Solution, err error) {
	if s.Model.IsMDP() {
		return s.Optimum(ctx)
	}
	if s.MDP != nil {
		return s.MDP, nil
	}
	settings := s.MDPSettings()
	if s.MDP, err = s.solve(ctx, settings); err == nil && s.MDP.StopReason == policy.Timeout && settings.Timeout < DefaultTimeout {
		settings.Timeout = DefaultTimeout
		if longer, refused := s.solve(ctx, settings); refused == nil {
			s.MDP = longer
		}
	}
	return s.MDP, cmp.Or(err, ctx.Err())
}

// MDPSettings are those with which a POMDP's underlying MDP is solved.
func (s *Solutions) MDPSettings() planners.Settings {
	settings := s.settingsFor(planners.SeeingAgent)
	settings.Precision = tiePrecision(s.Model)
	return settings
}

// Timeout is the time that each solve gets.
func (s *Solutions) Timeout() planners.Duration { return cmp.Or(s.Settings.Timeout, DefaultTimeout) }

func (s *Solutions) settingsFor(subject planners.Subject) planners.Settings {
	return planners.Settings{Subject: subject, Timeout: s.Timeout(), Memory: s.Settings.Memory, Workers: s.Settings.Workers}
}

// solve fails if the context ends, since nobody asked for the policy reached by then.
func (s *Solutions) solve(ctx context.Context, settings planners.Settings) (*policy.Solution, error) {
	settings.Timeout = cmp.Or(settings.Timeout, DefaultTimeout)
	if s.Effort != 0 {
		// No cache then answers with a longer solve, and the clock decides nothing.
		settings.Timeout, settings.Effort, settings.CountsWork = s.Effort, time.Duration(s.Effort), true
	}
	solve := s.Solver
	if solve == nil {
		solve = planners.Solve
	}
	solution, err := solve(ctx, s.Model, settings)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return solution, nil
}

// solveExactly goes on past the default precision where that is too coarse for the
// value to be called exact, as it is for a small one.
func (s *Solutions) solveExactly(ctx context.Context, settings planners.Settings) (*policy.Solution, error) {
	solution, err := s.solve(ctx, settings)
	if err != nil || settings.Precision != 0 {
		return solution, err
	}
	for solution.Converged && solution.IsFinite() && !IsExact(s.Model, solution.Bounds) {
		settings.Precision = exactWidth(s.Model, solution.Bounds) / 2
		finer, err := s.solve(ctx, settings)
		if err != nil || finer.Gap() >= solution.Gap() {
			return solution, ctx.Err()
		}
		solution = finer
	}
	return solution, nil
}
