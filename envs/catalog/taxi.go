package catalog

import (
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

func taxi() Env {
	return Env{
		Name:    "taxi",
		Summary: "Gymnasium's Taxi: fetch and deliver a passenger",
		Description: "Pick the passenger up at one of four stands (R, G, Y, B) and deliver them to another. A step costs 1, a wrong " +
			"pick-up or drop-off 10, and delivery pays 20. The action mask is only advice. Numbering, options and seeded episodes " +
			"are those of Gymnasium's Taxi-v4, which also has a fickle passenger: that is not offered, since the state does not determine it.",
		Params: []envs.Param{
			boolean("is_rainy", false, "whether a move can drift to either side"),
			probability("rainy_probability", 0.8, "chance that a move in the rain goes ahead"),
		},
		build: buildTaxi,
	}
}

const (
	taxiSide   = 5
	taxiStates = taxiSide * taxiSide * 5 * 4
	aboard     = 4 // the passenger's place when it is not a stand
	pickUp     = 4 // the action after the four moves; the last one drops off
)

// placeNames are those of the stands, and then of the passenger's place in the taxi.
var placeNames = []string{"R", "G", "Y", "B", "aboard"}

// taxiTown has a cell at every odd column, with "|" for a wall between two of them.
type taxiTown struct {
	board
	stands []int
}

// taxiState is numbered ((row*5 + column)*5 + passenger)*4 + destination.
type taxiState struct{ cell, passenger, destination int }

func taxiStateOf(index int) taxiState { return taxiState{index / 20, index / 4 % 5, index % 4} }

func (s taxiState) index() int { return (s.cell*5+s.passenger)*4 + s.destination }

func (s taxiState) String() string {
	return fmt.Sprintf("r%dc%d-%s-to-%s", s.cell/taxiSide, s.cell%taxiSide, placeNames[s.passenger], placeNames[s.destination])
}

func buildTaxi(args arguments, limits envs.Limits) (*envs.Model, error) {
	town := taxiTown{stands: []int{0, 4, 20, 23}, board: drawnBoard(
		"|R: | : :G|",
		"| : | : : |",
		"| : : : : |",
		"| | : | : |",
		"|Y| : |B: |")}
	b := envs.NewBuilder(envs.Spec{
		Instructions: town.instructions(args),
		States: envs.Generated(taxiStates, func(state int) string { return taxiStateOf(state).String() }).WithVariables(
			envs.DigitVariable("row", envs.Numbered(taxiSide), taxiState{cell: taxiSide}.index()),
			envs.DigitVariable("column", envs.Numbered(taxiSide), taxiState{cell: 1}.index()),
			envs.DigitVariable("passenger", envs.Named(placeNames...), taxiState{passenger: 1}.index()),
			envs.DigitVariable("destination", envs.Named(placeNames[:aboard]...), 1)),
		Actions:  envs.Named("south", "north", "east", "west", "pickup", "dropoff"),
		Discount: 1,
		Horizon:  200,
		Advice:   func(state, action int) bool { return town.act(taxiStateOf(state), action).Next != state },
		Render:   func(state int) string { return town.render(taxiStateOf(state)) },
		Layout:   town.streetMap(),
	}, limits)
	for state := range taxiStates {
		for action := range 6 {
			intended := town.act(taxiStateOf(state), action)
			if !args.boolean("is_rainy") || action >= pickUp {
				b.Add(state, action, intended)
				continue
			}
			intended.Prob = args.number("rainy_probability")
			b.Add(state, action, intended)
			for _, sideways := range [4][2]int{{2, 3}, {3, 2}, {1, 0}, {0, 1}}[action] { // to the left, then to the right
				if intended.Next == state {
					sideways = action // a blocked taxi does not drift
				}
				drift := town.act(taxiStateOf(state), sideways)
				drift.Prob = (1 - intended.Prob) / 2
				b.Add(state, action, drift)
			}
		}
	}
	b.Start(uniformStart(taxiStates, func(state int) bool {
		s := taxiStateOf(state)
		return s.passenger != aboard && s.passenger != s.destination
	}))
	return b.Build()
}

func (t taxiTown) instructions(args arguments) string {
	text := "You drive a taxi on 5 rows and 5 columns, counted from 0 at the top left, with north up. The stands are R at r0c0, " +
		"G at r0c4, Y at r4c0 and B at r4c3. Walls separate columns 1 and 2 in rows 0 and 1. In rows 3 and 4 they separate columns " +
		"0 and 1, and columns 2 and 3. A move goes one cell, unless a wall or the edge stops it. The passenger waits at a stand or " +
		"is aboard. Dropping them off at their destination pays 20 and ends the episode. A pickup where they are not waiting, or a " +
		"dropoff without them or away from a stand, pays -10. Every other step pays -1. An action that is not listed as valid " +
		"may be taken, but changes nothing."
	if args.boolean("is_rainy") {
		text += " It is raining. " + slipsInWords(args.number("rainy_probability"))
	}
	return text
}

// act gives the outcome of an action in dry weather.
func (t taxiTown) act(s taxiState, action int) envs.Outcome {
	outcome := envs.Outcome{Prob: 1, Reward: -1}
	switch stand := slices.Index(t.stands, s.cell); {
	case action < pickUp:
		s.cell = t.drive(s.cell, [4]direction{south, north, east, west}[action])
	case action == pickUp && s.passenger == stand:
		s.passenger = aboard
	case action > pickUp && s.passenger == aboard && stand >= 0:
		s.passenger = stand
		if stand == s.destination {
			outcome.Reward, outcome.Terminated = 20, true
		}
	default:
		outcome.Reward = -10
	}
	outcome.Next = s.index()
	return outcome
}

func (t taxiTown) tile(cell int) int { return t.cell(cell/taxiSide, 2*(cell%taxiSide)+1) }

func (t taxiTown) drive(cell int, d direction) int {
	if row := cell/taxiSide + d.down; row < 0 || row >= taxiSide || t.tiles[t.tile(cell)+d.right] == '|' {
		return cell
	}
	return cell + d.down*taxiSide + d.right
}

func (t taxiTown) streetMap() *envs.Layout {
	stand := envs.Tile{Meaning: "a stand"}
	layout := drawnBoard("R...G", ".....", ".....", ".....", "Y..B.").layout(floorTile,
		map[string]envs.Tile{"R": stand, "G": stand, "Y": stand, "B": stand}, func(state int) int { return taxiStateOf(state).cell })
	for cell := range layout.Labels {
		if cell%taxiSide < taxiSide-1 && t.drive(cell, east) == cell {
			layout.EastWalls = append(layout.EastWalls, cell)
		}
	}
	layout.Pieces = func(state int) []envs.Piece {
		s := taxiStateOf(state)
		passenger := envs.Piece{Cell: s.cell, Symbol: "☺", Name: "the passenger, aboard"}
		if s.passenger != aboard {
			passenger.Cell, passenger.Name = t.stands[s.passenger], "the passenger"
		}
		return []envs.Piece{passenger, {Cell: t.stands[s.destination], Symbol: "⚑", Name: "the destination"}}
	}
	return layout
}

func (t taxiTown) render(s taxiState) string {
	const border = "+---------+\n"
	passenger := "aboard"
	if s.passenger != aboard {
		passenger = "at " + placeNames[s.passenger]
	}
	return fmt.Sprintf("%s%s%spassenger %s, bound for %s\n",
		border, t.draw(t.tile(s.cell), nil), border, passenger, placeNames[s.destination])
}
