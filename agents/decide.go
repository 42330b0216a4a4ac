package agents

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// DecideRequest asks what to do at a belief.
type DecideRequest struct {
	problem.Problem
	planners.Settings
	Belief  []float64        `json:"belief,omitempty" doc:"One probability per state; by default the start distribution"`
	History *problem.History `json:"history,omitempty" doc:"The episode so far, in place of belief and steps"`
	State   *envs.Ref        `json:"state,omitempty" doc:"The true state, which only the oracle sees. Without a belief, the belief is sure of it"`
	Steps   int              `json:"steps,omitempty" minimum:"0" doc:"Steps taken so far, which matter under a horizon"`
	Agents  []Spec           `json:"agents,omitempty" maxItems:"64" doc:"By default belief, qmdp and mls"`
	Seed    uint64           `json:"seed,omitempty" doc:"For agents that draw at random"`
}

// DecideResponse says what each action is worth, and which one each agent takes.
type DecideResponse struct {
	Value     float64       `json:"value" doc:"Of the best action"`
	Remaining int           `json:"remaining,omitempty" doc:"Steps left of the horizon"`
	Converged bool          `json:"converged" doc:"Whether the planning behind the values converged"`
	Actions   []ActionValue `json:"actions"`
	Agents    []Decision    `json:"agents"`
}

// ActionValue is what an action is worth if the solved policy takes over after it.
type ActionValue struct {
	Action string   `json:"action"`
	Index  int      `json:"index"`
	Value  *float64 `json:"value" doc:"By one-step lookahead on the solved value; null if the action is not on offer, or has no finite value"`
	Best   bool     `json:"best" doc:"No action is worth more"`
}

// Decision is what one agent does.
type Decision struct {
	Agent  string   `json:"agent"`
	Action string   `json:"action"`
	Index  int      `json:"index"`
	Loss   *float64 `json:"loss" doc:"How much more the best action is worth; null if that is not finite"`
}

// Decide gives each action's value at a belief, and each agent's action. With a
// caching solver, the calls along an episode share one solve of the problem.
func Decide(ctx context.Context, load problem.Loader, solver planners.Solver, request DecideRequest) (*DecideResponse, error) {
	if len(request.Agents) == 0 {
		request.Agents = []Spec{{Name: KindBelief}, {Name: "qmdp"}, {Name: "mls"}}
	}
	if err := cmp.Or(CheckAll(request.Agents), request.Check()); err != nil {
		return nil, err
	}
	m, err := load(ctx, request.Problem)
	if err != nil {
		return nil, err
	}
	at, err := request.position(ctx, m)
	if err != nil {
		return nil, err
	}
	plans := &Plans{Model: m, Solver: solver, Settings: request.Settings}
	values, err := plans.valuesAt(ctx, at.belief, m.Remaining(at.steps))
	if err != nil {
		return nil, err
	}
	response := newDecideResponse(m, values)
	response.Remaining, response.Converged = m.Remaining(at.steps), plans.Optimal.Converged
	for _, spec := range request.Agents {
		action, err := at.ask(ctx, spec, plans)
		if err != nil {
			return nil, fmt.Errorf("agent %q: %w", spec, err)
		}
		response.Agents = append(response.Agents, Decision{
			Agent: spec.String(), Action: m.Actions.Name(action), Index: action, Loss: finite(response.Value - values[action]),
		})
	}
	return response, nil
}

// position is a point of an episode, without the history that led to it.
type position struct {
	belief envs.Belief
	state  int // -1 if it is not known
	steps  int
	seed   uint64
}

func (r DecideRequest) position(ctx context.Context, m *envs.Model) (at position, err error) {
	at = position{belief: m.Start(), state: -1, steps: r.Steps, seed: r.Seed}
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

func (at position) ask(ctx context.Context, spec Spec, plans *Plans) (int, error) {
	agent, err := New(ctx, spec, plans)
	if err != nil {
		return 0, err
	}
	random := envs.AgentRandom(at.seed, at.steps)
	view := View{Belief: at.belief, Observation: at.state, Steps: at.steps, Random: &random}
	_, remembers := agent.Policy.(*policy.Controller)
	switch {
	case remembers || agent.Input == Observations && agent.Policy != nil && !plans.Model.IsMDP():
		return 0, envs.Invalidf("it acts on what it has observed, which a belief does not tell")
	case agent.Input == TrueState && at.state < 0:
		return 0, envs.Invalidf("it acts on the true state: give the state")
	case agent.Input == TrueState:
		view.Belief = envs.Certain(at.state)
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(plans.Timeout()))
	defer cancel()
	action, err := agent.NewActor()(limited, &view)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return 0, envs.Errorf(envs.LimitExceeded, "it did not decide within %s: give it fewer simulations, or raise the timeout",
			plans.Timeout())
	}
	return action, err
}

func newDecideResponse(m *envs.Model, values []float64) *DecideResponse {
	response := &DecideResponse{Value: slices.Max(values)}
	for action, value := range values {
		response.Actions = append(response.Actions, ActionValue{
			Action: m.Actions.Name(action), Index: action, Value: finite(value), Best: value >= response.Value-TieTolerance(m),
		})
	}
	return response
}

func finite(x float64) *float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return &x
}
