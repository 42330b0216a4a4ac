package runs_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const mostRuns = 100

func start(t testing.TB, s *store.Store) *runs.Service { return startOn(t, s, planners.Solve) }

func startOnFile(t *testing.T) *runs.Service { return startWith(t, planners.Solve) }

func startWith(t *testing.T, solve planners.Solver) *runs.Service {
	return startOn(t, storetest.OpenFile(t), solve)
}

func startOn(t testing.TB, s *store.Store, solve planners.Solver) *runs.Service {
	service := runs.New(s, runs.Config{Solve: solve, Log: zap.NewNop(), MaxRuns: mostRuns})
	var writer sync.WaitGroup
	writer.Go(func() { service.KeepWriting(t.Context()) })
	t.Cleanup(writer.Wait)
	return service
}

func ready() error { return nil }

// optimalTable solves an MDP.
func optimalTable(t *testing.T, m *envs.Model) *policy.Table {
	return envtest.Must(planners.Solve(t.Context(), m, planners.Settings{})).Policy.(*policy.Table)
}

func sourceOf(t testing.TB, name string, p problem.Problem) runs.Source {
	return runs.Source{Run: name, Problem: p, Model: envtest.Must(problem.NewLoader(envs.Limits{}, nil)(t.Context(), p))}
}

// player is a recorded batch that has been reset.
type player struct {
	envs.Batch
	recording *runs.Recording
}

func newPlayer(t testing.TB, service *runs.Service, source runs.Source, width int) *player {
	t.Helper()
	return newPlayerWith(t, service, source, envs.SameStep, width, 7)
}

func newPlayerWith(t testing.TB, service *runs.Service, source runs.Source, mode envs.Autoreset, width int, seed uint64) *player {
	t.Helper()
	recorder, err := service.Record(t.Context(), source, ready)
	envtest.OK(t, err)
	p := &player{Batch: envs.NewBatch(&envs.Rules{Model: source.Model, Autoreset: mode}, width, seed)}
	if source.ExperimentSeed != nil {
		p.Follow(*source.ExperimentSeed)
	}
	p.recording = recorder.Attach(&p.Batch, nil)
	p.reset()
	return p
}

func (p *player) reset() { envtest.Must(0, p.Reset(envs.Restart{})) }

func (p *player) play(steps int, act func(slot *envs.Slot) int) {
	actions := make([]int32, len(p.Slots()))
	for range steps {
		for i := range actions {
			actions[i] = int32(act(&p.Slots()[i]))
		}
		envtest.Must(0, p.Step(actions))
	}
}

func always(action int) func(*envs.Slot) int { return func(*envs.Slot) int { return action } }

func atRandom(actions int) func(*envs.Slot) int {
	random := envs.NewRandom(1)
	return func(*envs.Slot) int { return random.IntN(actions) }
}

func get(t *testing.T, service *runs.Service, name string) *runs.Run {
	t.Helper()
	run, err := service.Get(t.Context(), name, runs.Query{Limit: runs.KeptEpisodes})
	envtest.OK(t, err)
	return run
}

func TestRegretIsZeroForTheOptimalAgentAndUnbiasedForAnother(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "optimal", problem.Problem{Env: "frozen-lake"})
	table := optimalTable(t, source.Model)
	newPlayer(t, service, source, 8).play(1000, func(s *envs.Slot) int { return table.Action(s.State(), 100-s.Steps()) })
	optimal := get(t, service, "optimal")
	if mean := *optimal.Totals.Return; mean < 0.6 || mean > 0.9 || *optimal.Totals.Upper != 0 {
		t.Errorf("the optimal agent returned %v with regret up to %v", mean, *optimal.Totals.Upper)
	}

	source.Run = "random"
	newPlayer(t, service, source, 8).play(30_000, atRandom(4))
	envtest.Near(t, "the random agent's regret", *get(t, service, "random").Totals.Regret, 0.744190-0.0139398, 0.01)
}

// A table of losses also charges the slots that next-step autoreset skips, whose actions may be anything.
func TestTabulatedLossesEqualComputedOnes(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "tabulated", problem.Problem{Env: "frozen-lake", Horizon: 12, Discount: new(0.9)})
	values := envtest.Must(planners.Solve(t.Context(), source.Model, planners.Settings{Precision: 1e-9})).Values
	computed, want := newPlayerWith(t, service, source, envs.NextStep, 20, 1), 0.0
	computed.RecordTo(&envs.Recorder{Loss: values.Gap, Report: func(p envs.Progress) {
		for _, record := range p.Ended {
			want += record.Regret
		}
	}})
	for _, p := range []*player{computed, newPlayerWith(t, service, source, envs.NextStep, 20, 1)} {
		legal, wild := atRandom(4), atRandom(9)
		p.play(100, func(s *envs.Slot) int {
			if s.Running() {
				return legal(s)
			}
			return wild(s) - 2
		})
	}
	var got float64
	for _, e := range get(t, service, "tabulated").Episodes {
		got += *e.Regret
	}
	envtest.Near(t, "the share of the computed regret", got/want, 1, 1e-12)
}

func TestRegretOfAFixedWalk(t *testing.T) {
	const up, right, down = 0, 1, 2
	service := startOnFile(t)
	p := newPlayer(t, service, sourceOf(t, "walk", problem.Problem{Env: "cliff-walking"}), 1)
	p.play(1, always(right)) // over the cliff
	p.play(2, always(up))    // one row too far
	p.play(11, always(right))
	p.play(2, always(down))
	e := get(t, service, "walk").Episodes[0]
	if e.Return != -115 || e.Length != 16 || e.Ending != "terminated" {
		t.Errorf("got %+v", e)
	}
	envtest.Near(t, "the regret", *e.Regret, 102, 1e-8)
}

func TestStandingStillForEverIsRegretted(t *testing.T) {
	service := startOnFile(t)
	lake := problem.Problem{Env: "frozen-lake", Horizon: problem.NoHorizon, Params: map[string]any{"is_slippery": false}}
	newPlayer(t, service, sourceOf(t, "still", lake), 1).play(100_000, always(0))
	envtest.Near(t, "the regret", *get(t, service, "still").Episodes[0].Regret, 1, 1e-8)
}

// However an episode goes on, its regret lies in the interval that quitting would have left.
func TestAbandoningCannotFlatter(t *testing.T) {
	for _, env := range []string{"grid", "tiger"} {
		service, source := startOnFile(t), sourceOf(t, "quits", problem.Problem{Env: env, Horizon: 6, Discount: new(0.9)})
		quitter := newPlayer(t, service, source, 500)
		quitter.play(2, atRandom(3))
		quitter.reset()
		quitter.play(1, atRandom(3))
		quitter.Abandon()
		quits := get(t, service, "quits")
		if quits.Totals.Abandoned != 1000 || quits.Totals.Episodes != 1000 || quits.Episodes[0].Ending != "abandoned" {
			t.Fatalf("%s: got %+v", env, quits.Totals)
		}
		if regret := quits.Baseline.Optimal.Lower - *quits.Baseline.Random; *quits.Totals.Lower > regret || *quits.Totals.Upper < regret {
			t.Errorf("%s: [%v, %v] does not hold the agent's regret %v", env, *quits.Totals.Lower, *quits.Totals.Upper, regret)
		}
	}
}

func TestAPOMDPsRunDoesNotDependOnItsState(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "listens", problem.Problem{Env: "tiger", Horizon: 3, Discount: new(1.0)})
	p := newPlayer(t, service, source, 20)
	p.play(4, always(0))
	p.Abandon()
	run := get(t, service, "listens")
	for i, e := range run.Episodes {
		if first := run.Episodes[i/20*20]; !reflect.DeepEqual(e.Regrets, first.Regrets) {
			t.Errorf("episode %d differs from %d, though both showed the same rewards", i, first.Episode)
		}
	}
	envtest.Near(t, "the regret", *run.Episodes[0].Regret, 2.72+3, 1e-6)
	envtest.Near(t, "the regret against seeing rewards", *run.Episodes[0].SeeingRewards, 2.72+3, 1e-6)
}

func TestBothOptimaOfAPOMDPWhoseRewardsTell(t *testing.T) {
	service, m := startOnFile(t), envtest.With(t, envtest.BuiltIn(t, "two-state", nil), envs.Changes{Horizon: new(3), Discount: new(1.0)})
	newPlayer(t, service, runs.Source{Run: "stays", Model: m}, 1).play(3, always(0))
	e := get(t, service, "stays").Episodes[0]
	envtest.Near(t, "the regret", *e.Regret, 1.58-e.Discounted, 1e-6)
	seeing := envtest.ExhaustiveValue(envtest.With(t, m, envs.Changes{ObserveReward: true}), 3)
	envtest.Near(t, "the regret against seeing rewards", *e.SeeingRewards, seeing-e.Discounted, 1e-6)
}

func TestAProblemWithNoOptimumIsRecordedWithoutRegret(t *testing.T) {
	service := startOnFile(t)
	p := newPlayer(t, service, sourceOf(t, "unbounded", problem.Problem{Env: "river-swim", Discount: new(1.0)}), 1)
	p.play(5, always(0))
	p.reset()
	run := get(t, service, "unbounded")
	if run.Episodes[0].Length != 5 || run.Episodes[0].Regret != nil || !strings.Contains(run.NoRegret, "horizon") {
		t.Errorf("got %+v", run)
	}
	envtest.Must(0, run.Figure().Write(&bytes.Buffer{}, chart.SVG))
}

func TestStorageStaysBoundedAndSurvivesARestart(t *testing.T) {
	storetest.OnEach(t, func(t *testing.T, newDatabase storetest.NewDatabase) {
		location := newDatabase(t)
		source := sourceOf(t, "many", problem.Problem{Env: "cliff-walking", Horizon: 1})
		for _, steps := range []int{130, 1, 9} {
			service := start(t, storetest.Open(t, location))
			p := newPlayer(t, service, source, 1000)
			p.play(steps-1, always(0))
			p.play(1, always(1))
			envtest.OK(t, service.Flush(t.Context()))
		}
		s := storetest.Open(t, location)
		service := start(t, s)
		run := get(t, service, "many")
		if run.Totals.Episodes != 140_000 || run.FirstKept != 40_000 || len(run.Episodes) != runs.KeptEpisodes || len(run.Curve) > 2600 {
			t.Fatalf("%d episodes, %d kept from %d, %d points", run.Totals.Episodes, len(run.Episodes), run.FirstKept, len(run.Curve))
		}
		for i, e := range run.Episodes {
			if thousand := e.Episode / 1000; e.Episode != int64(40_000+i) || (e.Return == -100) != (thousand == 129 || thousand == 130 || thousand == 139) {
				t.Fatalf("place %d holds %+v", i, e)
			}
		}
		for _, points := range []int{0, 1, 50} {
			curve, episodes, sum := envtest.Must(service.Get(t.Context(), "many", runs.Query{Points: points})).Curve, int64(0), 0.0
			for _, s := range curve {
				episodes, sum = episodes+s.Episodes, sum+*s.Return*float64(s.Episodes)
			}
			if episodes != 140_000 || points > 0 && len(curve) != points {
				t.Errorf("%d points of %d cover %d episodes", len(curve), points, episodes)
			}
			envtest.Near(t, "the sum of returns", sum, -137_000-300_000, 1e-6)
		}
		envtest.Must(0, s.Read(t.Context(), func(tx *store.Tx) error {
			if first := envtest.Must(tx.Blocks(envtest.Must(tx.Run("many")).ID, "latest", 0, math.MaxInt64))[0]; first.Stop <= run.FirstKept {
				t.Errorf("episodes up to %d are still stored", first.Stop)
			}
			return nil
		}))
	})
}

func TestServersThatShareARunCountEachEpisodeOnce(t *testing.T) {
	storetest.OnEach(t, func(t *testing.T, newDatabase storetest.NewDatabase) {
		location, source := newDatabase(t), sourceOf(t, "shared", problem.Problem{Env: "cliff-walking", Horizon: 2})
		servers := []*runs.Service{start(t, storetest.Open(t, location)), start(t, storetest.Open(t, location))}
		var players sync.WaitGroup
		for i := range 4 {
			players.Go(func() {
				p := newPlayer(t, servers[i%2], source, 10)
				for range 10 {
					p.play(2, always(0))
					envtest.Must(0, servers[i%2].Flush(t.Context()))
				}
			})
		}
		players.Wait()
		if run := get(t, servers[0], "shared"); run.Totals.Episodes != 400 || len(run.Episodes) != 400 {
			t.Errorf("got %d episodes, and %d of them one by one", run.Totals.Episodes, len(run.Episodes))
		}
		if got := compare(t, servers[1], study.CompareRunsRequest{}, "shared").Groups[0].CumulativeReturn; got != -800 {
			t.Errorf("a comparison sums the returns to %v", got)
		}
	})
}

func TestEpisodesOutlastALostDatabase(t *testing.T) {
	postgres := storetest.StartPostgres(t)
	service := start(t, storetest.Open(t, postgres.NewDatabase(t)))
	p := newPlayer(t, service, sourceOf(t, "patient", problem.Problem{Env: "cliff-walking", Horizon: 1}), 10)
	postgres.Stop()
	for range 3 {
		p.play(1, always(0))
		if err := service.Flush(t.Context()); envs.CodeOf(err) != store.Unavailable {
			t.Fatalf("a write gave %v", err)
		}
	}
	envtest.OK(t, postgres.Start(t.Context()))
	if got := get(t, service, "patient").Totals.Episodes; got != 30 {
		t.Errorf("got %d episodes, want 30", got)
	}
}

func TestANameBelongsToOneProblemUntilItIsDeleted(t *testing.T) {
	s := storetest.OpenFile(t)
	service, first := start(t, s), sourceOf(t, "mine", problem.Problem{Env: "cliff-walking", Horizon: 1})
	other := sourceOf(t, "mine", problem.Problem{Env: "cliff-walking", Horizon: 2})
	old := newPlayer(t, service, first, 1)
	if _, err := service.Record(t.Context(), other, ready); envs.CodeOf(err) != runs.Conflict {
		t.Errorf("another problem gave %v", err)
	}
	envtest.OK(t, s.DeleteRun(t.Context(), "mine"))
	newPlayer(t, service, other, 1).play(2, always(0))
	old.play(5, always(0))
	if run := get(t, service, "mine"); run.Totals.Episodes != 1 || *run.Totals.Length != 2 {
		t.Errorf("the new run holds %+v", run.Totals)
	}
	restored := envs.RestoreBatch(&envs.Rules{Model: other.Model, Autoreset: envs.SameStep}, old.Snapshot())
	envtest.Must(service.Record(t.Context(), other, ready)).Attach(&restored, old.recording)
	(&player{Batch: restored}).play(5, always(0))
	if run := get(t, service, "mine"); run.Totals.Steps != 2 {
		t.Errorf("a restored instance of the deleted run brought the steps to %d", run.Totals.Steps)
	}
	for _, first.Run = range []string{"a/b", "..", " a", "a\x00", "\xff", strings.Repeat("x", 101)} {
		if _, err := service.Record(t.Context(), first, ready); envs.CodeOf(err) != envs.InvalidRequest {
			t.Errorf("the name %q gave %v", first.Run, err)
		}
	}
}

func TestARunIsPairedWithBuiltInAgents(t *testing.T) {
	s := storetest.OpenFile(t)
	service, source := start(t, s), sourceOf(t, "mine", problem.Problem{Env: "frozen-lake"})
	source.ExperimentSeed = new(uint64(math.MaxUint64))
	table := optimalTable(t, source.Model)
	p := newPlayer(t, service, source, 64)
	p.play(1000, func(s *envs.Slot) int { return table.Action(s.State(), 100-s.Steps()) })
	p.Abandon()
	if _, err := service.Record(t.Context(), source, ready); envs.CodeOf(err) != runs.Conflict {
		t.Errorf("a second try at the same episodes gave %v", err)
	}

	engine := experiment.Engine{Load: problem.NewLoader(envs.Limits{}, nil), Recorded: runs.Recordings(s)}
	c := experiment.Case{Problem: source.Problem, Agents: []agents.Spec{{Name: "belief"}, {Name: "run:mine"}}, Episodes: 1100, Seed: math.MaxUint64}
	var last experiment.Outcome
	envtest.Must(engine.Run(t.Context(), c, experiment.Watch{Episode: func(k int, agent string, o experiment.Outcome) error {
		if agent != "belief" && o != last {
			t.Errorf("episode %d: the run has %+v, and the same policy %+v", k, o, last)
		}
		last = o
		return nil
	}}))
	for says, change := range map[string]func(*experiment.Case){
		"abandoned":       func(c *experiment.Case) { c.Episodes = 5000 },
		"seed is 1":       func(c *experiment.Case) { c.Seed = 1 },
		"another problem": func(c *experiment.Case) { c.Problem.Horizon = 50 },
	} {
		changed := c
		change(&changed)
		if _, err := engine.Run(t.Context(), changed, experiment.Watch{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestCSVHasTheColumnsOfTheJSON(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "both", problem.Problem{Env: "tiger", Horizon: 2})
	source.ExperimentSeed = new(uint64(0))
	newPlayer(t, service, source, 1).play(2, always(1))
	run := get(t, service, "both")
	if run.ExperimentSeed != nil {
		t.Error("a POMDP's run shows its seed")
	}
	var episodes, curve bytes.Buffer
	envtest.Must(0, run.WriteEpisodes(&episodes))
	envtest.Must(0, run.WriteCurve(&curve))
	for table, record := range map[*bytes.Buffer]any{&episodes: run.Episodes[0], &curve: run.Curve[0]} {
		var want map[string]json.RawMessage
		envtest.Must(0, strictjson.Trusted(envtest.Must(json.Marshal(record)), &want))
		rows := envtest.Must(csv.NewReader(table).ReadAll())
		for i, column := range rows[0] {
			if rows[1][i] != strings.Trim(string(want[column]), `"`) || len(want) != len(rows[0]) {
				t.Errorf("%s is %s in CSV and %s in JSON", column, rows[1][i], want[column])
			}
		}
	}
}

func BenchmarkSteps(b *testing.B) {
	for _, env := range []string{"frozen-lake", "taxi", "tiger"} {
		source := sourceOf(b, env, problem.Problem{Env: env})
		run := func(b *testing.B, batch *envs.Batch) {
			random, actions := envs.NewRandom(1), make([]int32, 1<<16)
			for i := range actions {
				actions[i] = int32(random.IntN(source.Model.Actions.Len()))
			}
			for b.Loop() {
				envtest.Must(0, batch.Step(actions[random.IntN(1<<15):][:4096]))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/4096/float64(b.N), "ns/step")
		}
		b.Run(env+"/plain", func(b *testing.B) {
			batch := envs.NewBatch(&envs.Rules{Model: source.Model, Autoreset: envs.NextStep}, 4096, 7)
			envtest.Must(0, batch.Reset(envs.Restart{}))
			run(b, &batch)
		})
		b.Run(env+"/recorded", func(b *testing.B) {
			s := storetest.OpenFile(b)
			batch := envs.NewBatch(&envs.Rules{Model: source.Model, Autoreset: envs.NextStep}, 4096, 7)
			envtest.Must(start(b, s).Record(b.Context(), source, ready)).Attach(&batch, nil)
			envtest.Must(0, batch.Reset(envs.Restart{}))
			run(b, &batch)
		})
	}
}
