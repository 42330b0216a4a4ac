package catalog

import "github.com/beliefgym/beliefgym/envs"

func cliffWalking() Env {
	return Env{
		Name:    "cliff-walking",
		Summary: "Gymnasium's CliffWalking: skirt the cliff",
		Description: "Walk from the start (S) to the goal (G) at -1 a step. A step over the cliff (C) costs 100 and returns the agent " +
			"to the start. Numbering, options and seeded episodes are those of Gymnasium's CliffWalking-v1.",
		Params: []envs.Param{boolean("is_slippery", false, "whether a move goes ahead or to either side with equal chances")},
		build:  buildCliffWalking,
	}
}

func buildCliffWalking(args arguments, limits envs.Limits) (*envs.Model, error) {
	world := drawnBoard(
		"............",
		"............",
		"............",
		"SCCCCCCCCCCG")
	start := world.cell(3, 0)
	ahead, aside := 1.0, 0.0
	if args.boolean("is_slippery") {
		ahead, aside = 1.0/3, 1.0/3
	}

	spec := world.cellSpec(floorTile, map[string]envs.Tile{
		"S": startTile,
		"G": {Role: envs.Goal, Meaning: "the goal, which ends the episode"},
		"C": {Role: envs.Hazard, Meaning: "the cliff, which costs 100 and leads back to the start"},
	})
	spec.Actions, spec.Discount = envs.Named("up", "right", "down", "left"), 1
	spec.Instructions = "You walk from the start (S) to the goal (G), which ends the episode. " + slipsInWords(ahead) +
		" The edge stops it. Each step pays -1, but a step onto the cliff (C) pays -100 and puts you back on S.\n" + world.inWords(floorTile)
	b := envs.NewBuilder(spec, limits)
	for cell := range world.tiles {
		for action := range 4 {
			for _, s := range slips(clockwise, action, ahead, aside) {
				next := world.move(cell, s.direction)
				outcome := envs.Outcome{Next: next, Prob: s.prob, Reward: -1, Terminated: world.tiles[next] == 'G'}
				if world.tiles[next] == 'C' {
					outcome.Next, outcome.Reward = start, -100
				}
				b.Add(cell, action, outcome)
			}
		}
	}
	b.Start(envs.Certain(start).Dense(len(world.tiles)))
	return b.Build()
}
