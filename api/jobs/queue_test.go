package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"go.uber.org/goleak"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	sweep = `{"envs": [{"env": "tiger", "horizon": 8, "sweep": {"discount": [0.9, 0.95]}}, "frozen-lake"],
		"agents": ["belief", "qmdp", "random"], "episodes": 3000, "seed": 18446744073709551615}`
	short   = `{"envs": [{"env": "tiger", "horizon": 3}], "agents": ["belief"], "episodes": 10}`
	endless = `{"envs": [{"env": "tiger", "horizon": 20}], "agents": ["random"], "episodes": 1000000000}`
)

// coin pays a prize at each step.
func coin(prize string) []byte {
	return []byte("discount: 0.5\nvalues: reward\nstates: 1\nactions: 1\nT: * identity\nR: * : * : * " + prize + "\n")
}

func newQueue(t *testing.T, location string, config Config) *Queue {
	s := storetest.Open(t, location)
	config.Models = models.New(s, envs.Limits{}, 1<<26)
	if config.Solver == nil {
		config.Solver = planners.NewCache(planners.CacheOptions{})
	}
	q := envtest.Must(New(s, config))
	q.briefSeconds = -1 // so that the machine's speed does not decide whether there are ranges
	return q
}

// work runs a queue until the returned function is called, or the test ends.
func work(t *testing.T, q *Queue) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	wait := envtest.Must(q.Start(ctx))
	stop = func() { cancel(); wait() }
	t.Cleanup(stop)
	return stop
}

func request(text string) (r requests.Request) {
	envtest.Must(0, strictjson.Trusted([]byte(text), &r))
	return r
}

func submit(t *testing.T, q *Queue, text string) string {
	t.Helper()
	return envtest.Must(q.Submit(t.Context(), request(text))).ID
}

// await waits for an experiment to end.
func await(t *testing.T, q *Queue, id string, want store.Status) Experiment {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	err := q.Follow(ctx, id, func(store.Experiment) error { return nil })
	e := envtest.Must(q.Get(t.Context(), id))
	if err != nil || e.Status != want {
		t.Fatalf("want %s, got %+v (%v)", want, e.Experiment, err)
	}
	return e
}

func query(t *testing.T, q *Queue, statement string, into any) {
	t.Helper()
	err := q.store.Write(t.Context(), func(tx *store.Tx) error {
		ctx, raw := tx.SQL()
		return raw.QueryRowContext(ctx, statement).Scan(into)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func rows(t *testing.T, q *Queue, table string) (n int) {
	query(t, q, "SELECT count(*) FROM "+table, &n)
	return n
}

// wantLocalFigures compares results with those of the same request run without a queue.
func wantLocalFigures(t *testing.T, q *Queue, text string, got Experiment) {
	t.Helper()
	var want []experiment.Result
	episodes := 0
	for _, c := range envtest.Must(request(text).Check(t.Context(), q.config.Models.Model)) {
		result := envtest.Must(experiment.Engine{Load: q.config.Models.Model}.Run(t.Context(), c, experiment.Watch{}))
		want, episodes = append(want, result), episodes+result.Episodes
	}
	request(text).SetTitles(want)
	if got, want := envtest.WithoutTimes(envtest.Must(json.Marshal(got.Results))), envtest.WithoutTimes(envtest.Must(json.Marshal(want))); got != want {
		t.Errorf("queued:\n%s\nlocal:\n%s", got, want)
	}
	if n := len(want); got.Progress != (store.Progress{Cases: n, CasesSolved: n, CasesDone: n, Episodes: episodes, EpisodesDone: episodes}) {
		t.Errorf("progress = %+v for %d episodes", got.Progress, episodes)
	}
}

// heldSolver counts the solves for the best agent, and holds those on a model with the
// given horizon until release is closed.
func heldSolver(horizon int, release <-chan struct{}, solves *atomic.Int64) *planners.Cache {
	return planners.NewCache(planners.CacheOptions{Solve: func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		if m.Horizon == horizon && s.Subject == planners.BestAgent {
			solves.Add(1)
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return planners.Solve(ctx, m, s)
	}})
}

// outlastSolveBudget waits for a heartbeat of the first job that comes after its budget has run out.
func outlastSolveBudget(t *testing.T, q *Queue) {
	end := time.Now().Add(solveBudget)
	envtest.WaitFor(t, "a heartbeat", func() bool { return lastHeard(envtest.Must(q.river.JobGet(t.Context(), 1))).After(end) })
}

func TestQueue(t *testing.T) {
	t.Parallel()
	storetest.OnEach(t, func(t *testing.T, newDatabase storetest.NewDatabase) {
		for name, test := range map[string]func(*testing.T, string){
			"figures are those of a local run":      testSameFigures,
			"a repeated job counts once":            testRepeatedJobs,
			"brief cases need no jobs of their own": testBriefCases,
			"models stay as they were submitted":    testPinnedModels,
			"a short experiment passes long ones":   testFairness,
			"a long solve keeps its job alive":      testLongSolve,
			"a stopped worker's solve is not kept":  testStop,
			"a job that kills its workers ends":     testPoison,
			"only our own jobs are rescued":         testRescue,
			"queued experiments are limited":        testLimit,
			"a cancel reaches another's long solve": testCancel,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, newDatabase(t))
			})
		}
	})
}

func testSameFigures(t *testing.T, location string) {
	server := newQueue(t, location, Config{})
	for range 2 {
		work(t, newQueue(t, location, Config{Cores: 2}))
	}
	for _, text := range []string{sweep, `{"envs": [{"env": "tiger", "horizon": 8}], "agents": ["mls"], "width": 2}`} {
		wantLocalFigures(t, server, text, await(t, server, submit(t, server, text), store.Done))
	}
}

// Every job is done by hand, twice at once, before River hands it out a third time.
func testRepeatedJobs(t *testing.T, location string) {
	q := newQueue(t, location, Config{Cores: 1})
	id := submit(t, q, sweep)
	twice := func(job func() error) {
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() {
				if err := job(); err != nil && !errors.Is(err, errEnded) {
					t.Error(err)
				}
			})
		}
		both.Wait()
	}
	twice(func() error { return q.start(t.Context(), startTask{Experiment: id}) })
	for _, job := range envtest.Must(q.river.JobList(t.Context(), river.NewJobListParams().Kinds(simulateQueue))).Jobs {
		var task simulateTask
		if envtest.Must(0, strictjson.Trusted(job.EncodedArgs, &task)); task.Position < 2 {
			twice(func() error { return q.simulate(t.Context(), task) })
		}
	}
	work(t, q)
	wantLocalFigures(t, q, sweep, await(t, q, id, store.Done))
}

func testBriefCases(t *testing.T, location string) {
	const cases = `{"envs": [{"env": "tiger", "sweep": {"horizon": [1, 2, 3, 4, 8, 5, 6, 7, 9, 10]}}],
		"episodes": 50, "planner": "incremental-pruning"}`
	var solves atomic.Int64
	release := make(chan struct{})
	q := newQueue(t, location, Config{Cores: 1, Solver: heldSolver(8, release, &solves)})
	q.briefSeconds = math.Inf(1)
	work(t, q)
	id := submit(t, q, cases)
	envtest.WaitFor(t, "the fifth solve starts", func() bool { return solves.Load() > 0 })
	outlastSolveBudget(t, q) // the rest are then shared among new jobs
	close(release)
	e := await(t, q, id, store.Done)
	if wantLocalFigures(t, q, cases, e); e.RangesQueued != 0 {
		t.Errorf("%d ranges were queued", e.RangesQueued)
	}
}

func testPinnedModels(t *testing.T, location string) {
	ctx, q := t.Context(), newQueue(t, location, Config{})
	var ids []string
	for _, prize := range []string{"1", "2"} {
		if _, _, err := q.config.Models.Put(ctx, "coin", coin(prize)); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, submit(t, q, `{"envs": [{"env": "coin", "horizon": 2}], "episodes": 5}`))
	}
	envtest.Must(0, q.config.Models.Delete(ctx, "coin"))
	work(t, newQueue(t, location, Config{Cores: 1}))
	for i, want := range []float64{1.5, 3} {
		if got := await(t, q, ids[i], store.Done).Results[0].Agents[0].PlainMean; got != want {
			t.Errorf("mean = %v, want %v", got, want)
		}
		envtest.Must(q.Policy(ctx, store.CaseID{Experiment: ids[i]}, ""))
		envtest.Must(0, q.Delete(ctx, ids[i]))
	}
	for _, table := range []string{"contents", "content_chunks", "experiment_cases", "experiment_models"} {
		if n := rows(t, q, table); n != 0 {
			t.Errorf("%d rows are left in %s", n, table)
		}
	}
}

func testFairness(t *testing.T, location string) {
	var solves atomic.Int64
	q := newQueue(t, location, Config{Cores: 1, Solver: heldSolver(9, nil, &solves)})
	work(t, q)
	submit(t, q, `{"envs": [{"env": "tiger", "horizon": 9}]}`)
	long := submit(t, q, endless)
	envtest.WaitFor(t, "both long ones run", func() bool {
		return solves.Load() > 0 && envtest.Must(q.Get(t.Context(), long)).Progress.EpisodesDone > 0
	})
	await(t, q, submit(t, q, short), store.Done)

	e := envtest.Must(q.Cancel(t.Context(), long))
	if queued := e.RangesQueued - e.RangesDone; e.Status != store.Cancelled || queued == 0 || queued > fullWindow {
		t.Errorf("the long experiment is %s, with %d ranges queued", e.Status, queued)
	}
	if n := rows(t, q, "experiment_ranges"); n != 0 {
		t.Errorf("%d ranges are left", n)
	}
}

func testLongSolve(t *testing.T, location string) {
	var solves atomic.Int64
	release := make(chan struct{})
	q := newQueue(t, location, Config{Cores: 1, Solver: heldSolver(8, release, &solves)})
	work(t, q)
	id := submit(t, q, sweep)
	envtest.WaitFor(t, "the solve starts", func() bool { return solves.Load() > 0 })
	outlastSolveBudget(t, q) // which leaves the other cases to solve jobs
	close(release)
	wantLocalFigures(t, q, sweep, await(t, q, id, store.Done))
	if solves.Load() != 2 {
		t.Errorf("two problems took %d solves", solves.Load())
	}
}

func testStop(t *testing.T, location string) {
	var solves atomic.Int64
	first := newQueue(t, location, Config{Cores: 1, Solver: heldSolver(3, nil, &solves)})
	stop := work(t, first)
	id := submit(t, first, short)
	envtest.WaitFor(t, "the solve starts", func() bool { return solves.Load() > 0 })
	stop()
	work(t, newQueue(t, location, Config{Cores: 1, RescueAfter: time.Hour}))
	wantLocalFigures(t, first, short, await(t, first, id, store.Done))
}

func testPoison(t *testing.T, location string) {
	q := newQueue(t, location, Config{Cores: 1})
	id := submit(t, q, short)
	query(t, q, "UPDATE river_job SET attempt = 8 RETURNING id", new(int))
	work(t, q)
	if e := await(t, q, id, store.Failed); e.Error.Code != Crashed || e.Finished.IsZero() {
		t.Errorf("%+v", e.Experiment)
	}
}

// Dead workers have left jobs behind, ours and another application's.
func testRescue(t *testing.T, location string) {
	q := newQueue(t, location, Config{Cores: 1, RescueAfter: time.Second})
	set := func(id int, columns string) {
		query(t, q, fmt.Sprintf("UPDATE river_job SET attempt = 1, attempted_at = '2020-01-01 00:00:00', %s WHERE id = %d RETURNING id", columns, id), new(int))
	}
	const ended = ", finalized_at = '2020-01-01 00:00:00'"
	ours := []string{submit(t, q, short), submit(t, q, short)}
	set(1, "state = 'running'")
	set(2, "state = 'discarded'"+ended) // as another application's rescuer would leave it
	foreign := []string{
		"state = 'running', kind = 'email', queue = 'default'",
		"state = 'running', kind = 'email'",
		"state = 'running', queue = 'default'",
		"state = 'available', kind = 'email'",
		"state = 'completed', kind = 'email'" + ended,
		"state = 'discarded', kind = 'email'" + ended,
	}
	var before []*rivertype.JobRow
	for _, columns := range foreign {
		job := envtest.Must(q.river.Insert(t.Context(), startTask{}, &river.InsertOpts{Queue: startQueue})).Job
		set(int(job.ID), columns)
		before = append(before, envtest.Must(q.river.JobGet(t.Context(), job.ID)))
	}

	work(t, q)
	for _, id := range ours {
		wantLocalFigures(t, q, short, await(t, q, id, store.Done))
	}
	envtest.WaitFor(t, "our jobs are deleted", func() bool { return rows(t, q, "river_job") <= len(foreign) })
	for i, want := range before {
		if got, err := q.river.JobGet(t.Context(), want.ID); !reflect.DeepEqual(got, want) {
			t.Errorf("the job with %s became %+v (%v)", foreign[i], got, err)
		}
	}
}

func testLimit(t *testing.T, location string) {
	q := newQueue(t, location, Config{MaxQueued: 2})
	accepted := make(chan string, 6)
	var all sync.WaitGroup
	for range cap(accepted) {
		all.Go(func() {
			if e, err := q.Submit(t.Context(), request(short)); err == nil {
				accepted <- e.ID
			} else if envs.CodeOf(err) != envs.AtCapacity || !strings.Contains(err.Error(), "--max-queued") {
				t.Error(err)
			}
		})
	}
	if all.Wait(); len(accepted) != 2 {
		t.Fatalf("%d were accepted", len(accepted))
	}
	envtest.Must(q.Cancel(t.Context(), <-accepted))
	submit(t, q, short)
}

func testCancel(t *testing.T, location string) {
	var solves atomic.Int64
	server := newQueue(t, location, Config{})
	worker := newQueue(t, location, Config{Cores: 1, RescueAfter: time.Second, Solver: heldSolver(3, nil, &solves)})
	work(t, worker)
	id := submit(t, server, short)
	envtest.WaitFor(t, "the solve starts", func() bool { return solves.Load() > 0 })
	envtest.Must(server.Cancel(t.Context(), id))
	envtest.WaitFor(t, "the solve stops", func() bool { return worker.countRunning() == 0 })
	if _, err := server.Report(t.Context(), id); envs.CodeOf(err) != NotFinished {
		t.Error(err)
	}
}

func TestFailureIsReportedWithItsCause(t *testing.T) {
	q := newQueue(t, storetest.NewFile(t), Config{Cores: 1, Solver: planners.NewCache(planners.CacheOptions{
		Solve: func(context.Context, *envs.Model, planners.Settings) (*policy.Solution, error) {
			return nil, envs.Errorf(envs.Unsolvable, "the value is unbounded")
		},
	})})
	work(t, q)
	e := await(t, q, submit(t, q, short), store.Failed)
	if e.Error.Code != envs.Unsolvable || !strings.Contains(e.Error.Message, "tiger") || !strings.Contains(e.Error.Message, "unbounded") {
		t.Errorf("%+v", e.Error)
	}
}

func TestAFailedLoadReachesItsCallerAndIsNotKept(t *testing.T) {
	var cache caseCache
	get := func(load func() (*experiment.Prepared, error)) (_ *experiment.Prepared, err error) {
		defer compute.Recover(&err)
		return cache.get("key", load)
	}
	want := new(experiment.Prepared)
	panics := func() (*experiment.Prepared, error) { panic("a fault") }
	for _, load := range []func() (*experiment.Prepared, error){panics, func() (*experiment.Prepared, error) { return nil, errors.New("a fault") }} {
		if _, err := get(load); err == nil || !strings.Contains(err.Error(), "a fault") {
			t.Errorf("got %v", err)
		}
	}
	if envtest.Must(get(func() (*experiment.Prepared, error) { return want, nil })) != want || envtest.Must(get(panics)) != want {
		t.Error("the case was not kept")
	}
}

func TestAnExperimentWaitsForAFullSolver(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	solve := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		if refused.CompareAndSwap(false, true) {
			return nil, envs.Errorf(envs.AtCapacity, "too many solves are waiting")
		}
		return planners.Solve(ctx, m, s)
	}
	q := newQueue(t, t.TempDir()+"/full.db", Config{Cores: 1, Solver: planners.NewCache(planners.CacheOptions{Solve: solve})})
	work(t, q)
	wantLocalFigures(t, q, short, await(t, q, submit(t, q, short), store.Done))
}

func TestWorkOutlastsALostDatabase(t *testing.T) {
	t.Parallel()
	postgres := storetest.StartPostgres(t)
	var solves atomic.Int64
	release := make(chan struct{})
	q := newQueue(t, postgres.NewDatabase(t), Config{Cores: 1, RescueAfter: time.Second, Solver: heldSolver(8, release, &solves)})
	work(t, q)
	id := submit(t, q, sweep)
	envtest.WaitFor(t, "the solve starts", func() bool { return solves.Load() > 0 })

	postgres.Stop()
	close(release)
	envtest.WaitFor(t, "the job gives up", func() bool { return q.countRunning() == 0 })
	if _, err := q.Submit(t.Context(), request(short)); envs.CodeOf(err) != store.Unavailable {
		t.Error(err)
	}
	envtest.Must(0, postgres.Start(t.Context()))
	envtest.WaitFor(t, "the experiment ends", func() bool { return q.countUnfinished() == 0 })
	wantLocalFigures(t, q, sweep, await(t, q, id, store.Done))
}

func TestRangesCoverEveryEpisodeOnce(t *testing.T) {
	for _, cost := range []float64{0, 1e-12, 1e-6, 0.01, 100} {
		for _, episodes := range []int{1, 7, 100_000} {
			c := store.Case{Episodes: episodes, EpisodeSeconds: cost}
			for c.EpisodesQueued < episodes {
				length := rangeLength(c)
				if length < 1 || length > 1 && float64(length)*cost > longestRange {
					t.Fatalf("%+v gets a range of %d", c, length)
				}
				c.EpisodesQueued += length
			}
			if c.EpisodesQueued != episodes {
				t.Fatalf("%+v", c)
			}
		}
	}
}
