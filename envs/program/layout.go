package program

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	agentMark    = "@"
	headingMarks = "^>v<"
	wallMark     = "#"
	offMap       = -1
	// A map much larger than its model would hold more memory than the model does.
	maxCellsPerState = 50
)

var word = regexp.MustCompile(`[a-z]{3}`)

// inferLayout finds the map that a program's pictures draw, or else the one that the
// fields row and column of its states span. Most programs have neither.
func inferLayout(states envs.Space, pictures []string, marks legend, onlyEnds func(state int) bool) *envs.Layout {
	layout := layoutOfPictures(pictures, marks)
	if layout == nil {
		return layoutOfFields(states)
	}
	goesOn := map[string]bool{} // by label that the agent can stand on
	for state := range pictures {
		if cell := layout.Cell(state); cell != offMap && layout.Labels[cell] != "" {
			goesOn[layout.Labels[cell]] = goesOn[layout.Labels[cell]] || !onlyEnds(state)
		}
	}
	for label := range goesOn {
		if !goesOn[label] {
			layout.Tiles[label] = envs.Tile{Role: cmp.Or(marks[label].Role, envs.Exit), Meaning: marks.name(label) + ", which ends the episode"}
		}
	}
	return layout
}

// legend is what a program says that the marks of its pictures stand for.
type legend map[string]envs.Tile

func (l legend) name(symbol string) string {
	return cmp.Or(l[symbol].Meaning, "the model's “"+symbol+"”")
}

// layoutOfFields has a wall wherever no state is.
func layoutOfFields(states envs.Space) *envs.Layout {
	fields := map[string]envs.Variable{}
	for _, v := range states.Variables() {
		fields[v.Name] = v
	}
	row, column := fields["row"], fields["column"]
	layout := &envs.Layout{Rows: row.Values.Len(), Columns: column.Values.Len()}
	area := layout.Rows * layout.Columns
	if area < 2 || area > maxCellsPerState*states.Len() {
		return nil
	}
	layout.Cell = func(state int) int {
		if row.Of(state) == envs.NoValue || column.Of(state) == envs.NoValue {
			return offMap
		}
		return row.Of(state)*layout.Columns + column.Of(state)
	}
	layout.Labels = slices.Repeat([]string{wallMark}, area)
	layout.Tiles = map[string]envs.Tile{wallMark: {Meaning: "no state is here"}}
	for state := range states.Len() {
		if cell := layout.Cell(state); cell != offMap {
			layout.Labels[cell] = ""
		}
	}
	return layout
}

// layoutOfPictures reads each character as a cell. What all pictures agree on is a label, and
// the rest are pieces. Where the floor is dotted, blank space that nothing enters is a wall.
func layoutOfPictures(pictures []string, marks legend) *envs.Layout {
	layout := &envs.Layout{Tiles: map[string]envs.Tile{}}
	maps.Copy(layout.Tiles, marks)
	agents := make([]int, len(pictures)) // where each picture's text has the agent
	for state, picture := range pictures {
		if agents[state] = findAgent(picture); agents[state] != offMap {
			for m := range marksOf(picture) {
				layout.Rows, layout.Columns = max(layout.Rows, m.row+1), max(layout.Columns, m.column+1)
			}
		}
	}
	area := layout.Rows * layout.Columns
	if area < 2 || area > maxCellsPerState*len(pictures) {
		return nil
	}

	cells := slices.Repeat([]int{offMap}, len(pictures))
	entered, drawn, varies := make([]bool, area), make([]bool, area), make([]bool, area)
	layout.Labels, layout.Cell = make([]string, area), func(state int) int { return cells[state] }
	for state, picture := range pictures {
		if agents[state] == offMap {
			continue
		}
		for m := range marksOf(picture) {
			switch cell := m.row*layout.Columns + m.column; {
			case m.offset == agents[state]:
				cells[state], entered[cell] = cell, true
			case !drawn[cell]:
				drawn[cell], layout.Labels[cell] = true, m.symbol
			case layout.Labels[cell] != m.symbol:
				varies[cell] = true
			}
		}
	}
	if !movesCellByCell(entered, layout.Columns) {
		return nil
	}
	dotted := slices.Contains(layout.Labels, ".")
	for cell, label := range layout.Labels {
		if dotted && strings.TrimSpace(label) == "" && !entered[cell] && !varies[cell] {
			layout.Labels[cell] = wallMark
		} else if varies[cell] || isFloor(label) {
			layout.Labels[cell] = ""
		}
	}
	layout.Pieces = func(state int) (pieces []envs.Piece) {
		for m := range marksOf(pictures[state]) {
			switch cell := m.row*layout.Columns + m.column; {
			case cells[state] == offMap || isFloor(m.symbol) || m.symbol == agentMark:
			case cell == cells[state]:
				pieces = append(pieces, envs.Piece{Cell: cell, Symbol: m.symbol, Name: "your heading"})
			case varies[cell]:
				pieces = append(pieces, envs.Piece{Cell: cell, Symbol: m.symbol, Name: marks.name(m.symbol)})
			}
		}
		return pieces
	}
	return layout
}

// movesCellByCell is false if the agent never moves, or if spaces or lines set its columns apart.
func movesCellByCell(entered []bool, columns int) bool {
	used := make([]bool, columns)
	for cell := range entered {
		used[cell%columns] = used[cell%columns] || entered[cell]
	}
	for column := 1; column < columns; column++ {
		if used[column] && used[column-1] {
			return true
		}
	}
	return !hasSeveral(used) && hasSeveral(entered)
}

func hasSeveral(flags []bool) bool { return slices.Contains(flags[slices.Index(flags, true)+1:], true) }

func isFloor(symbol string) bool { return symbol == " " || symbol == "." }

// findAgent is the offset of a picture's only @, or else of its only arrow. A picture with words is no map.
func findAgent(picture string) int {
	marks := headingMarks
	if strings.Contains(picture, agentMark) {
		marks = agentMark
	}
	if at := strings.IndexAny(picture, marks); at >= 0 && at == strings.LastIndexAny(picture, marks) && !word.MatchString(picture) {
		return at
	}
	return offMap
}

// mark is one character of a picture.
type mark struct {
	offset, row, column int
	symbol              string
}

func marksOf(picture string) iter.Seq[mark] {
	return func(yield func(mark) bool) {
		row, column := 0, 0
		for offset, character := range picture {
			if character == '\n' {
				row, column = row+1, 0
				continue
			}
			if !yield(mark{offset, row, column, string(character)}) {
				return
			}
			column++
		}
	}
}
