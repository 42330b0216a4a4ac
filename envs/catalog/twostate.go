package catalog

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

func twoState() Env {
	return Env{
		Name:    "two-state",
		Summary: "The smallest POMDP: unreliable actions and a weak sensor",
		Description: "A step pays 1 if it begins in state 1, and otherwise nothing. The agent tries to stay or to switch, " +
			"and a weak sensor then names the new state. Since every action may fail, no run of evidence makes the belief certain.",
		Params: []envs.Param{
			probability("reliability", 0.9, "chance that an action does what it says"),
			probability("accuracy", 0.6, "chance that the sensor names the new state"),
		},
		build: buildTwoState,
	}
}

func buildTwoState(args arguments, limits envs.Limits) (*envs.Model, error) {
	b := envs.NewBuilder(envs.Spec{
		Instructions: fmt.Sprintf("You are in state 0 or state 1, at first with equal chances. A step pays 1 if it begins in state 1, and "+
			"otherwise 0. You try to stay or to switch, which works with probability %.6g, and otherwise the opposite happens. You then "+
			"observe 0 or 1, which is the new state with probability %.6g.", args.number("reliability"), args.number("accuracy")),
		States:       envs.Numbered(2),
		Actions:      envs.Named("stay", "switch"),
		Observations: envs.Numbered(2),
		Discount:     0.95,
		Render:       pictures("[0] 1 ", " 0 [1]"),
	}, limits)
	reliability := args.number("reliability")
	for state := range 2 {
		for action, intended := range []int{state, 1 - state} {
			for next := range 2 {
				prob := 1 - reliability
				if next == intended {
					prob = reliability
				}
				b.Add(state, action, envs.Outcome{
					Next: next, Prob: prob, Reward: float64(state), Sensor: noisyBit(b, next, args.number("accuracy")),
				})
			}
		}
	}
	return b.Build()
}
