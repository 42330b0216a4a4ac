package catalog

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

func lookBeforeYouLeap() Env {
	return Env{
		Name:    "look-before-you-leap",
		Summary: "Why acting on the most likely state fails",
		Description: "One of two ledges is safe. A leap ends the episode with +10 on the safe ledge and -100 on the other; " +
			"a look shows which is which. An agent that acts on the most likely state thinks it knows, and never looks.",
		Params: []envs.Param{
			probability("prior", 0.55, "chance that the left ledge is the safe one"),
			amount("price", 0, "cost of a look"),
			probability("accuracy", 1, "chance that a look shows the safe ledge"),
		},
		build: buildLookBeforeYouLeap,
	}
}

func buildLookBeforeYouLeap(args arguments, limits envs.Limits) (*envs.Model, error) {
	const look, leapLeft, nothing = 0, 1, 2
	const landing, fall = 10, -100
	b := envs.NewBuilder(envs.Spec{
		Instructions: fmt.Sprintf("One of two ledges is safe: the left with probability %.6g, and otherwise the right. A leap ends the "+
			"episode, and pays %d on the safe ledge and %d on the other. A look costs %g and shows see-left or see-right, "+
			"which names the safe ledge with probability %.6g.", args.number("prior"), landing, fall, args.number("price"), args.number("accuracy")),
		States:       envs.Named("left-safe", "right-safe"),
		Actions:      envs.Named("look", "leap-left", "leap-right"),
		Observations: envs.Named("see-left", "see-right", "nothing"),
		Discount:     0.95,
		Render:       pictures("===  @  . .", ". .  @  ==="),
	}, limits)
	for safe := range 2 {
		b.Add(safe, look, envs.Outcome{
			Next: safe, Prob: 1, Sensor: noisyBit(b, safe, args.number("accuracy")),
			Reward: 0 - args.number("price"), // a free look pays 0, not -0
		})
		for ledge := range 2 {
			leap := envs.Outcome{Next: safe, Prob: 1, Reward: fall, Terminated: true, Sensor: certainSensor(b, nothing)}
			if ledge == safe {
				leap.Reward = landing
			}
			b.Add(safe, leapLeft+ledge, leap)
		}
	}
	b.Start([]float64{args.number("prior"), 1 - args.number("prior")})
	return b.Build()
}
