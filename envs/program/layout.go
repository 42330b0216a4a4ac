package program

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	agentMark    = "@"
	headingMarks = "^>v<"
	offMap       = -1
	// A map much larger than its model would hold more memory than the model does.
	maxCellsPerState = 50
)

var word = regexp.MustCompile(`[a-z]{3}`)

// inferLayout finds the map that a program's pictures draw, or else the one that the
// fields row and column of its states span. Most programs have neither.
func inferLayout(states envs.Space, pictures []string) *envs.Layout {
	if layout := layoutOfPictures(pictures); layout != nil {
		return layout
	}
	return layoutOfFields(states)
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
	layout.Labels = slices.Repeat([]string{"#"}, area)
	for state := range states.Len() {
		if cell := layout.Cell(state); cell != offMap {
			layout.Labels[cell] = ""
		}
	}
	return layout
}

// layoutOfPictures reads each character as a cell. What all pictures agree on is a label, and
// the rest are pieces. It is nil unless the agent moves about.
func layoutOfPictures(pictures []string) *envs.Layout {
	layout := &envs.Layout{}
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

	cells, drawn, varies := slices.Repeat([]int{offMap}, len(pictures)), make([]bool, area), make([]bool, area)
	layout.Labels, layout.Cell = make([]string, area), func(state int) int { return cells[state] }
	for state, picture := range pictures {
		if agents[state] == offMap {
			continue
		}
		for m := range marksOf(picture) {
			switch cell := m.row*layout.Columns + m.column; {
			case m.offset == agents[state]:
				cells[state] = cell
			case !drawn[cell]:
				drawn[cell], layout.Labels[cell] = true, m.symbol
			case layout.Labels[cell] != m.symbol:
				varies[cell], layout.Labels[cell] = true, ""
			}
		}
	}
	if first := slices.Max(cells); !slices.ContainsFunc(cells, func(cell int) bool { return cell != first && cell != offMap }) {
		return nil
	}
	layout.Pieces = func(state int) (pieces []envs.Piece) {
		for m := range marksOf(pictures[state]) {
			switch cell := m.row*layout.Columns + m.column; {
			case cells[state] == offMap || m.symbol == "" || m.symbol == agentMark:
			case cell == cells[state]:
				pieces = append(pieces, envs.Piece{Cell: cell, Symbol: m.symbol, Name: "your heading"})
			case varies[cell]:
				pieces = append(pieces, envs.Piece{Cell: cell, Symbol: m.symbol, Name: "the model's “" + m.symbol + "”"})
			}
		}
		return pieces
	}
	return layout
}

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

// mark is one character of a picture. The symbol of plain floor is empty.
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
			if !yield(mark{offset, row, column, strings.Trim(string(character), ". ")}) {
				return
			}
			column++
		}
	}
}
