package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
)

// The page of LaTeX's class article at 10 pt, which is about the narrowest in use.
const (
	pageWidth, columnPadding = 345, 12 // points
	narrowestNames           = 90      // to which the first column may be wrapped
	pageRows                 = 40
)

// writeLaTeX writes one tabular.
func writeLaTeX(w io.Writer, results []experiment.Result) error {
	blocks := latexBlocks(results)
	widths := columnWidths(blocks)
	align, wraps := "l", totalWidth(widths) > pageWidth
	if wraps {
		widths[0] = max(widths[0]+pageWidth-totalWidth(widths), narrowestNames)
		align = fmt.Sprintf("p{%dpt}", int(widths[0]))
	}
	align += strings.Repeat("r", len(widths)-1)
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%% Means with 95%% intervals. Needs the package booktabs.\n\\begin{tabular}{%s}\n\\toprule\n", align)
	for i, block := range blocks {
		for line, row := range block.padded(escapeLaTeX) {
			if line == 1 || line == 0 && i > 0 {
				fmt.Fprintln(out, `\midrule`)
			}
			if wraps {
				row[0] = `\raggedright ` + nameBreaks.Replace(row[0])
			}
			fmt.Fprintf(out, "%s \\\\\n", strings.Join(row, " & "))
		}
	}
	fmt.Fprintln(out, `\bottomrule`)
	for _, note := range limitNotes(results) {
		noteWidth := max(min(totalWidth(widths), pageWidth), pageWidth/2) - columnPadding
		fmt.Fprintf(out, "\\multicolumn{%d}{p{%.0fpt}}{\\footnotesize\\raggedright %s} \\\\\n", len(widths), noteWidth, escapeLaTeX(note))
	}
	fmt.Fprintln(out, `\end{tabular}`)
	return out.Flush()
}

// latexBlocks gives several problems a row each, if that fits and says all. Otherwise each gets
// a block with a row for each agent, if the page is long enough.
func latexBlocks(results []experiment.Result) []table {
	means := overview([]string{"environment"}, results, func(r experiment.Result) []string { return []string{r.Name()} })
	byProblem := append([]table{means}, measureTables(goalMeasures, results, experiment.Result.Name)...)
	if len(results) > 1 && len(byProblem) == 1 && totalWidth(columnWidths(byProblem)) <= pageWidth {
		return byProblem
	}
	var byAgent []table
	for _, r := range results {
		byAgent = append(byAgent, agentBlock(r, taken(allMeasures, results...)))
	}
	if len(results) > 0 && countRows(byAgent) <= pageRows {
		return byAgent
	}
	return fitPage(byProblem)
}

func agentBlock(r experiment.Result, measures []measure) table {
	p := resolutionFor(r)
	t := newTable("lr", r.Name(), "mean")
	t.add("optimum", p.bounds(r.Baseline.Bounds, 0))
	for _, a := range r.Agents {
		t.add(a.Agent, p.estimate(a.Mean, a.CI95))
	}
	for _, m := range measures {
		t.align, t.rows[0], t.rows[1] = t.align+"r", append(t.rows[0], m.shortName), append(t.rows[1], "")
		for i, a := range r.Agents {
			t.rows[2+i] = append(t.rows[2+i], m.cell(a))
		}
	}
	return t
}

// fitPage turns tables, or splits their columns into blocks, or both: whichever fits in the fewest rows.
func fitPage(tables []table) []table {
	var turned []table
	for _, t := range tables {
		turned = append(turned, t.transposed())
	}
	var layouts [][]table
	for _, whole := range [][]table{tables, turned} {
		const mostColumns = 12 // of figures, that a page could hold
		for columns := 1; columns <= mostColumns; columns++ {
			var blocks []table
			for _, t := range whole {
				blocks = append(blocks, t.split(columns)...)
			}
			layouts = append(layouts, blocks)
		}
	}
	return slices.MinFunc(layouts, func(x, y []table) int {
		return cmp.Or(cmp.Compare(excessWidth(x), excessWidth(y)), countRows(x)-countRows(y))
	})
}

func countRows(blocks []table) (rows int) {
	for _, block := range blocks {
		rows += len(block.rows)
	}
	return rows
}

func columnWidths(blocks []table) (widths []float64) {
	for _, block := range blocks {
		widths = append(widths, make([]float64, max(len(block.align)-len(widths), 0))...)
		for _, row := range block.rows {
			for column, cell := range row {
				widths[column] = max(widths[column], typesetWidth(cell))
			}
		}
	}
	return widths
}

// excessWidth is what is left over once the first column has been wrapped to a third of the page.
func excessWidth(blocks []table) float64 {
	widths := columnWidths(blocks)
	return max(totalWidth(widths)-max(widths[0]-pageWidth/3, 0)-pageWidth, 0)
}

func totalWidth(widths []float64) (total float64) {
	for _, width := range widths {
		total += width + columnPadding
	}
	return total
}

// typesetWidth is about the points that a cell takes in Computer Modern at 10 pt, and seldom fewer.
func typesetWidth(cell string) (width float64) {
	numeric := numericCell().MatchString(cell)
	for _, r := range cell {
		switch {
		case numeric && r == 'e': // which becomes × 10
			width += 18
		case numeric && r == '-', strings.ContainsRune("±=+<>%&#@mwMW", r), 'A' <= r && r <= 'Z':
			width += 8.4
		case strings.ContainsRune(" .,:;[]()-fijlrt", r):
			width += 3.6
		case '0' <= r && r <= '9':
			width += 5
		default:
			width += 5.6
		}
	}
	return width
}

const numberPattern = `(-?\d+(\.\d+)?(e[-+]\d+)?|[-+]Inf)`

var (
	numericCell = lazyPattern(`^(` + numberPattern + `( ± ` + numberPattern + `)?|\[` + numberPattern + `, ` + numberPattern + `\])$`)
	powerOfTen  = lazyPattern(`e\+?(-?)0?(\d+)`)
	mathSymbols = strings.NewReplacer("±", `\pm`, "+Inf", `\infty`, "Inf", `\infty`)
	nameBreaks  = strings.NewReplacer(":", `:\allowbreak{}`, "=", `=\allowbreak{}`, "/", `/\allowbreak{}`)
	textSymbols = strings.NewReplacer(`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "µ", `$\mu$`,
		"[", "{[}", "*", "{*}", "--", "-{}-{}") // a line break would take [ or * for its own argument
)

func escapeLaTeX(text string) string {
	if numericCell().MatchString(text) {
		return "$" + mathSymbols.Replace(powerOfTen().ReplaceAllString(text, `\times 10^{$1$2}`)) + "$"
	}
	return textSymbols.Replace(envs.Printable(text))
}
