// Package runs records the episodes of outside agents, with their regret.
//
// Stepping only adds to a journal in memory, whose size is bounded. Once a second,
// and before any read, each journal is written to the database in one transaction.
// A run keeps its totals, a learning curve over all its episodes, and the latest
// episodes one by one.
package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"
	"weak"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/store"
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
}

// Service records runs and reads them back.
type Service struct {
	store  *store.Store
	config Config

	mu        sync.Mutex
	journals  map[string]weak.Pointer[journal] // by run id, for as long as an instance records
	unwritten map[*journal]bool

	stop   context.CancelFunc
	writer sync.WaitGroup
}

// New returns a service that keeps its runs in a store.
func New(s *store.Store, config Config) *Service {
	return &Service{store: s, config: config, journals: map[string]weak.Pointer[journal]{}, unwritten: map[*journal]bool{}}
}

// Start begins writing in the background.
func (s *Service) Start(ctx context.Context) error {
	ctx, s.stop = context.WithCancel(ctx)
	s.writer.Go(func() { s.keepWriting(ctx) })
	return nil
}

// Stop writes what is left. Call it once stepping has stopped.
func (s *Service) Stop(ctx context.Context) error {
	s.stop()
	s.writer.Wait()
	if err := s.Flush(ctx); err != nil {
		return fmt.Errorf("the latest episodes of some runs could not be stored: %w", err)
	}
	return nil
}

// Source is an instance that records into a run.
type Source struct {
	Run            string
	Problem        problem.Problem
	Model          *envs.Model
	ExperimentSeed *uint64
	ShowsState     bool
	Restored       bool // it was recording before a restart
}

// Record returns the recorder for an instance. A new run first has its problem solved.
func (s *Service) Record(ctx context.Context, source Source) (*envs.Recorder, error) {
	if err := checkName(source.Run); err != nil {
		return nil, err
	}
	run, err := s.find(ctx, source)
	if envs.CodeOf(err) == envs.NotFound && !source.Restored {
		run, err = s.create(ctx, source)
	}
	if err == nil {
		err = s.join(ctx, run, source)
	}
	if code := envs.CodeOf(err); source.Restored && (code == envs.NotFound || code == Conflict) {
		return &envs.Recorder{Ended: func([]envs.Record) {}}, nil // its run has been deleted
	}
	if err != nil {
		return nil, err
	}
	j, err := s.journalOf(ctx, run, source.Model)
	if err != nil {
		return nil, err
	}
	recorder := &envs.Recorder{Losses: j.scorer.losses, Ended: j.ended}
	if j.scorer.values != nil {
		recorder.Loss = j.scorer.loss
	}
	return recorder, nil
}

func checkName(name string) error {
	const longest = 100
	if name == "" || utf8.RuneCountInString(name) > longest || envs.Printable(name) != name ||
		strings.TrimSpace(name) != name || strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) {
		return envs.Errorf(envs.InvalidRequest,
			"%.120q cannot name a run: use 1 to %d printable characters, with no slash and no space at either end", name, longest)
	}
	return nil
}

func (s *Service) find(ctx context.Context, source Source) (run storedRun, err error) {
	if source.ExperimentSeed != nil { // admit must see every episode that has been played
		if err := s.catchUp(ctx, func(j *journal) bool { return j.name == source.Run }); err != nil {
			return run, err
		}
	}
	err = s.store.Read(ctx, func(tx *store.Tx) error {
		if run, err = decodeRun(tx.Run(source.Run)); envs.CodeOf(err) == envs.NotFound && !source.Restored {
			return cmp.Or(s.checkRoom(tx), err)
		}
		return err
	})
	return run, err
}

func (s *Service) checkRoom(tx *store.Tx) error {
	count, err := tx.CountRuns()
	if err == nil && count >= s.config.MaxRuns {
		return envs.Errorf(envs.LimitExceeded, "the server keeps at most %d runs (--max-runs): delete some", s.config.MaxRuns)
	}
	return err
}

// create stores a new run, and returns whichever then has its name.
func (s *Service) create(ctx context.Context, source Source) (run storedRun, err error) {
	m := source.Model
	opening := account{Format: accountFormat, Problem: source.Problem, ModelHash: m.Hash(), Kind: m.Kind()}
	if err := opening.measure(ctx, s.config.Solve, m); err != nil {
		return run, err
	}
	data, err := json.Marshal(opening)
	if err != nil {
		return run, err
	}
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.AddRun(store.Run{ID: uuid.NewString(), Name: source.Run, Account: data}); err != nil {
			return err
		}
		run, err = decodeRun(tx.Run(source.Run))
		return err
	})
	return run, err
}

// join checks that an instance may record into a run, and stores what that changes.
func (s *Service) join(ctx context.Context, run storedRun, source Source) error {
	if changed, err := run.admit(source); err != nil || !changed {
		return err
	}
	return s.store.Write(ctx, func(tx *store.Tx) error {
		run, err := decodeRun(tx.LockRun(source.Run))
		if err == nil {
			_, err = run.admit(source)
		}
		if err != nil {
			return err
		}
		return run.save(tx)
	})
}

func (r *storedRun) admit(source Source) (changed bool, err error) {
	if source.Model.Hash() != r.ModelHash {
		recorded, _ := json.Marshal(r.Problem) // it was read from JSON
		return false, envs.Errorf(Conflict, "the run %q records another problem, %.200s as it was then: choose another name, or delete the run", r.Name, recorded)
	}
	if seed := source.ExperimentSeed; seed != nil {
		sameSeed := r.ExperimentSeed != nil && *r.ExperimentSeed == *seed
		switch {
		case r.ExperimentSeed != nil && !sameSeed:
			return false, envs.Errorf(Conflict, "the run %q has another experiment_seed: choose another name, or delete the run", r.Name)
		case r.Paired > 0 && !source.Restored:
			return false, envs.Errorf(Conflict, "the run %q has played its experiment's episodes already: choose another name, or delete the run", r.Name)
		}
		r.ExperimentSeed, changed = seed, !sameSeed
	}
	if source.ShowsState && !source.Model.IsMDP() && !r.SawState {
		r.SawState, changed = true, true
	}
	return changed, nil
}

// journalOf gives all of a run's instances one journal, and so one table of losses.
func (s *Service) journalOf(ctx context.Context, run storedRun, m *envs.Model) (*journal, error) {
	s.mu.Lock()
	j := s.journals[run.ID].Value()
	s.mu.Unlock()
	if j != nil {
		return j, nil
	}
	scorer, err := run.scorer(ctx, s.config.Solve, m)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	j = s.journals[run.ID].Value()
	if j == nil {
		j = &journal{id: run.ID, name: run.Name, scorer: scorer, wake: s.wake, before: run.Totals.Episodes}
		s.journals[run.ID] = weak.Make(j)
		runtime.AddCleanup(j, s.forget, run.ID)
	}
	return j, nil
}

func (s *Service) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journals[id].Value() == nil {
		delete(s.journals, id)
	}
}

// Delete removes a run. Instances that were recording into it go on unrecorded.
func (s *Service) Delete(ctx context.Context, name string) error { return s.store.DeleteRun(ctx, name) }
