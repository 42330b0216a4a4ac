package catalog

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

func rockSample() Env {
	return Env{
		Name:    "rock-sample",
		Summary: "A rover checks rocks from afar and samples the good ones",
		Description: "A rover that knows its position can check any rock, more reliably from close by. Sampling pays 10 on a good " +
			"rock, which turns bad, and -10 on a bad one. Leaving by the east edge pays 10 and ends the episode; leaving by another, or " +
			"sampling bare ground, costs 100 and ends it too. Size 7 with 8 rocks and size 11 with 11 rocks have the standard layouts.",
		Params: []envs.Param{
			integer("size", 7, 1, largestSize, "side of the square"),
			integer("rocks", 8, 1, 30, "number of rocks; each doubles the states"),
			seed("places the rocks where there is no standard layout"),
			boolean("as_published", false, "in the 11/11 layout, copy the typing mistake in APPL's file, whose check-10 looks at rock 1"),
		},
		build: buildRockSample,
	}
}

// What the rover's sensor can say. An observation is position*readings + reading.
const (
	readNothing = iota
	readGood
	readBad
	readings
)

const firstCheck = 4 // the action after the four moves; the last action samples

// rockField numbers a position x*size + y, with north as rising y, and gives one
// more to the rover that has left (exit). A state is position<<rocks | good, in which
// rock 0 has the highest bit of good.
type rockField struct {
	size    int
	rocks   []int // positions
	checked []int // the rock that each check looks at
}

func buildRockSample(args arguments, limits envs.Limits) (*envs.Model, error) {
	size, rocks := args.integer("size"), args.integer("rocks")
	if err := limits.CheckCount("states", math.Ldexp(float64(int64(size)*int64(size)+1), rocks)); err != nil {
		return nil, err
	}
	if rocks > size*size {
		return nil, envs.Invalidf("%d rocks do not fit on %d cells", rocks, size*size)
	}
	field := newRockField(size, rocks, uint64(args.integer("seed")), args.boolean("as_published"))
	spec := field.spec()
	b := envs.NewBuilder(spec, limits)
	if err := b.Reserve(spec.States.Len() * spec.Actions.Len()); err != nil {
		return nil, err
	}
	first := make([]envs.Sensor, 0, spec.States.Len())
	for position := range field.exit() + 1 {
		field.addPosition(b, position)
		first = append(first, slices.Repeat([]envs.Sensor{certainSensor(b, position*readings)}, 1<<rocks)...)
	}
	b.FirstSensors(first)
	b.Start(uniformStart(spec.States.Len(), func(state int) bool { return state>>rocks == size/2 }))
	return b.Build()
}

func newRockField(size, rocks int, seed uint64, asPublished bool) rockField {
	standard := map[[2]int][][2]int{
		{7, 8}:   {{2, 0}, {0, 1}, {3, 1}, {6, 3}, {2, 4}, {3, 4}, {5, 5}, {1, 6}},
		{11, 11}: {{0, 3}, {0, 7}, {1, 8}, {2, 4}, {3, 3}, {3, 8}, {4, 3}, {5, 8}, {6, 1}, {9, 3}, {9, 9}},
	}
	field := rockField{size: size}
	for _, xy := range standard[[2]int{size, rocks}] {
		field.rocks = append(field.rocks, xy[0]*size+xy[1])
	}
	if field.rocks == nil {
		field.rocks = newSampler(size*size).draw(rocks, new(envs.NewRandom(seed)))
	}
	for rock := range rocks {
		field.checked = append(field.checked, rock)
	}
	if size == 11 && rocks == 11 && asPublished {
		field.checked[10] = 1
	}
	return field
}

func (f rockField) exit() int { return f.size * f.size }

func (f rockField) bit(rock int) int { return 1 << (len(f.rocks) - 1 - rock) }

// addPosition adds the states in which the rover is at one position.
func (f rockField) addPosition(b *envs.Builder, position int) {
	rocks, sample := len(f.rocks), firstCheck+len(f.rocks)
	// What each action does where it finds a bad rock, or none, and where it finds a good one.
	type effect struct {
		bit      int
		outcomes [2]envs.Outcome
	}
	reach := func(next int, reward float64) envs.Outcome {
		return envs.Outcome{Next: next << rocks, Prob: 1, Reward: reward, Sensor: certainSensor(b, next*readings)}
	}
	effects := make([]effect, sample+1)
	for action := range effects {
		e := &effects[action]
		switch here := slices.Index(f.rocks, position); {
		case position == f.exit():
			e.outcomes[0] = reach(position, 0)
		case action < firstCheck:
			e.outcomes[0] = reach(f.drive(position, action))
		case action < sample:
			rock := f.checked[action-firstCheck]
			*e = effect{f.bit(rock), [2]envs.Outcome{reach(position, 0), reach(position, 0)}}
			e.outcomes[0].Sensor, e.outcomes[1].Sensor = f.checkSensors(b, position, rock)
		case here >= 0:
			*e = effect{f.bit(here), [2]envs.Outcome{reach(position, -10), reach(position, 10)}}
			e.outcomes[1].Next -= e.bit
		default:
			e.outcomes[0] = reach(f.exit(), -100)
		}
	}
	for good := range 1 << rocks {
		for action := range effects {
			outcome := effects[action].outcomes[min(good&effects[action].bit, 1)]
			outcome.Next += good
			b.Add(position<<rocks|good, action, outcome)
		}
	}
}

func (f rockField) drive(position, action int) (next int, reward float64) {
	d := clockwise[action]
	switch x, y := position/f.size+d.right, position%f.size-d.down; {
	case x == f.size:
		return f.exit(), 10
	case x < 0 || y < 0 || y == f.size:
		return f.exit(), -100
	default:
		return x*f.size + y, 0
	}
}

// checkSensors gives what a check shows of a bad rock and of a good one. Its edge
// over guessing halves every 20 cells, and is rounded as in the benchmark files.
func (f rockField) checkSensors(b *envs.Builder, position, rock int) (bad, good envs.Sensor) {
	const halfEfficiencyDistance, decimals = 20, 1e6
	distance := math.Hypot(float64(position/f.size-f.rocks[rock]/f.size), float64(position%f.size-f.rocks[rock]%f.size))
	accuracy := math.Round((1+math.Exp2(-distance/halfEfficiencyDistance))/2*decimals) / decimals
	saysGood := func(prob float64) envs.Sensor {
		return b.Sensor(
			envs.Reading{Observation: position*readings + readGood, Prob: prob},
			envs.Reading{Observation: position*readings + readBad, Prob: 1 - prob})
	}
	return saysGood(1 - accuracy), saysGood(accuracy)
}

func (f rockField) spec() envs.Spec {
	rocks, positions := len(f.rocks), f.exit()+1
	actions := []string{"north", "east", "south", "west"}
	ground := board{f.size, f.size, slices.Repeat([]byte{floorTile}, f.exit())}
	places := envs.Generated(positions, f.positionName)
	variables := []envs.Variable{envs.DigitVariable("position", places, 1<<rocks)}
	for rock, position := range f.rocks {
		variables = append(variables, envs.DigitVariable("rock-"+strconv.Itoa(rock), envs.Named("bad", "good"), f.bit(rock)))
		actions = append(actions, "check-"+strconv.Itoa(rock))
		ground.tiles[f.cell(position)] = 'o'
	}
	layout := ground.layout(floorTile, map[string]envs.Tile{}, func(state int) int { return f.cell(state >> rocks) })
	for rock, position := range f.rocks {
		layout.Labels[f.cell(position)] = strconv.Itoa(rock)
		layout.Tiles[strconv.Itoa(rock)] = envs.Tile{Meaning: "a rock"}
	}
	layout.Pieces = f.goodRocks
	return envs.Spec{
		Instructions: f.instructions(),
		States: envs.Generated(positions<<rocks, func(state int) string {
			return fmt.Sprintf("%s-%0*b", f.positionName(state>>rocks), rocks, state&(1<<rocks-1))
		}).WithVariables(variables...),
		Actions: envs.Named(append(actions, "sample")...),
		Observations: envs.Generated(positions*readings, func(observation int) string {
			return f.positionName(observation/readings) + [readings]string{"", "-good", "-bad"}[observation%readings]
		}).WithVariables(envs.DigitVariable("position", places, readings), envs.DigitVariable("reading", envs.Named("none", "good", "bad"), 1)),
		Discount:      0.95,
		VisibleStates: positions,
		Layout:        layout,
		Render: func(state int) string {
			marks := map[int]byte{}
			for rock, position := range f.rocks {
				marks[f.cell(position)] = "bG"[min(state&f.bit(rock), 1)]
			}
			return ground.draw(f.cell(state>>rocks), marks)
		},
	}
}

func (f rockField) goodRocks(state int) (pieces []envs.Piece) {
	for rock, position := range f.rocks {
		if state&f.bit(rock) != 0 {
			pieces = append(pieces, envs.Piece{Cell: f.cell(position), Symbol: "★", Name: "a good rock"})
		}
	}
	return pieces
}

func (f rockField) instructions() string {
	text := fmt.Sprintf("You drive a rover on a square of %d by %[1]d cells, on which x0y0 is the south-west corner, x grows to the east "+
		"and y to the north. A move goes one cell. Driving off the east edge pays 10, driving off any other pays -100, and both end "+
		"the episode. Each rock is good or bad with equal chances. Sampling on a rock's cell pays 10 if it is good, which makes it bad, "+
		"and -10 if it is bad. Sampling anywhere else pays -100 and ends the episode. You observe your position, and after a check "+
		"a reading, good or bad. At a straight-line distance d it is right with probability (1 + 2^(-d/20)) / 2.", f.size)
	for rock, position := range f.rocks {
		text += fmt.Sprintf("\nRock %d is at %s, and check-%[1]d reads rock %[3]d.", rock, f.positionName(position), f.checked[rock])
	}
	return text
}

// cell places a position on a map with north at the top.
func (f rockField) cell(position int) int {
	if position == f.exit() {
		return -1
	}
	return (f.size-1-position%f.size)*f.size + position/f.size
}

func (f rockField) positionName(position int) string {
	if position == f.exit() {
		return "gone"
	}
	return fmt.Sprintf("x%dy%d", position/f.size, position%f.size)
}
