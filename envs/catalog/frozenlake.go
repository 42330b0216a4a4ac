package catalog

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

func frozenLake() Env {
	return Env{
		Name:    "frozen-lake",
		Summary: "Gymnasium's FrozenLake: cross slippery ice",
		Description: "Walk from the start (S) to the goal (G) over ice (F) without falling into a hole (H). A slippery move may go " +
			"to either side instead. Numbering, options and seeded episodes are those of Gymnasium's FrozenLake-v1, and the " +
			"8x8 map has the 200 steps of FrozenLake8x8-v1.",
		Params: []envs.Param{
			{Name: "map_name", Type: envs.ChoiceParam, Default: "4x4", Choices: []string{"4x4", "8x8"}, Description: "a standard map, 4x4 or 8x8, unless desc gives another"},
			{Name: "desc", Type: envs.RowsParam, Description: "a map of your own, such as SFF/FHF/FFG"},
			boolean("is_slippery", true, "whether moves can slip"),
			probability("success_rate", 1.0/3, "chance that a slippery move goes ahead"),
			{Name: "reward_schedule", Type: envs.NumbersParam, Default: []float64{1, 0, 0}, Minimum: new(-largestAmount), Maximum: new(largestAmount),
				Description: "rewards for reaching the goal, a hole and ice"},
		},
		build: buildFrozenLake,
	}
}

func buildFrozenLake(args arguments, limits envs.Limits) (*envs.Model, error) {
	lake, horizon, err := lakeMap(args)
	if err != nil {
		return nil, err
	}
	schedule := args.numbers("reward_schedule")
	if len(schedule) != 3 {
		return nil, envs.Invalidf("reward_schedule needs 3 rewards (goal, hole, ice), found %d", len(schedule))
	}
	rewards := [256]float64{'G': schedule[0], 'H': schedule[1], 'F': schedule[2], 'S': schedule[2]}
	ends := func(cell int) bool { return lake.tiles[cell] == 'G' || lake.tiles[cell] == 'H' }
	success := 1.0
	if args.boolean("is_slippery") {
		success = args.number("success_rate")
	}

	spec := lake.cellSpec('F', map[string]envs.Tile{
		"S": startTile,
		"G": {Role: envs.Goal, Meaning: "the goal, which ends the episode"},
		"H": {Role: envs.Hazard, Meaning: "a hole, which ends the episode"},
	})
	spec.Actions = envs.Named("left", "down", "right", "up")
	spec.Discount = 1
	spec.Horizon = horizon
	spec.Instructions = fmt.Sprintf("You cross a frozen lake from the start (S). %s The edge stops it. A step onto the goal (G) pays %g, "+
		"a step into a hole (H) pays %g, and both end the episode. A step onto ice (F or S) pays %g.\n%s",
		slipsInWords(success), rewards['G'], rewards['H'], rewards['F'], lake.inWords('F'))
	b := envs.NewBuilder(spec, limits)
	for cell := range lake.tiles {
		for action := range 4 {
			if ends(cell) {
				b.Add(cell, action, envs.Outcome{Next: cell, Prob: 1, Terminated: true})
				continue
			}
			for _, s := range slips([4]direction{west, south, east, north}, action, success, (1-success)/2) {
				next := lake.move(cell, s.direction)
				b.Add(cell, action, envs.Outcome{Next: next, Prob: s.prob, Reward: rewards[lake.tiles[next]], Terminated: ends(next)})
			}
		}
	}
	b.Start(uniformStart(len(lake.tiles), func(cell int) bool { return lake.tiles[cell] == 'S' }))
	return b.Build()
}

func lakeMap(args arguments) (lake board, horizon int, err error) {
	lake, horizon = drawnBoard("SFFF", "FHFH", "FFFH", "HFFG"), 100
	if args.choice("map_name") == "8x8" {
		lake = drawnBoard("SFFFFFFF", "FFFFFFFF", "FFFHFFFF", "FFFFFHFF", "FFFHFFFF", "FHHFFFHF", "FHFFHFHF", "FFFHFFFG")
		horizon = 200
	}
	if args.has("desc") {
		if lake, err = readBoard(trimmed(args.rows("desc")), "SFHG"); err == nil && !lake.has('S') {
			err = envs.Invalidf("the map has no start: mark one tile S")
		}
	}
	return lake, horizon, err
}
