package agents

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// PlansAlone reports whether the agent has a model or a planning time of its own.
func (s Spec) PlansAlone() bool { return len(s.Assume) > 0 || s.Timeout != 0 }

// FollowsOptimum reports whether the agent follows the solution of the world's own problem.
func (s Spec) FollowsOptimum() bool {
	return s.Kind() == KindBelief && !s.PlansAlone() && s.Policy == ""
}

// Assumption loads the model that the agent assumes, and matches it with the world.
func (s Spec) Assumption(ctx context.Context, load problem.Loader, p problem.Problem, world *envs.Model) (*policy.Assumption, error) {
	assumed, err := s.loadAssumed(ctx, load, p)
	if err != nil {
		return nil, err
	}
	return s.match(world, assumed)
}

func (s Spec) loadAssumed(ctx context.Context, load problem.Loader, world problem.Problem) (m *envs.Model, err error) {
	p, err := s.Assume.Problem(world)
	if err == nil {
		m, err = load(ctx, p)
	}
	if err == nil {
		err = m.CheckObjective()
	}
	if err != nil {
		return nil, fmt.Errorf("its assumed model: %w", err)
	}
	return m, nil
}

func (s Spec) match(world, assumed *envs.Model) (*policy.Assumption, error) {
	return policy.Assume(world, assumed, s.Kind() == oracleKind.Name)
}

// For gives the solutions on which an agent is built. Agents that assume the same, and
// have the same time, share them.
func (s *Solutions) For(ctx context.Context, spec Spec) (_ *Solutions, err error) {
	if !spec.PlansAlone() {
		return s, nil
	}
	key := Spec{Assume: spec.Assume, Timeout: spec.Timeout}.String()
	if known := s.Own[key]; known != nil {
		return known, nil
	}
	own := &Solutions{Model: s.Model, Problem: s.Problem, Solver: s.Solver, Settings: s.Settings, Effort: spec.Timeout}
	own.Settings.Timeout = cmp.Or(s.OwnTimeout, s.Settings.Timeout)
	if len(spec.Assume) > 0 {
		if own.Model, err = spec.loadAssumed(ctx, s.Load, s.Problem); err != nil {
			return nil, err
		}
		own.Problem.Env = cmp.Or(spec.Assume.Env(), s.Problem.Env)
		own.Settings.NeedsVectors = true // a controller could not start again after an impossible observation
		if own.Settings.Planner == planners.ReachableBeliefs || own.Model.Kind() != s.Model.Kind() {
			own.Settings.Planner, own.Settings.PlannerParams = planners.Auto, nil
		}
	}
	if s.Own == nil {
		s.Own = map[string]*Solutions{}
	}
	s.Own[key] = own
	return own, nil
}

// CheckTimeouts holds the agents' own planning times to a limit.
func CheckTimeouts(specs []Spec, check func(planners.Duration) error) error {
	for _, spec := range specs {
		if err := check(spec.Timeout); err != nil {
			return fmt.Errorf("agent %q: %w", spec, err)
		}
	}
	return nil
}

// newAlone makes an agent from its own solutions, and then fits it to the world.
func newAlone(ctx context.Context, kind Kind, spec Spec, world *Solutions) (*Agent, error) {
	own, err := world.For(ctx, spec)
	if err != nil {
		return nil, err
	}
	assumption, err := spec.match(world.Model, own.Model)
	if err != nil {
		return nil, err
	}
	isRight := assumption.IsWorld(world.Model)
	if isRight && spec.Timeout == 0 {
		return kind.New(ctx, spec, world)
	}
	agent, err := kind.New(ctx, spec, own)
	if err != nil {
		return nil, err
	}
	agent.Solve = nil // its bounds are not the world's
	if kind.Name == KindBelief && spec.Policy == "" {
		agent.Found = own.Optimal
	}
	switch {
	case isRight:
	case agent.Assumption != nil || agent.Input == policy.Observations && agent.Memory == nil:
		return nil, envs.Invalidf("its policy must have been solved for the model that it assumes, and cannot be a timed controller")
	case agent.Policy != nil:
		agent.Policy = policy.Transferred{Policy: agent.Policy, Assumption: assumption}
		agent.Behaviour = agent.Policy.In(world.Model)
	default:
		agent.Behaviour = assumption.Transfer(agent.Behaviour, world.Model)
	}
	return agent, nil
}

// OwnPolicy is the agent's policy as a file holds it, with the model that it is for.
func (a *Agent) OwnPolicy(world *envs.Model) (policy.Policy, *envs.Model) {
	if transferred, ok := a.Policy.(policy.Transferred); ok {
		return transferred.Policy, transferred.Assumption.Model
	}
	return a.Policy, world
}

// PolicyKey names the saved policy of an agent that solves a model for itself. It is
// empty for any other agent.
func (s Spec) PolicyKey(solved *envs.Model) string {
	if !s.SolvesAlone() {
		return ""
	}
	text := Spec{Name: s.Name, Options: s.Options, Timeout: s.Timeout}.String()
	return solved.Hash() + "-" + strings.ReplaceAll(text, ":", "-")
}

// SolvesAlone reports whether the agent follows a policy that no other solve gives.
func (s Spec) SolvesAlone() bool {
	return s.Kind() == KindBest || s.Kind() == KindBelief && s.PlansAlone()
}
