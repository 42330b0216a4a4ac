package decision

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// DecideRequest asks what to do at a belief.
type DecideRequest struct {
	problem.Problem
	planners.Settings
	Belief  []float64        `json:"belief,omitempty" doc:"One probability per state; by default the start distribution"`
	History *problem.History `json:"history,omitempty" doc:"The episode so far, in place of belief and steps"`
	State   *envs.Ref        `json:"state,omitempty" doc:"The true state, which only the oracle sees. Without a belief, the belief is sure of it"`
	Steps   int              `json:"steps,omitempty" minimum:"0" doc:"Steps taken so far, which matter under a horizon"`
	Agents  []agents.Spec    `json:"agents,omitempty" maxItems:"64" doc:"By default those that are compared on a POMDP"`
	Seed    uint64           `json:"seed,omitempty" doc:"For agents that draw at random"`
	Quick   bool             `json:"quick,omitempty" doc:"Make no further solves from this belief. The intervals still hold, but may be wider"`
}

// DecideResponse says what each action is worth, and which one each agent takes.
type DecideResponse struct {
	Value     float64       `json:"value" nullable:"true" doc:"The highest of the actions' values"`
	Lower     float64       `json:"lower" nullable:"true" doc:"The optimum at this belief is at least this; null if no bound is known"`
	Upper     float64       `json:"upper" nullable:"true" doc:"And at most this; null if no bound is known"`
	Remaining int           `json:"remaining,omitempty" doc:"Steps left of the horizon"`
	Converged bool          `json:"converged" doc:"Whether every action's upper - lower is within the precision"`
	Actions   []ActionValue `json:"actions"`
	Agents    []Decision    `json:"agents"`
}

// ActionValue is what an action is worth to an agent that acts optimally after it.
type ActionValue struct {
	Action string   `json:"action"`
	Index  int      `json:"index"`
	Value  *float64 `json:"value" doc:"What the best plan found after it earns; null if the action is not on offer, or has no finite value"`
	Lower  *float64 `json:"lower" doc:"Its optimal value is at least this; null where value is"`
	Upper  *float64 `json:"upper" doc:"And at most this"`
	Best   bool     `json:"best" doc:"The intervals prove that no action is worth more, to within 2e-6"`
}

// Decision is what one agent does.
type Decision struct {
	Agent     string   `json:"agent"`
	Action    string   `json:"action"`
	Index     int      `json:"index"`
	Loss      *float64 `json:"loss" doc:"How much more the intervals prove another action to be worth; null if that is not finite"`
	LossUpper *float64 `json:"loss_upper" doc:"The most that the loss can be"`
	Notes     []string `json:"notes,omitempty" doc:"Where a cap on work or memory has changed how the agent acts"`
}

// Decide bounds each action's value at a belief, and gives each agent's action. With a
// caching solver, the calls along an episode share one solve of the problem.
func Decide(ctx context.Context, load problem.Loader, solver planners.Solver, request DecideRequest) (*DecideResponse, error) {
	if len(request.Agents) == 0 {
		request.Agents = agents.Defaults(envs.KindPOMDP)
	}
	if err := cmp.Or(agents.CheckAll(request.Agents), request.Check()); err != nil {
		return nil, err
	}
	m, err := load(ctx, request.Problem)
	if err != nil {
		return nil, err
	}
	at, err := request.position(ctx, m)
	if err = cmp.Or(err, request.CheckFor(m)); err != nil {
		return nil, err
	}
	solutions := &agents.Solutions{Model: m, Problem: request.Problem, Load: load, Solver: solver, Settings: request.Settings}
	solutions.Settings.Precision = cmp.Or(request.Precision, FinePrecision(m))
	p := planner{solutions, time.Now().Add(time.Duration(shareOf(solutions.Timeout(), planningShare)))}

	// The other agents go first: a fault in one is found before any time goes into planning.
	decisions, err := at.askAll(ctx, request.Agents, solutions)
	if err != nil {
		return nil, err
	}
	if startsAnew(m) {
		if p, err = p.startingAt(at.belief); err != nil {
			return nil, err
		}
		at.belief = p.Model.Start()
	}
	remaining := m.Remaining(at.steps)
	q, err := p.boundQ(ctx, at.belief, remaining, request.Quick)
	if err != nil {
		return nil, err
	}
	tie := min(solutions.Settings.Precision, FinePrecision(m))
	response := newDecideResponse(m, q, solutions.Settings.Precision, tie)
	response.Remaining, response.Agents = remaining, decisions
	for i, spec := range request.Agents {
		d := &decisions[i]
		if spec.FollowsOptimum() {
			d.Index = p.beliefAction(ctx, q, at, tie)
		}
		loss := q.Loss(d.Index)
		d.Agent, d.Action, d.Loss, d.LossUpper = spec.String(), m.Actions.Name(d.Index), finite(loss.Lower), finite(loss.Upper)
	}
	return response, nil
}

func newDecideResponse(m *envs.Model, q QBounds, precision, tie float64) *DecideResponse {
	best := q.Optimum()
	response := &DecideResponse{Value: best.Value, Lower: best.Lower, Upper: best.Upper, Converged: true}
	for action, v := range q {
		response.Converged = response.Converged && v.IsWithin(precision)
		response.Actions = append(response.Actions, ActionValue{
			Action: m.Actions.Name(action), Index: action,
			Value: finite(v.Value), Lower: finite(v.Lower), Upper: finite(v.Upper),
			Best: q.IsBest(action, tie),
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
