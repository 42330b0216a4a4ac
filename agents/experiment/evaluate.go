package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/activity"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// EvaluateRequest asks what a policy earns.
type EvaluateRequest struct {
	problem.Problem
	Policy   json.RawMessage   `json:"policy" doc:"The policy as JSON, or a string with the contents of a policy file"`
	Simulate bool              `json:"simulate,omitempty" doc:"Play episodes even if the value can be computed without"`
	Episodes int               `json:"episodes,omitempty" minimum:"1" doc:"Episodes to simulate; by default 1000"`
	Width    float64           `json:"width,omitempty" exclusiveMinimum:"0" doc:"The width wanted of ci95, in place of a number of episodes"`
	Seed     uint64            `json:"seed,omitempty"`
	Timeout  planners.Duration `json:"timeout,omitzero" doc:"Time for computing the value, after which it is simulated; by default 10 s"`
}

// Evaluation is what a policy earns.
type Evaluation struct {
	Env        string         `json:"env"`
	PolicyKind string         `json:"policy_kind"`
	Beliefs    BeliefSource   `json:"beliefs,omitempty" enum:"own,world" doc:"Of a policy over beliefs: whether its own model updates them or, since its file has none, the world's"`
	Mean       float64        `json:"mean" doc:"The policy's value, or the best estimate of it"`
	CI95       stats.Interval `json:"ci95" doc:"Holds the value: for certain if the method is exact or bounded"`
	Method     Method         `json:"method" enum:"exact,bounded,variance_reduced,plain"`
	Episodes   int            `json:"episodes" doc:"0 if none were simulated"`
	Seed       uint64         `json:"seed"`
	*Played
}

// Evaluate finds the value of a policy, without solving the problem. A table or a
// controller needs no episodes; vectors are played as well, even where their value can be computed.
func (e Engine) Evaluate(ctx context.Context, request EvaluateRequest, watch Watch) (*Evaluation, error) {
	ctx, end := activity.Begin(ctx, "valuing the policy")
	defer end()
	p, err := e.begin(ctx, Case{
		Problem: request.Problem, Episodes: request.Episodes, Width: request.Width, Seed: request.Seed,
		Settings: planners.Settings{Timeout: request.Timeout},
	})
	if err != nil {
		return nil, err
	}
	if !p.model.HasDiscount() {
		return nil, p.model.CheckObjective()
	}
	followed, err := policyfile.Read(request.Policy, p.model)
	if err != nil {
		return nil, err
	}
	a := new(preparedAgent)
	if a.Agent, err = agents.Following(ctx, p.model, followed); err != nil {
		return nil, err
	}
	if !a.HasExactValue() { // which would settle whether its own total is finite
		if err := mdp.CheckTotal(ctx, p.model); err != nil {
			return nil, err
		}
	}
	p.agents = []*preparedAgent{a}
	if err := cmp.Or(a.boundValue(ctx, p.model, p.timeout()), a.unbounded); err != nil {
		return nil, err
	}
	evaluation := &Evaluation{Env: request.Env, PolicyKind: followed.Kind(), Beliefs: beliefSourceOf(a.Behaviour), Seed: request.Seed}
	if a.exact && a.HasExactValue() && !request.Simulate {
		evaluation.Mean, evaluation.CI95, evaluation.Method = a.exactValue(), p.rounded(*a.bounds), Exact
		return evaluation, nil
	}
	if !a.exact { // with no value function there is only this variate, which needs no fit
		a.weights[simulator.Reward] = 1
	}
	if err := p.checkEstimable(ctx, a); err != nil {
		return nil, err
	}
	if err := e.forEachAgent(ctx, p, p.probe); err != nil {
		return nil, err
	}
	if err := e.chooseEpisodes(ctx, p); err != nil {
		return nil, err
	}
	tally, err := e.Simulate(ctx, p, 0, p.Episodes, watch)
	if err != nil {
		return nil, err
	}
	estimate := p.estimate(a, &tally.Agents[0])
	if p.model.Discount == 1 && estimate.CutOff > 0 && !a.exact {
		return nil, errUnfinished(fmt.Sprintf("%.3g%% of the episodes", 100*estimate.CutOff), p.maxSteps(a))
	}
	evaluation.Mean, evaluation.CI95, evaluation.Method = estimate.Mean, estimate.CI95, estimate.Method
	evaluation.Episodes, evaluation.Played = p.Episodes, &estimate.Played
	return evaluation, nil
}

// checkEstimable refuses at once to estimate a total that may not exist.
func (p *Prepared) checkEstimable(ctx context.Context, a *preparedAgent) error {
	if err := p.findLoops(ctx, a); err != nil || a.exact || !a.looping.Seen {
		return err
	}
	return errUnfinished("an episode", p.model.MaxSteps())
}

func errUnfinished(which string, steps int) error {
	return envs.WithOptions(envs.Errorf(envs.Unsolvable,
		"%s had not ended after %d steps, so the policy's total cannot be estimated: set a horizon or a discount below 1", which, steps),
		"horizon", "discount")
}
