package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
	"golang.org/x/sync/semaphore"

	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners"
)

// The defaults of [Config].
const (
	DefaultMaxQueued   = 100
	DefaultRescueAfter = 15 * time.Second
)

const (
	// shortestRescue leaves time for a few heartbeats.
	shortestRescue = 100 * time.Millisecond
	// stopTimeout keeps a lost database from holding up a shutdown.
	stopTimeout = 5 * time.Second
)

// The failures that are particular to queued experiments.
const (
	NotFinished envs.Code = "not_finished"
	Crashed     envs.Code = "job_crashed"
)

// Config sets up a [Queue]. With no cores it accepts experiments and runs none.
type Config struct {
	Cores       int             // that this process keeps busy with jobs
	MaxQueued   int             // experiments that are queued or running, over the whole database
	RescueAfter time.Duration   // of silence, after which a job's worker counts as dead
	Models      *models.Library // required
	Solver      *planners.Cache // required
	Memory      *admission.Budget
	Log         *zap.Logger
	Busy        func() (done func()) // if set, is told when each job starts and ends
}

// Queue submits, runs and reads the experiments of one database.
type Queue struct {
	config  Config
	store   *store.Store
	river   *river.Client[*sql.Tx]
	metrics *metrics

	briefSeconds float64 // of an experiment's episodes, up to which the jobs that solve its cases also play them

	cores    *semaphore.Weighted // one for each range that is being played
	prepared caseCache
	solving  sync.Map // by experiment: a channel that is closed once this process has solved its current cases
	running  sync.Map // the set of this process's *attempt
}

// New makes a queue. It runs jobs only after [Queue.Start].
func New(s *store.Store, config Config) (_ *Queue, err error) {
	config.MaxQueued = cmp.Or(config.MaxQueued, DefaultMaxQueued)
	config.RescueAfter = max(cmp.Or(config.RescueAfter, DefaultRescueAfter), shortestRescue)
	config.Log = cmp.Or(config.Log, zap.NewNop())
	q := &Queue{config: config, store: s, metrics: newMetrics(), cores: semaphore.NewWeighted(int64(config.Cores))}
	q.briefSeconds = briefSeconds
	q.river, err = river.NewClient(s.QueueDriver(), q.riverConfig())
	return q, err
}

func (q *Queue) riverConfig() *river.Config {
	workers := river.NewWorkers()
	addWorker(workers, q, q.start)
	addWorker(workers, q, q.solve)
	addWorker(workers, q, q.simulate)
	river.AddWorker(workers, river.WorkFunc(q.rescue))
	const never = -1
	config := &river.Config{
		Workers:             workers,
		Logger:              warningsTo(q.config.Log),
		FetchCooldown:       river.FetchCooldownMin, // a core idles for as long as a fetch waits
		FetchOnlyKnownKinds: true,
		JobTimeout:          never,

		// The heartbeat stands in for the leader's maintenance. SQLite still needs a leader,
		// to delete River's notifications, so that one is told to leave all jobs alone.
		LeaderElectionDisabled:      q.store.IsPostgres(),
		RescueStuckJobsAfter:        100 * 365 * 24 * time.Hour,
		CompletedJobRetentionPeriod: never,
		CancelledJobRetentionPeriod: never,
		DiscardedJobRetentionPeriod: never,
	}
	if q.config.Cores > 0 {
		config.Queues = map[string]river.QueueConfig{
			startQueue:    {MaxWorkers: min(max(q.config.MaxQueued, DefaultMaxQueued), river.QueueNumWorkersMax)},
			solveQueue:    {MaxWorkers: 1},                  // a solve uses all the cores
			simulateQueue: {MaxWorkers: q.config.Cores + 1}, // one waits, so that no core idles during a commit
			slowQueue:     {MaxWorkers: q.config.Cores},
			rescueQueue:   {MaxWorkers: 1},
		}
	}
	return config
}

// warningsTo passes on River's warnings and errors, without stack traces.
func warningsTo(log *zap.Logger) *slog.Logger {
	if log.Level() < zap.WarnLevel {
		log = log.WithOptions(zap.IncreaseLevel(zap.WarnLevel))
	}
	return slog.New(zapslog.NewHandler(log.Core(), zapslog.AddStacktraceAt(slog.LevelError+1)))
}

// Start works on jobs until ctx ends. The returned function waits for that, and then
// for the unfinished jobs to be put back for the next worker.
func (q *Queue) Start(ctx context.Context) (wait func(), err error) {
	if q.config.Cores == 0 {
		return func() {}, nil
	}
	if err := q.store.WithReserve(ctx, q.river.Start); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot take jobs: %w", err))
	}
	var beating sync.WaitGroup
	beating.Go(func() { q.keepBeating(ctx) })
	return func() {
		beating.Wait()
		select {
		case <-q.river.Stopped():
		case <-time.After(stopTimeout):
			q.config.Log.Warn("stopped before all jobs were put back; they will be rescued")
		}
	}, nil
}
