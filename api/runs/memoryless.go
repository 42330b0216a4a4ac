package runs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners"
)

// longestWait is how long a read waits for its run's memoryless baseline.
const longestWait = 3 * time.Second

// memorylessSolve is a solve that no request waits for.
type memorylessSolve struct {
	run    string
	cancel context.CancelFunc
	done   <-chan struct{}
}

// memorylessSolves are those that are under way.
type memorylessSolves struct {
	mu      sync.Mutex
	byRun   map[string]memorylessSolve // by run id
	stopped bool
}

// addMemoryless completes the baselines of a POMDP's runs in the background, with one solve.
// If that fails, the next instance to join a run tries again.
func (s *Service) addMemoryless(ctx context.Context, runs []storedRun, m *envs.Model) {
	all := &s.memoryless
	all.mu.Lock()
	defer all.mu.Unlock()
	runs = slices.DeleteFunc(runs, func(run storedRun) bool {
		_, begun := all.byRun[run.ID]
		return begun || run.Baseline == nil || run.Baseline.Memoryless != nil
	})
	if len(runs) == 0 || all.stopped || m.IsMDP() {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	for _, run := range runs {
		all.byRun[run.ID] = memorylessSolve{run.Name, cancel, done}
	}
	go func() {
		defer close(done)
		defer cancel()
		if err := s.storeMemoryless(ctx, runs, m); err != nil && ctx.Err() == nil {
			s.config.Log.Warn("a run has no memoryless baseline yet", zap.String("run", runs[0].Name), zap.Error(err))
		}
		all.mu.Lock()
		defer all.mu.Unlock()
		for _, run := range runs {
			delete(all.byRun, run.ID)
		}
	}()
}

func (s *Service) storeMemoryless(ctx context.Context, runs []storedRun, m *envs.Model) error {
	var memoryless planners.Optimum
	err := admission.RunApart(ctx, func(ctx context.Context) (err error) {
		memoryless, err = planners.SolveMemoryless(ctx, planners.CountingWork(s.config.Solve), m, 0)
		return err
	})
	if err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx *store.Tx) error {
		for _, run := range runs {
			stored, found, err := lockRun(tx, run.Name, run.ID)
			if found {
				shown, _ := stored.shownBaseline()
				stored.Baseline.Memoryless = memoryless.Within(shown, m)
				err = stored.save(tx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (all *memorylessSolves) list() []memorylessSolve {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Values(all.byRun))
}

// await gives a run's solve a moment to end.
func (all *memorylessSolves) await(ctx context.Context, run string) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for _, solve := range all.list() {
		if solve.run == run {
			select {
			case <-solve.done:
			case <-ctx.Done():
			}
		}
	}
}

// stop ends the solves, and lets no more begin.
func (all *memorylessSolves) stop() {
	all.mu.Lock()
	all.stopped = true
	all.mu.Unlock()
	for _, solve := range all.list() {
		solve.cancel()
		<-solve.done
	}
}
