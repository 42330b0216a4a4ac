package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	gridTiles     = "#. FS+G-HX123456789"
	defaultGrid   = "...+/.#.-/S..."
	sensedHorizon = 100
)

func grid() Env {
	return Env{
		Name:    "grid",
		Summary: "A slippery grid world from any ASCII map",
		Description: "Each move goes ahead or slips to one side, and a wall (#) or the edge stops it. Floor is '.', F or a space. " +
			"S is a start; with none, any floor is. The episode ends on a goal (+ or G), a pit (-, H or X) or a digit from 1 to 9, which " +
			"is worth its value. The default is the 4×3 world of Russell and Norvig. The wall sensor makes it a POMDP with horizon 100.",
		Params: []envs.Param{
			{Name: "map", Type: envs.RowsParam, Default: strings.Split(defaultGrid, "/"), Description: "the rows of the map, separated by / or line breaks"},
			{Name: "size", Type: envs.IntegerParam, Minimum: new(2.0), Maximum: new(largestSize),
				Description: "in place of a map: the side of an empty room, entered at the bottom left"},
			{Name: "goal", Type: envs.NumbersParam, Minimum: new(0.0), Maximum: new(largestSize),
				Description: "the row and column, from 0, of that room's goal; by default the top right"},
			probability("success_rate", 0.8, "chance that a move goes ahead"),
			amount("step_reward", -0.04, "reward of each floor cell"),
			amount("goal_reward", 1, "utility of a goal"),
			amount("pit_reward", -1, "utility of a pit"),
			boolean("wall_sensor", false, "show only which of the four sides are blocked, not the cell"),
			probability("sensor_accuracy", 0.9, "chance that the sensor is right about each side"),
		},
		build: buildGrid,
	}
}

// gridWorld has a state for each cell that is not a wall.
type gridWorld struct {
	board
	cells, states []int // by state, and by cell
}

func buildGrid(args arguments, limits envs.Limits) (*envs.Model, error) {
	drawn, err := gridMap(args, limits)
	if err != nil {
		return nil, err
	}
	world := gridWorld{board: drawn}
	world.cells, world.states = world.openCells()
	start := byte('S')
	if !world.has(start) {
		start = floorTile
	}
	if !world.has(start) {
		return nil, envs.Invalidf("the map has no floor to start on")
	}

	sensed := args.boolean("wall_sensor")
	spec := world.spec(sensed)
	spec.Instructions = world.instructions(args)
	b := envs.NewBuilder(spec, limits)
	success, reward := args.number("success_rate"), args.number("step_reward")
	utilities := map[byte]float64{'+': args.number("goal_reward"), '-': args.number("pit_reward")}
	for digit := range byte(9) {
		utilities['1'+digit] = float64(digit + 1)
	}
	if err := b.Reserve(world.transitions(utilities, success)); err != nil {
		return nil, err
	}
	sensors := make([]envs.Sensor, len(world.cells))
	if sensed {
		sensors = world.wallSensors(b, args.number("sensor_accuracy"))
	}
	for state, cell := range world.cells {
		if utility, terminal := utilities[world.tiles[cell]]; terminal {
			b.Terminal(state, utility, sensors[state])
			continue
		}
		for action := range 4 {
			for _, s := range slips(clockwise, action, success, (1-success)/2) {
				next := world.states[world.move(cell, s.direction)]
				b.Add(state, action, envs.Outcome{Next: next, Prob: s.prob, Reward: reward, Sensor: sensors[next]})
			}
		}
	}
	b.Start(uniformStart(len(world.cells), func(state int) bool { return world.tiles[world.cells[state]] == start }))
	return b.Build()
}

// transitions counts what buildGrid adds.
func (w gridWorld) transitions(utilities map[byte]float64, success float64) int {
	ways := 0
	for _, s := range slips(clockwise, 0, success, (1-success)/2) {
		if s.prob > 0 {
			ways++
		}
	}
	endings := 0
	for tile := range utilities {
		endings += bytes.Count(w.tiles, []byte{tile})
	}
	return len(clockwise) * (endings + ways*(len(w.cells)-endings))
}

// gridMap reads the map, with one spelling for each kind of tile, or lays out the empty room.
func gridMap(args arguments, limits envs.Limits) (board, error) {
	switch {
	case args.has("size") && !slices.Equal(args.rows("map"), strings.Split(defaultGrid, "/")):
		return board{}, envs.Invalidf("give map or size, not both")
	case args.has("size"):
		return emptyRoom(args, limits)
	case args.has("goal"):
		return board{}, envs.Invalidf("goal goes with size: on a map, mark the goal +")
	}
	drawn, err := readBoard(args.rows("map"), gridTiles)
	plain := [256]byte{' ': floorTile, 'F': floorTile, 'G': '+', 'H': '-', 'X': '-'}
	for cell, tile := range drawn.tiles {
		drawn.tiles[cell] = cmp.Or(plain[tile], tile)
	}
	return drawn, err
}

func emptyRoom(args arguments, limits envs.Limits) (board, error) {
	size := args.integer("size")
	room, err := filledBoard(size, size, floorTile, size*size, limits)
	if err != nil {
		return board{}, err
	}
	goal := []float64{0, float64(size - 1)}
	if args.has("goal") {
		goal = args.numbers("goal")
	}
	if len(goal) != 2 || slices.ContainsFunc(goal, func(x float64) bool { return x != math.Trunc(x) || int(x) >= size }) {
		return board{}, envs.Invalidf("goal must be a row and a column from 0 to %d, found %v", size-1, goal)
	}
	room.tiles[room.cell(size-1, 0)] = 'S'
	room.tiles[room.cell(int(goal[0]), int(goal[1]))] = '+'
	return room, nil
}

func (w gridWorld) spec(sensed bool) envs.Spec {
	spec := envs.Spec{
		States: envs.Generated(len(w.cells), func(state int) string { return w.cellName(w.cells[state]) }).
			WithVariables(w.coordinates(func(state int) int { return w.cells[state] })...),
		Actions:  envs.Named("up", "right", "down", "left"),
		Discount: 1,
		Render:   func(state int) string { return w.draw(w.cells[state], nil) },
		Layout:   w.layout(floorTile, gridKey(), func(state int) int { return w.cells[state] }),
	}
	if sensed {
		spec.Horizon = sensedHorizon
		spec.Observations = envs.Generated(16, func(walls int) string {
			var sides []string
			for side := range 4 {
				if walls>>side&1 == 1 {
					sides = append(sides, spec.Actions.Name(side))
				}
			}
			return cmp.Or(strings.Join(sides, "+"), "none")
		})
	}
	return spec
}

func gridKey() map[string]envs.Tile {
	key := map[string]envs.Tile{
		"S": startTile,
		"+": {Role: envs.Goal, Meaning: "a goal, which ends the episode"},
		"-": {Role: envs.Hazard, Meaning: "a pit, which ends the episode"},
	}
	for _, digit := range strings.Split("123456789", "") {
		key[digit] = envs.Tile{Role: envs.Goal, Meaning: "an exit that is worth its number"}
	}
	return key
}

func (w gridWorld) instructions(args arguments) string {
	text := fmt.Sprintf("You walk on a grid, from a random cell S, or from any floor (.) if there is no S. %s A wall (#) or the edge stops it. "+
		"Each step pays %g. Entering a cell +, - or a digit ends the episode, and is worth a further %g, %g or that digit, "+
		"weighted as a reward of the next step.",
		slipsInWords(args.number("success_rate")), args.number("step_reward"), args.number("goal_reward"), args.number("pit_reward"))
	if args.boolean("wall_sensor") {
		text += fmt.Sprintf(" You do not see your cell. After each step a sensor lists the sides on which you are blocked, as in up+left "+
			"or none. It is right about each side with probability %.6g.", args.number("sensor_accuracy"))
	}
	return text + "\n" + w.inWords(floorTile)
}

// wallSensors gives each state's sensor, whose observation has a bit for each side.
func (w gridWorld) wallSensors(b *envs.Builder, accuracy float64) []envs.Sensor {
	sensors, byWalls := make([]envs.Sensor, len(w.cells)), map[int]envs.Sensor{}
	for state, cell := range w.cells {
		walls := 0
		for side, d := range clockwise {
			if w.move(cell, d) == cell {
				walls |= 1 << side
			}
		}
		if _, known := byWalls[walls]; !known {
			readings := make([]envs.Reading, 16)
			for seen := range readings {
				wrong := float64(bits.OnesCount(uint(seen ^ walls)))
				readings[seen] = envs.Reading{Observation: seen, Prob: math.Pow(accuracy, 4-wrong) * math.Pow(1-accuracy, wrong)}
			}
			byWalls[walls] = b.Sensor(readings...)
		}
		sensors[state] = byWalls[walls]
	}
	return sensors
}
