package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

// board is a rectangular map with one character for each cell, numbered row by row.
type board struct {
	rows, columns int
	tiles         []byte
}

const (
	wallTile  = '#'
	floorTile = '.'
	agentTile = '@'
)

var startTile = envs.Tile{Meaning: "the start"}

// direction is a move of one cell.
type direction struct{ down, right int }

var (
	north = direction{down: -1}
	south = direction{down: 1}
	east  = direction{right: 1}
	west  = direction{right: -1}

	clockwise = [4]direction{north, east, south, west}
)

// slip is a way in which a move can go, with its chance.
type slip struct {
	direction
	prob float64
}

// slips lists a move between its two neighbours in a ring of directions, in
// Gymnasium's order. The builder drops those that have no chance.
func slips(compass [4]direction, intended int, ahead, aside float64) [3]slip {
	return [3]slip{{compass[(intended+3)%4], aside}, {compass[intended], ahead}, {compass[(intended+1)%4], aside}}
}

// filledBoard makes a board of one tile, for a model with so many states. Walls make
// no states, so the cells have a bound of their own, which a low limit leaves alone.
func filledBoard(rows, columns int, tile byte, states int, limits envs.Limits) (board, error) {
	if err := cmp.Or(
		limits.CheckCount("states", float64(states)),
		envs.Limits{States: max(limits.States, envs.DefaultMaxStates)}.CheckCount("cells of the map", float64(rows)*float64(columns)),
	); err != nil {
		return board{}, err
	}
	return board{rows, columns, []byte(strings.Repeat(string(tile), rows*columns))}, nil
}

// readBoard checks that rows form a rectangle of known tiles.
func readBoard(rows []string, known string) (board, error) {
	b := board{rows: len(rows), columns: len(rows[0])}
	for i, row := range rows {
		for column, tile := range row {
			if !strings.ContainsRune(known, tile) {
				return board{}, envs.Invalidf(
					"row %d of the map has %q in column %d: the tiles are %q", i+1, tile, column+1, known)
			}
		}
		if len(row) != b.columns || row == "" {
			return board{}, envs.Invalidf(
				"the map must be a rectangle, but row %d has %d tiles and row 1 has %d", i+1, len(row), b.columns)
		}
		b.tiles = append(b.tiles, row...)
	}
	return b, nil
}

// drawnBoard is a board that is written in the source.
func drawnBoard(rows ...string) board {
	return board{rows: len(rows), columns: len(rows[0]), tiles: []byte(strings.Join(rows, ""))}
}

func (b board) has(tile byte) bool { return slices.Contains(b.tiles, tile) }

// cellSpec starts the spec of an MDP whose states are the cells.
func (b board) cellSpec(plain byte, tiles map[string]envs.Tile) envs.Spec {
	return envs.Spec{
		States: envs.Generated(len(b.tiles), b.cellName).WithVariables(b.coordinates(func(cell int) int { return cell })...),
		Render: func(cell int) string { return b.draw(cell, nil) },
		Layout: b.layout(plain, tiles, func(cell int) int { return cell }),
	}
}

// coordinates gives the row and the column of each state's cell as variables.
func (b board) coordinates(cellOf func(state int) int) []envs.Variable {
	return []envs.Variable{
		{Name: "row", Values: envs.Numbered(b.rows), Of: func(state int) int { return cellOf(state) / b.columns }},
		{Name: "column", Values: envs.Numbered(b.columns), Of: func(state int) int { return cellOf(state) % b.columns }},
	}
}

func (b board) cell(row, column int) int { return row*b.columns + column }

// cellName holds no comma or colon, which separate names on a command line.
func (b board) cellName(cell int) string {
	return fmt.Sprintf("r%dc%d", cell/b.columns, cell%b.columns)
}

// move returns the cell that a move reaches: the same one if a wall or the edge is in the way.
func (b board) move(cell int, d direction) int {
	row, column := cell/b.columns+d.down, cell%b.columns+d.right
	if row < 0 || row >= b.rows || column < 0 || column >= b.columns || b.tiles[b.cell(row, column)] == wallTile {
		return cell
	}
	return b.cell(row, column)
}

// openCells lists the cells that are not walls, and gives each cell's place in that list.
func (b board) openCells() (cells, places []int) {
	places = make([]int, len(b.tiles))
	for cell, tile := range b.tiles {
		places[cell] = len(cells)
		if tile != wallTile {
			cells = append(cells, cell)
		}
	}
	return cells, places
}

// draw shows the board with the agent on a cell, over any other marks.
func (b board) draw(agent int, marks map[int]byte) string {
	picture := make([]byte, 0, len(b.tiles)+b.rows)
	for cell, tile := range b.tiles {
		if cell == agent {
			tile = agentTile
		} else if mark, marked := marks[cell]; marked {
			tile = mark
		}
		picture = append(picture, tile)
		if (cell+1)%b.columns == 0 {
			picture = append(picture, '\n')
		}
	}
	return string(picture)
}

// inWords gives a player the map: drawn, or if it is large as a list of its tiles that are not plain.
func (b board) inWords(plain byte) string {
	const mostDrawn, mostListed = 4096, 4096
	var text strings.Builder
	fmt.Fprintf(&text, "The map has %d rows and %d columns. Both count from 0, and r0c0 is at the top left.", b.rows, b.columns)
	if len(b.tiles) <= mostDrawn {
		for row := range slices.Chunk(b.tiles, b.columns) {
			text.WriteString("\n" + strings.Join(strings.Split(string(row), ""), " "))
		}
		return text.String()
	}
	if len(b.tiles)-bytes.Count(b.tiles, []byte{plain}) > mostListed {
		return text.String() + " It is too large to show."
	}
	fmt.Fprintf(&text, " Every cell is %q but these:", plain)
	for cell, tile := range b.tiles {
		if tile != plain {
			fmt.Fprintf(&text, "\n%s is %c", b.cellName(cell), tile)
		}
	}
	return text.String()
}

// slipsInWords tells a player how a move that goes ahead with some chance turns out.
func slipsInWords(ahead float64) string {
	if ahead == 1 {
		return "A move goes one cell in the direction that you choose."
	}
	return fmt.Sprintf("A move goes one cell in the direction that you choose with probability %.6g, "+
		"and otherwise at a right angle to it, to either side with equal chances.", ahead)
}

// layout labels each cell with its tile, leaving the plain tile blank.
func (b board) layout(plain byte, tiles map[string]envs.Tile, cell func(state int) int) *envs.Layout {
	text, labels := string(b.tiles), make([]string, len(b.tiles))
	for i := range labels {
		if text[i] != plain {
			labels[i] = text[i : i+1]
		}
	}
	return &envs.Layout{Rows: b.rows, Columns: b.columns, Labels: labels, Cell: cell, Tiles: tiles}
}

// uniformStart gives equal chances to the states that qualify.
func uniformStart(states int, qualifies func(state int) bool) []float64 {
	probs := make([]float64, states)
	for state := range probs {
		if qualifies(state) {
			probs[state] = 1
		}
	}
	vec.Normalise(probs)
	return probs
}
