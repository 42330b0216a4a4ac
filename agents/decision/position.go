package decision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// position is a point of an episode.
type position struct {
	belief  envs.Belief
	state   int // -1 if it is not known
	steps   int
	seed    uint64
	history *problem.History // nil if it is not known
	atStart bool             // the request gave no belief, state or history
}

func (r DecideRequest) position(ctx context.Context, m *envs.Model) (at position, err error) {
	at = position{belief: m.Start(), state: -1, steps: r.Steps, seed: r.Seed, history: r.History}
	at.atStart = r.Belief == nil && r.State == nil && r.History == nil
	if r.State != nil {
		if at.state, err = m.States.Resolve("state", *r.State); err != nil {
			return at, err
		}
		at.belief = envs.Certain(at.state)
	}
	if r.Belief != nil {
		if at.belief, err = envs.NewBelief(m.States, r.Belief); err != nil {
			return at, err
		}
	}
	if r.History != nil {
		at.steps = len(r.History.Steps)
		if at.belief, err = r.History.Belief(ctx, m); err != nil {
			return at, err
		}
	}
	switch {
	case r.History != nil && (r.Belief != nil || r.Steps != 0):
		return at, envs.Invalidf("give a history, or a belief and its steps, not both")
	case r.Steps < 0:
		return at, envs.Invalidf("steps must be 0 or more, found %d", r.Steps)
	case m.Horizon > 0 && at.steps >= m.Horizon:
		return at, envs.Invalidf("after %d steps nothing is left to decide: the horizon is %d", at.steps, m.Horizon)
	case at.state >= 0 && !slices.Contains(at.belief.States, int32(at.state)):
		return at, envs.Invalidf("the belief gives the true state %s the probability 0", r.State)
	case len(at.belief.States) == 1:
		at.state = int(at.belief.States[0])
	case m.IsMDP():
		return at, envs.Invalidf("an agent in an MDP knows where it is: give a state, or a belief that is sure of one")
	}
	return at, nil
}

// askAll finds the action and the notes of each agent but those that follow the optimum. Together they get one time-out.
func (at position) askAll(ctx context.Context, specs []agents.Spec, solutions *agents.Solutions) (decisions []Decision, err error) {
	if slices.ContainsFunc(specs, needsMDP) { // with unfinished values it would be another agent
		if _, err := solutions.FullyObserved(ctx); err != nil {
			return nil, err
		}
	}
	others := slices.DeleteFunc(slices.Clone(specs), func(spec agents.Spec) bool { return spec.SolvesAlone() })
	solutions.OwnTimeout = shareOf(solutions.Timeout(), limitedShare/float64(max(len(specs)-len(others), 1)))
	limited, cancel := context.WithTimeout(ctx, time.Duration(solutions.Timeout()))
	defer cancel()
	decisions = make([]Decision, len(specs))
	for i, spec := range specs {
		if spec.FollowsOptimum() {
			continue
		}
		if decisions[i], err = at.ask(limited, spec, solutions); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			err = envs.Errorf(envs.LimitExceeded, "it did not decide within %s: give it less to do, or raise the timeout", solutions.Timeout())
		}
		if err != nil {
			return nil, fmt.Errorf("agent %q: %w", spec, err)
		}
	}
	return decisions, nil
}

func needsMDP(spec agents.Spec) bool {
	kind, _ := agents.Lookup(spec) // it has been checked
	return kind.NeedsMDP
}

func (at position) ask(ctx context.Context, spec agents.Spec, solutions *agents.Solutions) (Decision, error) {
	ctx, leave := compute.Join(ctx, 1)
	defer leave()
	agent, err := agents.New(ctx, spec, solutions)
	if err != nil {
		return Decision{}, err
	}
	release, err := admission.Reserve(ctx, agent.ActorBytes)
	if err != nil {
		return Decision{}, err
	}
	defer release()
	views, err := at.views(solutions.Model, agent)
	decision, act := Decision{Notes: agent.Notes}, agent.NewActor()
	for i := 0; i < len(views) && err == nil; i++ {
		views[i].Random = new(envs.AgentRandom(at.seed, views[i].Steps))
		decision.Index, err = act(ctx, &views[i])
	}
	return decision, err
}

// views lists what an agent must be shown, in order, to act here.
func (at position) views(m *envs.Model, agent *agents.Agent) ([]policy.View, error) {
	here := policy.View{Belief: at.belief, Observation: at.state, Steps: at.steps}
	switch {
	case agent.Input == policy.TrueState && at.state < 0:
		return nil, envs.Invalidf("it acts on the true state: give the state")
	case agent.Input == policy.TrueState:
		here.Belief = envs.Certain(at.state)
		return []policy.View{here}, nil
	case agent.Assumption != nil && agent.Input == policy.Beliefs:
		var err error
		here.Assumed, err = at.assumedBelief(m, agent.Assumption)
		return []policy.View{here}, err
	case agent.Input == policy.Beliefs || agent.Input == policy.ActionMask || agent.Input == policy.LastObservation && m.IsMDP():
		return []policy.View{here}, nil
	case at.history == nil:
		return nil, envs.Invalidf("it acts on what it has observed, which a belief does not tell: give a history")
	case agent.Input == policy.LastObservation:
		return at.replay(m, at.steps)
	}
	return at.replay(m, 0)
}

// assumedBelief is what an agent with a model of its own believes here. Without a
// history, it is taken to hold the belief that the request gave.
func (at position) assumedBelief(m *envs.Model, assumption *policy.Assumption) (b envs.Belief, err error) {
	switch {
	case at.atStart && !m.IsMDP():
		return assumption.Model.Start(), nil
	case at.history == nil:
		return assumption.Translate(at.belief, m)
	}
	views, err := at.replay(m, 0)
	if err != nil {
		return b, err
	}
	updater := assumption.NewUpdater()
	updater.First(&b, views[0].Observation)
	for i, step := range at.history.Steps {
		action, err := m.Actions.Resolve("action", step.Action)
		if err != nil {
			return b, err
		}
		updater.Update(&b, action, views[i+1].Observation)
	}
	return b, nil
}

// replay lists the history's observations from some step on.
func (at position) replay(m *envs.Model, from int) (views []policy.View, err error) {
	for steps := from; steps <= at.steps && err == nil; steps++ {
		view := policy.View{Steps: steps}
		if steps == 0 {
			view.Observation, err = at.firstObservation(m)
		} else {
			view.Observation, err = m.ShownByStep().Resolve("observation", at.history.Steps[steps-1].Observation)
		}
		views = append(views, view)
	}
	return views, err
}

// firstObservation is what reset showed, which a history may leave out if only one thing can be.
func (at position) firstObservation(m *envs.Model) (int, error) {
	if first := at.history.FirstObservation; first != nil {
		return m.Shown().Resolve("first observation", *first)
	}
	if starts := m.Starts(); len(starts) == 1 {
		return starts[0].Observation, nil
	}
	return 0, envs.Invalidf("it acts on what reset showed: give the history's first_observation")
}
