package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Format is a way to write a report, named by its files' extension. The formats
// of package chart are formats too.
type Format string

// The formats that are text.
const (
	Text     Format = "txt"
	JSON     Format = "json"
	Markdown Format = "md"
	LaTeX    Format = "tex"
	CSV      Format = "csv" // one row for each problem and agent
)

// Options says how to write a report.
type Options struct {
	Format Format
	Plot   Plot // for a picture; empty means [Auto]
	Dark   bool // for a picture on a dark page
	Narrow bool // for a picture with one panel to a row
}

// IsPicture reports whether the format is one of package chart.
func (f Format) IsPicture() bool { return chart.Format(f).MediaType() != "" }

// MediaType is a format's Content-Type, and is empty for an unknown format.
func MediaType(f Format) string {
	if f.IsPicture() {
		return chart.Format(f).MediaType()
	}
	return map[Format]string{
		Text: "text/plain; charset=utf-8", JSON: "application/json", Markdown: "text/markdown; charset=utf-8",
		LaTeX: "application/x-tex", CSV: "text/csv; charset=utf-8",
	}[f]
}

// FormatOf is the format that a file's extension asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if MediaType(format) == "" {
		return "", envs.Invalidf("cannot write %q: the name must end in .txt, .json, .md, .tex, .csv, .svg, .png or .pdf", path)
	}
	return format, nil
}

// Write presents a report.
func Write(w io.Writer, r requests.Report, o Options) error {
	switch o.Format {
	case Text:
		return writeText(w, sections(r))
	case Markdown:
		return writeMarkdown(w, sections(r))
	case LaTeX:
		return writeLaTeX(w, r.Results)
	case CSV:
		return writeSummaryCSV(w, r.Results)
	case JSON:
		return strictjson.Write(w, r, strictjson.Indented)
	}
	figure, err := Figure(r, o.Plot)
	if err != nil {
		return err
	}
	return o.draw(w, figure)
}

func (o Options) draw(w io.Writer, figure chart.Figure) error {
	figure.Dark, figure.Narrow = o.Dark, o.Narrow
	return figure.Write(w, chart.Format(o.Format))
}

// families groups results by the entry of the request that they come from.
func families(results []experiment.Result) [][]experiment.Result {
	return groupBy(results, func(r experiment.Result) int { return r.Case.Group })
}

// groupBy gathers the items that share a key, in the order in which keys first appear.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	indices := map[K]int{}
	for _, item := range items {
		i, known := indices[keyOf(item)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			indices[keyOf(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// agentNames lists every agent of some results once.
func agentNames(results []experiment.Result) (names []string) {
	for _, result := range results {
		for _, agent := range result.Agents {
			if !slices.Contains(names, agent.Agent) {
				names = append(names, agent.Agent)
			}
		}
	}
	return names
}

func findAgent(result experiment.Result, name string) (experiment.AgentResult, bool) {
	i := slices.IndexFunc(result.Agents, func(a experiment.AgentResult) bool { return a.Agent == name })
	if i < 0 {
		return experiment.AgentResult{}, false
	}
	return result.Agents[i], true
}

// familyTitle is what a family of results is called without its swept values.
func familyTitle(titles []string, family []experiment.Result) string {
	if group := family[0].Case.Group; group < len(titles) {
		return titles[group]
	}
	return family[0].Case.Problem.Env
}
