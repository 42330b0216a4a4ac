package runs

import (
	"context"
	"sync"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/weakmap"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// Conflict is the failure of a request that contradicts what a run already holds.
const Conflict envs.Code = "run_conflict"

// Config is what a [Service] needs.
type Config struct {
	Solve   planners.Solver
	Log     *zap.Logger
	MaxRuns int
	Backlog int64 // bytes of episodes that may wait to be written; 0 for any amount
}

// Service records runs and reads them back.
type Service struct {
	store  *store.Store
	config Config

	buffers weakmap.Map[buffer] // by run id
	scorers weakmap.Map[scorer] // of MDPs, by their hash
	reads   *semaphore.Weighted

	mu        sync.Mutex
	unwritten map[*buffer]bool

	memoryless memorylessSolves
}

// New returns a service that keeps its runs in a store.
func New(s *store.Store, config Config) *Service {
	return &Service{
		store: s, config: config, reads: semaphore.NewWeighted(concurrentReads), unwritten: map[*buffer]bool{},
		memoryless: memorylessSolves{byRun: map[string]memorylessSolve{}},
	}
}

// Source is an instance that records into a run.
type Source struct {
	Run, Group     string
	PerEnv         int // if not 0, it has so many environments, and each is a run
	Problem        problem.Problem
	Model          *envs.Model
	ExperimentSeed *uint64
	ShowsState     bool
	Shown          []string // all that its agent is sent

	resumed bool // see [Service.Resume]
}

// bufferOf gives all of a run's instances one buffer.
func (s *Service) bufferOf(ctx context.Context, run storedRun, m *envs.Model) (*buffer, error) {
	b, err := s.buffers.Get(run.ID, func() (*buffer, error) {
		scorer, err := s.scorerOf(ctx, &run.header, m)
		return &buffer{id: run.ID, name: run.Name, scorer: scorer, markUnwritten: s.markUnwritten}, err
	})
	if err == nil {
		b.skipTo(run.Started)
	}
	return b, err
}
