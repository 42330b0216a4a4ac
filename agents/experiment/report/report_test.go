package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
)

// reportOn has one agent on one problem, under the given names.
func reportOn(env, agent string) requests.Report {
	return requests.Report{Results: []experiment.Result{{
		Env: env, Kind: "mdp", Discount: 0.9, Episodes: 10, Repeatable: true, Case: experiment.Case{Label: env},
		Baseline: experiment.Baseline{Bounds: envs.Bounds{Lower: 1.23456, Upper: 1.24001}},
		Agents: []experiment.AgentResult{{
			Agent: agent, Regret: &envs.Bounds{Lower: 1.6, Upper: 1.8},
			Estimate: experiment.Estimate{Mean: -0.5, CI95: stats.Interval{-0.5501, -0.45}, Played: experiment.Played{Terminated: 0.99999}},
		}},
	}}}
}

func write(t *testing.T, r requests.Report, format report.Format) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, r, report.Options{Format: format}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestRoundingNeverNarrowsAClaim(t *testing.T) {
	r := reportOn("env", "agent")
	wantAll(t, write(t, r, report.Text), "lies in [1.234, 1.241]", "[-0.551, -0.450]", ">99.9%")
	wantAll(t, write(t, r, report.LaTeX), `optimum &   $[1.234, 1.241]$ \\`, `agent   & $-0.500 \pm 0.051$ \\`)
}

func TestNamesStayText(t *testing.T) {
	r := reportOn("[a](b) <i>|\n\x1b[2J", `\input{x}_50%&#$^~`)
	if text := write(t, r, report.Text); strings.Contains(text, "\x1b") || strings.Contains(text, "|\n") {
		t.Errorf("control characters reach the terminal: %q", text)
	}
	wantAll(t, write(t, r, report.Markdown), `## [a]\(b) &lt;i&gt;\|`, `| \\input{x}\_50%&amp;\#\$^\~ |`)
	wantAll(t, write(t, r, report.LaTeX), `{[}a](b) \textless{}i\textgreater{}\textbar{}`,
		`\textbackslash{}input\{x\}\_50\%\&\#\$\textasciicircum{}\textasciitilde{}`)
	wantAll(t, strings.Join(svgTexts(t, write(t, r, "svg")), "\n"), "[a](b) <i>|", `\input{x}_50%&#$^~`)
}

func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestNamesNeverBecomeFormulas(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+x": "'+x", "-x": "'-x", "@x": "'@x", "  =x": "'  =x", "a;=x": "a;'=x", "\t=x": `\t=x`, "a=b, c": "a=b, c",
		"-1": "-1", "-0.5": "-0.5", "-1+A1": "'-1+A1", "-1;=x": "'-1;'=x",
	} {
		c := experiment.Case{Label: name, Swept: map[string]any{"map": name, "price": -1.5}}
		var out bytes.Buffer
		episodes := report.NewEpisodeCSV(&out, []experiment.Case{c})
		var watch experiment.Watch
		episodes.Follow(&watch, c, name)
		if err := errors.Join(watch.Episode(3, name, experiment.Outcome{Return: -2, Discounted: -0.1, Steps: 4}), episodes.Flush()); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil || !slices.Equal(rows[1], []string{want, want, "-1.5", want, "3", "-2", "-0.1", "4", "false", want}) {
			t.Errorf("%q gave %q, %v", name, rows, err)
		}
		rows, err = csv.NewReader(strings.NewReader(write(t, reportOn(name, name), report.CSV))).ReadAll()
		if err != nil || rows[1][0] != want || rows[1][1] != want || len(rows[0]) != len(rows[1]) {
			t.Errorf("%q gave the summary %q, %v", name, rows, err)
		}
	}
}

func TestPicturesAreWhatTheirExtensionSays(t *testing.T) {
	r := reportOn("café 虎", "agent")
	if config, err := png.DecodeConfig(strings.NewReader(write(t, r, "png"))); err != nil || config.Width < 1500 {
		t.Errorf("the PNG is %d wide: %v", config.Width, err)
	}
	if pdf := write(t, r, "pdf"); !strings.HasPrefix(pdf, "%PDF-") || !strings.Contains(pdf, "FontFile2") {
		t.Error("the PDF is none, or has no font in it")
	}
	if err := report.Write(io.Discard, r, report.Options{Format: "gif"}); envs.CodeOf(err) != envs.InvalidRequest {
		t.Errorf("an unknown format gave %v", err)
	}
}

func TestASweepRunsAlongItsLongestSetting(t *testing.T) {
	var r requests.Report
	for _, price := range []float64{3, 1, 2} {
		for _, mapName := range []string{"small", "large"} {
			result := reportOn("env", "agent").Results[0]
			result.Case.Problem.Env, result.Case.Swept = "env", map[string]any{"price": price, "map": mapName}
			result.Agents[0].Regret.Upper = 2 * price
			r.Results = append(r.Results, result)
		}
	}
	figure, err := report.Figure(r, report.Auto)
	if err != nil || len(figure.Panels) != 2 || figure.Panels[1].Title != "env, map large" || figure.Panels[1].X.Label != "price" {
		t.Fatalf("got %+v, %v", figure, err)
	}
	for i, point := range figure.Panels[1].Series[0].Points {
		if point.At != float64(i+1) || point.High != 2*point.At || point.Value < 1.737 || point.Value > 1.738 {
			t.Errorf("point %d is %+v", i, point)
		}
	}
}

func TestTooManyPanelsAreRefusedBeforeAnyWork(t *testing.T) {
	cases := make([]experiment.Case, chart.MaxPanels+1)
	for i := range cases {
		cases[i].Group = i
	}
	if err := report.CheckPlot(report.Auto, cases); envs.CodeOf(err) != envs.LimitExceeded {
		t.Errorf("got %v", err)
	}
}

func TestBoundsAreDrawnAsSteps(t *testing.T) {
	figure := report.BoundsFigure("env", []report.Moment{
		{Seconds: 0.001, Bounds: envs.Bounds{Lower: 0, Upper: 4}}, {Seconds: 1, Bounds: envs.Bounds{Lower: 2, Upper: 2}},
	})
	if want := []chart.Point{chart.Exact(0.001, 4), chart.Exact(1, 4), chart.Exact(1, 2)}; !slices.Equal(figure.Panels[0].Series[0].Points, want) {
		t.Errorf("the upper bound is %v, want %v", figure.Panels[0].Series[0].Points, want)
	}
}

func TestEveryTableShowsSmallFiguresAndCaps(t *testing.T) {
	r := reportOn("env", "fib")
	agent := &r.Results[0].Agents[0]
	agent.Mean, agent.CI95, agent.Method = 2.44e-12, stats.Interval{2.44e-12, 2.44e-12}, experiment.Exact
	agent.Notes = []string{"it stopped at its work cap"}
	for format, figure := range map[report.Format]string{
		report.Text: "2.44e-12", report.Markdown: "2.44e-12", report.CSV: "2.44e-12", report.JSON: "2.44e-12",
		report.LaTeX: `$2.44\times 10^{-12}$`,
	} {
		wantAll(t, write(t, r, format), figure, "it stopped at its work cap")
	}
}
