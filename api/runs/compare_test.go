package runs_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
)

var shortLake = problem.Problem{Env: "frozen-lake", Horizon: 30}

// compare also checks that the result can be written.
func compare(t *testing.T, service *runs.Service, request study.CompareRunsRequest, groups ...string) *study.RunComparison {
	t.Helper()
	request.Groups, request.Table = groups, true
	c := envtest.Must(service.Compare(t.Context(), request))
	for _, format := range []report.Format{report.Text, report.CSV, report.JSON, "svg"} {
		var text strings.Builder
		if err := report.WriteRunComparison(&text, c, report.Options{Format: format}); err != nil || strings.Contains(text.String(), "NaN") {
			t.Fatalf("%v in %s", err, text.String())
		}
	}
	return c
}

func wantNote(t *testing.T, notes []string, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, " "), words) {
		t.Errorf("no %q in %q", words, notes)
	}
}

// addUp sums a run's episodes one by one, up to so many of them or of their steps.
func addUp(episodes []runs.Episode, by string, at float64) (regret, total float64) {
	for _, e := range episodes {
		length := map[string]float64{study.ByEpisodes: 1, study.BySteps: float64(e.Length)}[by]
		share := min(max(at/length, 0), 1)
		regret, total, at = regret+share**e.Regret, total+share*e.Return, at-length
	}
	return regret, total
}

func TestAComparisonAgreesWithTheEpisodesOfRunsThatDifferInLength(t *testing.T) {
	service := startOnFile(t)
	closed := seeds(t, service, "random", shortLake, 2, 0)
	closed.play(20_000, atRandom(4))
	closed.Abandon()
	seeds(t, service, "random", shortLake, 2, 10).play(30_000, atRandom(4))
	for i := range uint64(2) { // wide runs, whose episodes end out of order
		source := sourceOf(t, fmt.Sprint("wide", i), shortLake)
		source.Group = "down"
		newPlayerWith(t, service, source, envs.NextStep, 50, 100*i).play(1000, always(1))
	}
	seeds(t, service, "down", shortLake, 1, 99) // which never plays

	episodes, finished := map[string][]runs.Episode{}, int64(math.MaxInt64)
	for _, run := range envtest.Must(service.List(t.Context(), 100, 0)).Runs {
		if episodes[run.Name] = get(t, service, run.Name).Episodes; run.Totals.Episodes > 0 {
			finished = min(finished, run.Totals.Episodes-run.Totals.Abandoned)
		}
	}
	for _, request := range []study.CompareRunsRequest{{}, {At: 1027}, {By: study.BySteps}, {By: study.BySteps, At: 9001, Points: 7}} {
		c := compare(t, service, request, "random", "down")
		wantNote(t, c.Problems[0].Notes, "left out: 1.")
		regrets := map[string][]float64{}
		for i, r := range c.Table {
			at, last := map[string]float64{study.ByEpisodes: r.Episodes, study.BySteps: r.Steps}[c.By], i+1 == len(c.Table) || c.Table[i+1].Run != r.Run
			regret, total := addUp(episodes[r.Run], c.By, at)
			if last || c.By == study.ByEpisodes {
				envtest.Near(t, "the cumulative regret", r.CumulativeRegret, regret, 1e-9)
				envtest.Near(t, "the cumulative return", r.CumulativeReturn, total, 1e-9)
			} else {
				envtest.Near(t, "the cumulative regret between stored points", r.CumulativeRegret, regret, 0.004*regret)
			}
			if last {
				regrets[r.Group] = append(regrets[r.Group], regret)
			}
		}
		random, down, pair := c.Groups[0], c.Groups[1], c.Pairs[0]
		if request.By == "" && request.At == 0 && random.Episodes != float64(finished) || random.Runs != 4 || down.Runs != 2 {
			t.Errorf("got %d and %d runs of %v episodes, want %d", random.Runs, down.Runs, random.Episodes, finished)
		}
		envtest.Near(t, "the mean", random.CumulativeRegret, stats.Student(regrets["random"]).Middle(), 1e-9)
		envtest.Near(t, "its interval", random.CI95[1], stats.Student(regrets["random"])[1], 1e-9)
		envtest.Near(t, "the difference", pair.Difference, random.CumulativeRegret-down.CumulativeRegret, 1e-9)
		envtest.Near(t, "its interval", pair.CI95[0], stats.Welch(regrets["random"], regrets["down"])[0], 1e-9)
	}
}

func TestClosingAWideBatchChangesNoFigure(t *testing.T) {
	service := startOnFile(t)
	p := newPlayer(t, service, sourceOf(t, "wide", shortLake), 300)
	p.play(60, atRandom(4))
	open := compare(t, service, study.CompareRunsRequest{}, "wide").Groups[0]
	p.Abandon()
	c, totals := compare(t, service, study.CompareRunsRequest{}, "wide"), get(t, service, "wide").Totals
	if closed := c.Groups[0]; closed.Episodes != float64(totals.Averaged) || closed.Episodes != open.Episodes || closed.CI95.IsFinite() || closed.IQMCI95.IsFinite() {
		t.Errorf("got %+v, and then %+v", open.GroupPoint, closed.GroupPoint)
	}
	envtest.Near(t, "the regret", c.Groups[0].CumulativeRegret, *totals.Regret*float64(totals.Averaged), 1e-9)
	envtest.Near(t, "the regret while open", open.CumulativeRegret, c.Groups[0].CumulativeRegret, 1e-9)
	wantNote(t, c.Problems[0].Notes, "one run")
}

func TestARunThatHasDroppedItsFirstEpisodesIsReadAtAStoredPoint(t *testing.T) {
	service := startOnFile(t)
	newPlayer(t, service, sourceOf(t, "long", problem.Problem{Env: "cliff-walking", Horizon: 1}), 1000).play(110, always(1))
	if g := compare(t, service, study.CompareRunsRequest{At: 5001}, "long").Groups[0]; g.Episodes != 4992 || g.CumulativeRegret != 99*4992 {
		t.Errorf("got %+v", g.GroupPoint)
	}
	if g := compare(t, service, study.CompareRunsRequest{At: 50_001}, "long").Groups[0]; g.CumulativeRegret != 99*50_001 {
		t.Errorf("got %+v", g.GroupPoint)
	}
	wantNote(t, compare(t, service, study.CompareRunsRequest{By: study.BySteps, At: 5001}, "long").Problems[0].Notes, "interpolated")
}

func TestQuittingEarnsNoScore(t *testing.T) {
	service, cliff := startOnFile(t), problem.Problem{Env: "cliff-walking", Horizon: 3}
	quitter := seeds(t, service, "quits", cliff, 2, 0)
	for range 20 {
		quitter.play(1, always(0))
		quitter.reset()
	}
	seeds(t, service, "falls", cliff, 2, 0).play(60, always(1))
	c := compare(t, service, study.CompareRunsRequest{}, "quits", "falls")
	quits, falls := c.Groups[0], c.Groups[1]
	if quits.CumulativeRegret != 0 || quits.CI95 != (stats.Interval{0, 20 * 198}) || !math.IsNaN(quits.Score) || !math.IsNaN(quits.CumulativeReturn) ||
		falls.CumulativeRegret != 20*297 || c.Pairs[0].CI95 != (stats.Interval{-20 * 297, -20 * 99}) {
		t.Errorf("got %+v, %+v and %+v", quits.GroupPoint, falls.GroupPoint, c.Pairs)
	}
	wantNote(t, c.Problems[0].Notes, "abandoned 40 episodes")
}

func TestARunWithNoRegretLeavesItsGroupNone(t *testing.T) {
	const wait, openLeft = 0, 1
	service, m := startOnFile(t), envtest.Must(modelfile.Read([]byte(envtest.Doors), envs.Limits{}))
	newPlayer(t, service, runs.Source{Run: "opens", Group: "g", Model: m}, 1).play(5, always(openLeft))
	waits := newPlayer(t, service, runs.Source{Run: "waits", Group: "g", Model: m}, 1)
	waits.play(2, always(openLeft))
	waits.play(100_000, always(wait))
	c := compare(t, service, study.CompareRunsRequest{}, "g")
	if g := c.Groups[0]; g.Runs != 2 || math.IsNaN(g.Curve[1].CumulativeRegret) || !math.IsNaN(g.CumulativeRegret) || !math.IsNaN(g.IQM) || math.IsNaN(g.Return) {
		t.Errorf("got %+v", g)
	}
	wantNote(t, c.Problems[0].Notes, `"waits" is unknown`)
}

// Most random walks along the cliff take thousands of steps. Those that end sooner would score 0.8, where all score 0.
func TestTheSeedsThatFinishDoNotSpeakForThoseThatAreStuck(t *testing.T) {
	service, cliff := startOnFile(t), problem.Problem{Env: "cliff-walking"}
	seeds(t, service, "random", cliff, 20, 0).play(3000, atRandom(4))
	seeds(t, service, "random", problem.Problem{Env: "taxi"}, 1, 0).play(100, always(0))
	table := optimalTable(t, sourceOf(t, "", cliff).Model)
	seeds(t, service, "optimal", cliff, 2, 0).play(3000, func(s *envs.Slot) int { return table.Action(s.State(), 0) })
	for _, by := range []string{study.ByEpisodes, study.BySteps} {
		c := compare(t, service, study.CompareRunsRequest{By: by}, "random", "optimal")
		g := c.Groups[0]
		if g.Runs != 20 || c.Groups[1].Score != 1 || slices.ContainsFunc(
			[]float64{g.Score, g.IQM, g.CumulativeRegret, g.CumulativeReturn, g.Return, g.Discounted, c.Pairs[0].Difference},
			func(x float64) bool { return !math.IsNaN(x) }) {
			t.Errorf("got %d runs with %+v, beside %+v", g.Runs, g.GroupPoint, c.Groups[1].GroupPoint)
		}
		var text strings.Builder
		envtest.OK(t, report.WriteRunComparison(&text, c, report.Options{Format: report.Text}))
		wantNote(t, []string{text.String()}, `"random" has no figures`)
		wantNote(t, []string{text.String()}, "taxi is left out")
	}
}

// A random walk on the lake loses more the longer it lasts, so the episodes under way at given steps would score -0.4.
func TestAFixedPolicyHasAFlatCurveByStepsToo(t *testing.T) {
	service := startOnFile(t)
	seeds(t, service, "random", shortLake, 100, 0).play(600, atRandom(4))
	g := compare(t, service, study.CompareRunsRequest{By: study.BySteps, Last: 0.02}, "random").Groups[0]
	var mean float64
	for _, point := range g.Curve {
		mean += point.Score / float64(len(g.Curve))
	}
	envtest.Near(t, "the mean score of the curve", mean, 0, 0.04)
	if !g.ScoreCI95.Holds(0) {
		t.Errorf("the last episodes score %v", g.ScoreCI95)
	}
}

func TestScoresRunFromRandomToOptimal(t *testing.T) {
	service, tiger := startOnFile(t), problem.Problem{Env: "tiger", Horizon: 2}
	table := optimalTable(t, sourceOf(t, "", shortLake).Model)
	optimal := map[string]func(*envs.Slot) int{
		"frozen-lake": func(s *envs.Slot) int { return table.Action(s.State(), 30-s.Steps()) }, "tiger": always(0),
	}
	for i, p := range []problem.Problem{shortLake, tiger} {
		seeds(t, service, "optimal", p, 3, 0).play(9000, optimal[p.Env])
		seeds(t, service, "random", p, 4+i, 0).play(9000, atRandom(4-i))
		late := seeds(t, service, "late", p, 2, 0)
		late.play(600, atRandom(4-i))
		late.play(8400, optimal[p.Env])
	}
	seeds(t, service, "random", problem.Problem{Env: "taxi"}, 2, 0).play(400, always(0))
	c := compare(t, service, study.CompareRunsRequest{Last: 0.5}, "optimal", "random", "late")
	wantNote(t, c.Notes, "leaves out taxi")
	for i, want := range []float64{1, 0, 1} {
		envtest.Near(t, "the interquartile mean", c.Groups[i].IQM, want, 1e-6+0.03*(1-want))
		envtest.Near(t, "the score on tiger", c.Problems[1].Groups[i].Score, want, 1e-6+0.03*(1-want))
	}
	if random, pair := c.Groups[1], c.Pairs[0]; random.Runs != 11 || !math.IsNaN(random.CumulativeRegret) || !random.IQMCI95.Holds(random.IQM) ||
		math.Abs(pair.IQMCI95.Width()-random.IQMCI95.Width()) > 1e-3 || !pair.IQMCI95.Holds(pair.IQMDifference) {
		t.Errorf("got %+v and %+v", random, pair)
	}
	alone := compare(t, service, study.CompareRunsRequest{Envs: []string{"tiger"}}, "late")
	envtest.Near(t, "the score over a whole run", alone.Groups[0].Score, 8400.0/9000, 0.01)
}
