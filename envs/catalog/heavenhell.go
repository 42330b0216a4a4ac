package catalog

import "github.com/beliefgym/beliefgym/envs"

func heavenHell() Env {
	return Env{
		Name:    "heaven-hell",
		Summary: "Why QMDP fails: information that takes a detour",
		Description: "The agent starts at the junction of a T. One arm ends in heaven (+1) and the other in hell (-1), and either " +
			"ends the episode. It sees its cell, but only a sign at the foot of the T shows heaven's side. QMDP expects to be " +
			"told for free, so it never goes to read the sign. The best trip takes 2 × length + arm steps.",
		Params: []Param{
			integer("length", 4, 1, largestSize, "steps from the junction down to the sign"),
			integer("arm", 2, 1, largestSize, "steps from the junction to the end of either arm"),
		},
		build: buildHeavenHell,
	}
}

// buildHeavenHell numbers its states by heaven's side and then by place, an open cell of the T.
func buildHeavenHell(args arguments, limits envs.Limits) (*envs.Model, error) {
	length, arm := args.integer("length"), args.integer("arm")
	world, err := filledBoard(length+1, 2*arm+1, wallTile, limits)
	if err != nil {
		return nil, err
	}
	for cell := range world.tiles {
		if cell < world.columns || cell%world.columns == arm {
			world.tiles[cell] = floorTile
		}
	}
	junction, ends := arm, [2]int{0, 2 * arm}
	world.tiles[ends[0]], world.tiles[ends[1]], world.tiles[world.cell(length, arm)] = '?', '?', 'i'
	cells, placeOf := world.openCells()
	places, sign := len(cells), len(cells)-1
	sides := [2]string{"left", "right"}

	b := envs.NewBuilder(envs.Spec{
		States: envs.Generated(2*places, func(state int) string {
			return world.cellName(cells[state%places]) + "-heaven-" + sides[state/places]
		}),
		Actions: envs.Named("north", "south", "east", "west"),
		Observations: envs.Generated(places+1, func(observation int) string {
			if observation >= sign {
				return "sign-" + sides[observation-sign]
			}
			return world.cellName(cells[observation])
		}),
		Discount: 0.95,
		Render: func(state int) string {
			return world.draw(cells[state%places], map[int]byte{ends[state/places]: '+', ends[1-state/places]: '-'})
		},
		Layout: world.layout(floorTile, func(state int) int { return cells[state%places] }),
	}, limits)
	if err := b.Reserve(2 * places * 4); err != nil {
		return nil, err
	}
	for state := range 2 * places {
		side, cell := state/places, cells[state%places]
		rewards := map[int]float64{ends[side]: 1, ends[1-side]: -1}
		for action, d := range []direction{north, south, east, west} {
			next, reward := cell, 0.0
			if rewards[cell] == 0 {
				next = world.move(cell, d)
				reward = rewards[next]
			}
			seen := placeOf[next]
			if seen == sign {
				seen += side
			}
			b.Add(state, action, envs.Outcome{Next: side*places + placeOf[next], Prob: 1, Reward: reward, Sensor: exactly(b, seen)})
		}
	}
	b.Start(uniformStart(2*places, func(state int) bool { return cells[state%places] == junction }))
	return b.Build()
}
