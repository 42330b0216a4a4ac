package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// writeInterval is how long an episode waits in memory, and so what a crash can lose.
const writeInterval = time.Second

// KeepWriting stores episodes until its context ends. [Service.Flush] then stores the rest.
func (s *Service) KeepWriting(ctx context.Context) {
	defer s.memoryless.stop()
	for ticks, failing := time.Tick(writeInterval), false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := s.Flush(ctx)
		switch {
		case err != nil && !failing && ctx.Err() == nil:
			s.config.Log.Error("runs are held in memory until the database takes them", zap.Error(err))
		case err == nil && failing:
			s.config.Log.Info("runs are being stored again")
		}
		failing = err != nil
	}
}

func (s *Service) markUnwritten(b *buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unwritten[b] = true
}

// MakeRoom comes before the step of a wide batch. If the writer has fallen behind, the runs that hold
// much are written by those who record them, and so slow down.
func (s *Service) MakeRoom(ctx context.Context, name string) error {
	const little = 256 << 10
	var total int64
	var own *buffer
	for _, b := range s.unwrittenBuffers(allRuns) {
		bytes := b.pendingBytes()
		if total += bytes; bytes > little && (b.name == name || strings.HasPrefix(b.name, name+"-")) { // as under run_per_env
			own = b
		}
	}
	if own == nil || s.config.Backlog == 0 || total <= s.config.Backlog {
		return nil
	}
	if err := s.drain(ctx, own); err != nil {
		return envs.WithLimit(envs.Errorf(envs.AtCapacity, "memory is full of episodes that cannot be stored yet: %v", err), "memory")
	}
	return nil
}

// Flush stores every episode that has ended. A run that cannot be written holds up no other.
func (s *Service) Flush(ctx context.Context) error { return s.flush(ctx, allRuns) }

// allRuns is no run's name, and stands for each.
const allRuns = ""

// FlushAgents stores the episodes of the runs that some agents name, for an experiment to read.
func (s *Service) FlushAgents(ctx context.Context, specs []agents.Spec) error {
	for _, spec := range specs {
		if spec.Kind() == agents.KindRun && spec.Source() != allRuns {
			if err := s.flush(ctx, spec.Source()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) flush(ctx context.Context, name string) (first error) {
	for _, b := range s.unwrittenBuffers(name) {
		err := s.drain(ctx, b)
		if envs.CodeOf(err) == store.Unavailable {
			return err // each of the others would wait as long to fail
		}
		if err != nil && first == nil {
			first = fmt.Errorf("the latest episodes of the run %q cannot be stored: %w", b.name, err)
		}
	}
	return first
}

func (s *Service) unwrittenBuffers(name string) []*buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.unwritten)), func(b *buffer) bool { return name != allRuns && name != b.name })
}

// drain writes a buffer's episodes in order: first those whose write has failed before.
func (s *Service) drain(ctx context.Context, b *buffer) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	if err := s.writeUnsent(ctx, b); err != nil {
		return err
	}
	b.unsent = b.take()
	if err := s.writeUnsent(ctx, b); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.pending == nil {
		delete(s.unwritten, b)
	}
	return nil
}

func (s *Service) writeUnsent(ctx context.Context, b *buffer) error {
	if b.unsent == nil {
		return nil
	}
	latest, positions := b.unsent.encodeLatest()
	var started int64
	err := s.store.Write(ctx, func(tx *store.Tx) error {
		run, found, err := lockRun(tx, b.name, b.id)
		if err != nil {
			return err
		}
		if !found {
			b.stop()
			return nil
		}
		err = run.apply(tx, b.unsent, latest, positions)
		started = run.Started
		return err
	})
	if err == nil {
		b.unsent = nil
		b.skipTo(started)
	}
	return err
}
