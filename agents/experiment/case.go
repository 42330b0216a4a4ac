package experiment

import (
	"cmp"
	"math"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// The number of episodes that a case gets by default, and its limits.
const (
	DefaultEpisodes = 1000
	MaxEpisodes     = 1_000_000_000
	MaxAgents       = 64
)

// Case is one problem with the agents that are compared on it.
type Case struct {
	Label      string            `json:"label,omitempty" doc:"What tells the problem from the request's others"`
	Group      int               `json:"group" doc:"Which of the request's environments this is a variant of"`
	Problem    problem.Problem   `json:"problem"`
	Swept      map[string]any    `json:"swept,omitempty" doc:"The values of the swept parameters"`
	GoalReward *float64          `json:"goal_reward,omitempty" doc:"An episode reaches the goal if it terminates on a step that pays at least this"`
	Agents     []agents.Spec     `json:"agents,omitempty"`
	Episodes   int               `json:"episodes,omitempty"`
	Width      float64           `json:"width,omitempty" doc:"The width wanted of each agent's ci95, in place of a number of episodes"`
	Seed       uint64            `json:"seed"`
	Settings   planners.Settings `json:"settings,omitzero"`
	Policy     agents.PolicyText `json:"policy,omitempty" doc:"A saved policy that the belief agent follows in place of the solved one"`

	Recordings map[string]PackedRecording `json:"recordings,omitempty" doc:"What stands for the runs of these names. Results leave it out"`
}

// Name is the label, or else the name of the environment.
func (c Case) Name() string { return cmp.Or(c.Label, c.Problem.Env) }

// Check refuses a case that no model could make sense of.
func (c Case) Check() error {
	switch {
	case c.Episodes < 0:
		return envs.Invalidf("the number of episodes must be at least 1, found %d", c.Episodes)
	case c.Episodes > MaxEpisodes:
		return envs.WithOptions(envs.Errorf(envs.LimitExceeded, "%d episodes exceed the limit of %d", c.Episodes, MaxEpisodes), "episodes")
	case !(c.Width >= 0) || math.IsInf(c.Width, 0):
		return envs.Invalidf("the width must be a positive number, found %v", c.Width)
	case c.Width > 0 && c.Episodes > 0:
		return envs.Invalidf("give a number of episodes or a width, not both")
	case len(c.Agents) > MaxAgents:
		return envs.WithOptions(envs.Errorf(envs.LimitExceeded, "%d agents exceed the limit of %d", len(c.Agents), MaxAgents), "agents")
	}
	return agents.CheckAll(c.Agents)
}
