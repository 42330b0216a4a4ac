package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// MaxCases is the most problems that a [Request] may expand to.
const MaxCases = 2000

// Request is an experiment: environments × their sweeps × agents × episodes.
type Request struct {
	Name     string        `json:"name,omitempty" maxLength:"200" doc:"What lists call the experiment; by default its problems"`
	Envs     []Env         `json:"envs" minItems:"1" doc:"The problems, each a name or an object"`
	Agents   []agents.Spec `json:"agents,omitempty" doc:"Each a name or an object; by default a set that suits each problem"`
	Episodes int           `json:"episodes,omitempty" minimum:"1" doc:"Episodes that each agent plays on each problem"`
	Width    float64       `json:"width,omitempty" exclusiveMinimum:"0" doc:"In place of episodes: the width that each 95% interval should have"`
	Seed     uint64        `json:"seed,omitempty" doc:"Decides every episode; 0 by default"`
	planners.Settings
	Policies map[string]agents.PolicyText `json:"policies,omitempty" doc:"Saved policies for the agents belief and best, by the keys in a result's policies, which repeat an earlier result"`

	Recordings map[string][]experiment.PackedRecording `json:"recordings,omitempty" doc:"By name, what stands for the agents run:NAME in place of a server's runs: one for each problem, in the order of the results"`
}

// Env is a problem, or with a sweep a family of problems. In JSON it is an object
// or the bare name of an environment.
type Env struct {
	problem.Problem
	Label      string           `json:"label,omitempty" maxLength:"200" doc:"What tables and plots call the environment; by default its name and its options"`
	GoalReward *float64         `json:"goal_reward,omitempty" doc:"Report the share of episodes that reached the goal, and the median steps. An episode reaches it if it terminates on a step that pays at least this"`
	Sweep      map[string]Sweep `json:"sweep,omitempty" doc:"Values to try for parameters, discount, horizon or the agents' options; every combination is run"`
}

// EnvObject is an [Env] that JSON holds only as an object.
type EnvObject Env

// Cases checks all that can be checked without a model, and lists the problems
// in the order of the results. Only those from [Request.Check] are fit to run.
func (r Request) Cases() ([]experiment.Case, error) { return r.cases(nil) }

// cases takes, by entry of Envs, the models that sweeps need.
func (r Request) cases(models map[int]*envs.Model) ([]experiment.Case, error) {
	if len(r.Envs) == 0 {
		return nil, envs.Invalidf("envs is missing or empty: name at least one environment")
	}
	if len(r.Envs) > MaxCases {
		return nil, strictjson.At("envs", tooManyCases())
	}
	if err := r.checkShared(); err != nil {
		return nil, err
	}
	r.Timeout = cmp.Or(r.Timeout, agents.DefaultTimeout)
	var cases []experiment.Case
	for i, family := range r.EnvLabels() {
		points, err := r.Envs[i].points(MaxCases-len(cases), r.Agents, models[i])
		if err != nil {
			return nil, strictjson.At("envs", strictjson.At(i, err))
		}
		for _, point := range points {
			if err := (experiment.Case{Agents: point.agents}).Check(); err != nil && len(point.swept) == 0 { // or a sweep may complete them
				return nil, strictjson.At("agents", err)
			}
			cases = append(cases, experiment.Case{
				Label: family + describeSettings(point.swept), Group: i, Problem: point.problem, Swept: point.swept, GoalReward: r.Envs[i].GoalReward,
				Agents: point.agents, Episodes: r.Episodes, Width: r.Width, Seed: r.Seed, Settings: r.Settings,
			})
		}
	}
	return cases, r.shareRecordings(cases)
}

// shareRecordings gives each case its own.
func (r Request) shareRecordings(cases []experiment.Case) error {
	for name, recordings := range r.Recordings {
		if len(recordings) != len(cases) {
			return strictjson.At("recordings", envs.Invalidf("%q has %d recordings for %d problems", name, len(recordings), len(cases)))
		}
		for i, recording := range recordings {
			if cases[i].Recordings == nil {
				cases[i].Recordings = map[string]experiment.PackedRecording{}
			}
			cases[i].Recordings[name] = recording
		}
	}
	return nil
}

// Check is Cases, and also loads every model and tries every policy on it, so that
// a mistake in the last line is found before any work on the first.
func (r Request) Check(ctx context.Context, load problem.Loader) ([]experiment.Case, error) {
	_, err := r.Cases() // which refuses what it can before any model is loaded
	if err != nil {
		return nil, err
	}
	models := map[int]*envs.Model{}
	for i, e := range r.Envs {
		if models[i], err = e.sweptModel(ctx, load); err != nil {
			return nil, strictjson.At("envs", strictjson.At(i, err))
		}
	}
	cases, err := r.cases(models)
	if err != nil {
		return nil, err
	}
	for i := range cases {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := r.checkCase(ctx, load, &cases[i]); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func (r Request) checkCase(ctx context.Context, load problem.Loader, c *experiment.Case) error {
	m, err := load(ctx, c.Problem)
	if err == nil {
		err = cmp.Or(r.CheckFor(m), c.CheckGoal(m), mdp.CheckTotal(ctx, m))
	}
	if err != nil {
		return strictjson.At("envs", strictjson.At(c.Group, err))
	}
	if err := c.Check(); err != nil {
		return strictjson.At("agents", err)
	}
	c.Agents = slices.Clone(c.Agents)
	for i := range c.Agents {
		if err := r.checkAgent(ctx, load, c, &c.Agents[i], m); err != nil {
			return strictjson.At("agents", strictjson.At(i, err))
		}
	}
	if len(r.Policies) == 0 {
		return nil
	}
	c.Policy = r.Policies[m.Hash()]
	if c.Policy == "" {
		return envs.Invalidf("none of the saved policies is for %q, whose model has the hash %s", c.Label, m.Hash())
	}
	if _, err := policyfile.Read([]byte(c.Policy), m); err != nil {
		return fmt.Errorf("the saved policy for %q: %w", c.Label, err)
	}
	return nil
}

// checkAgent tries an agent's assumed model and its policy, and gives it the policy that was saved for it.
func (r Request) checkAgent(ctx context.Context, load problem.Loader, c *experiment.Case, agent *agents.Spec, m *envs.Model) error {
	if len(agent.Assume) > 0 {
		assumption, err := agent.Assumption(ctx, load, c.Problem, m)
		if err == nil {
			m, err = assumption.Model, mdp.CheckTotal(ctx, assumption.Model)
		}
		if err != nil {
			return fmt.Errorf("agent %q on %q: %w", agent, c.Label, err)
		}
	}
	if agent.SolvesAlone() {
		agent.Policy = cmp.Or(agent.Policy, r.Policies[agent.PolicyKey(m)])
	}
	if agent.Policy != "" {
		if _, err := policyfile.Read([]byte(agent.Policy), m); err != nil {
			return fmt.Errorf("%q does not fit %q: %w", agent, c.Label, err)
		}
	} else if agent.Kind() == agents.KindPolicy {
		return envs.Invalidf(`%q names a file, which a server does not open: send its contents in the agent's "policy" field`, agent.Name)
	}
	return nil
}

// checkShared checks what all cases share, a field at a time so as to name its place.
func (r Request) checkShared() error {
	return cmp.Or(
		strictjson.At("episodes", experiment.Case{Episodes: r.Episodes}.Check()),
		strictjson.At("width", experiment.Case{Episodes: r.Episodes, Width: r.Width}.Check()),
		strictjson.At("planner", planners.Settings{Planner: r.Planner}.Check()),
		strictjson.At("precision", planners.Settings{Precision: r.Precision}.Check()),
		strictjson.At("timeout", planners.Settings{Timeout: r.Timeout}.Check()),
		r.Settings.Check(),
	)
}
