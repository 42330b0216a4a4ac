package experiment

import (
	"maps"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Goal is how often and how soon an agent reached the goal, as Littman, Cassandra and Kaelbling
// report in "Learning policies for partially observable environments: scaling up" (1995).
type Goal struct {
	Reached     float64 `json:"reached" doc:"The share of episodes that reached the goal"`
	Failed      float64 `json:"failed" doc:"The share that terminated without reaching it. The rest were cut off"`
	MedianSteps *int    `json:"median_steps" doc:"The fewest steps within which half of all episodes reached it. Null if fewer than half did"`
	MaxSteps    int     `json:"max_steps" doc:"The step on which the agent's episodes were cut off"`
}

// paysForGoal reports whether a terminating step with some reward has reached the goal. It
// allows for rounding, since a reward may be a sum.
func (c Case) paysForGoal(reward float64) bool {
	const rounding = 1e-12
	return c.GoalReward != nil && reward >= *c.GoalReward-rounding*math.Abs(*c.GoalReward)
}

// CheckGoal refuses a goal that no episode of a model can reach.
func (c Case) CheckGoal(m *envs.Model) error {
	if c.GoalReward == nil {
		return nil
	}
	switch most := finalRewards(m).Upper; {
	case math.IsInf(most, -1):
		return envs.WithOptions(envs.Invalidf("no step ends an episode, so none can reach a goal: say where they end"), "end_at", "end_on_reset")
	case !c.paysForGoal(most):
		return envs.WithOptions(envs.Invalidf("no step that ends an episode pays %v: the most is %v", *c.GoalReward, most), "goal_reward")
	}
	return nil
}

// reachedGoal judges the episode that a simulator has just played. A recorded run has no simulator
// and does not tell its last reward, so it can be judged only if every ending is a goal.
func (p *Prepared) reachedGoal(outcome Outcome, played *simulator.Simulator) bool {
	if played == nil {
		return outcome.Terminated && p.everyEndingIsGoal
	}
	return outcome.Terminated && p.Case.paysForGoal(played.LastReward())
}

// goal is nil if the case has none, or if a recorded run may have ended without it.
func (p *Prepared) goal(a *preparedAgent, tally *AgentTally) *Goal {
	if p.Case.GoalReward == nil || a.isRecorded() && !p.everyEndingIsGoal {
		return nil
	}
	goal, episodes, reached := &Goal{MaxSteps: p.maxSteps(a)}, tally.Plain.Count, 0
	for _, steps := range slices.Sorted(maps.Keys(tally.GoalSteps)) {
		if reached += tally.GoalSteps[steps]; goal.MedianSteps == nil && 2*reached >= episodes {
			goal.MedianSteps = &steps
		}
	}
	goal.Reached, goal.Failed = float64(reached)/float64(episodes), float64(tally.Terminated-reached)/float64(episodes)
	return goal
}

// finalRewards holds what the last step of an episode can pay. It leaves out the steps from states
// in which no episode goes on, such as a grid's goal, which pay more than the step that arrives there.
func finalRewards(m *envs.Model) envs.Bounds {
	final := envs.Bounds{Lower: math.Inf(1), Upper: math.Inf(-1)}
	include := func(reward float64) { final = final.Hull(envs.Bounds{Lower: reward, Upper: reward}) }
	for _, state := range policy.ReachableBy(m, m.Offers) {
		for action := range m.Actions.Len() {
			for _, t := range m.Transitions(int(state), action) {
				switch {
				case !t.Terminated():
				case m.IsMDP():
					include(t.Reward)
				default:
					for _, reading := range m.Readings(t.Sensor()) {
						include(t.Reward + reading.Reward)
					}
				}
			}
		}
	}
	return final
}
