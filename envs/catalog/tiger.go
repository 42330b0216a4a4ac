package catalog

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

func tiger() Env {
	return Env{
		Name:    "tiger",
		Summary: "Listen for the tiger, then open the other door",
		Description: "A tiger waits behind one of two doors, and treasure behind the other. Listening costs a little and is " +
			"sometimes wrong. Once a door is opened the tiger is placed afresh and play goes on, unless end_on_reset is set " +
			"(Kaelbling, Littman and Cassandra, 1998).",
		Params: []envs.Param{
			probability("accuracy", 0.85, "chance of hearing the tiger on its own side"),
			amount("listen_reward", -1, "reward for listening"),
			amount("treasure_reward", 10, "reward for opening the door without the tiger"),
			amount("tiger_reward", -100, "reward for opening the tiger's door"),
		},
		build: buildTiger,
	}
}

func buildTiger(args arguments, limits envs.Limits) (*envs.Model, error) {
	const listen, openLeft = 0, 1
	b := envs.NewBuilder(envs.Spec{
		Instructions: fmt.Sprintf("A tiger is behind the left door or the right, with equal chances. Opening its door pays %g, and opening "+
			"the other pays %g. Listening pays %g, and you then observe hear-left or hear-right, which names the tiger's side with "+
			"probability %.6g. Opening a door starts the game over: the tiger is placed afresh, and what you hear on that step means nothing.",
			args.number("tiger_reward"), args.number("treasure_reward"), args.number("listen_reward"), args.number("accuracy")),
		States:       envs.Named("tiger-left", "tiger-right"),
		Actions:      envs.Named("listen", "open-left", "open-right"),
		Observations: envs.Named("hear-left", "hear-right"),
		Discount:     0.95,
		Render:       pictures("[tiger] @ [  $  ]", "[  $  ] @ [tiger]"),
	}, limits)
	for side := range 2 {
		b.Add(side, listen, envs.Outcome{
			Next: side, Prob: 1, Reward: args.number("listen_reward"), Sensor: noisyBit(b, side, args.number("accuracy")),
		})
		for door := range 2 {
			reward := args.number("treasure_reward")
			if door == side {
				reward = args.number("tiger_reward")
			}
			for next := range 2 {
				b.Add(side, openLeft+door, envs.Outcome{Next: next, Prob: 0.5, Reward: reward, Sensor: noisyBit(b, 0, 0.5)})
			}
			b.MarkReset(side, openLeft+door)
		}
	}
	return b.Build()
}
