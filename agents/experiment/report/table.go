package report

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// absent is the cell of a figure that does not exist.
const absent = "-"

// table is rows of cells under a header, in no particular markup.
type table struct {
	align string // 'l' or 'r' for each column
	rows  [][]string
}

func newTable(align string, header ...string) table { return table{align, [][]string{header}} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// withRows leaves out the tables that have only a header.
func withRows(tables ...table) []table {
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.rows) == 1 })
}

// padded escapes every cell and pads it to its column's width on a screen.
func (t table) padded(escape func(string) string) [][]string {
	widths, rows := make([]int, len(t.align)), make([][]string, len(t.rows))
	for i, row := range t.rows {
		for column, cell := range row {
			rows[i] = append(rows[i], escape(cell))
			widths[column] = max(widths[column], uniseg.StringWidth(rows[i][column]))
		}
	}
	for _, row := range rows {
		for column, cell := range row {
			padding := strings.Repeat(" ", widths[column]-uniseg.StringWidth(cell))
			row[column] = cell + padding
			if t.align[column] == 'r' {
				row[column] = padding + cell
			}
		}
	}
	return rows
}

func (t table) transposed() table {
	turned := table{"l" + strings.Repeat("r", len(t.rows)-1), make([][]string, len(t.align))}
	for _, row := range t.rows {
		for column, cell := range row {
			turned.rows[column] = append(turned.rows[column], cell)
		}
	}
	return turned
}

// split makes tables that each have the first column, and at most so many others.
func (t table) split(columns int) (parts []table) {
	for from := 1; from < len(t.align); from += columns {
		to := min(from+columns, len(t.align))
		part := table{align: t.align[:1] + t.align[from:to]}
		for _, row := range t.rows {
			part.add(slices.Concat(row[:1], row[from:to])...)
		}
		parts = append(parts, part)
	}
	return parts
}
