package runs

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// writeInterval is how long an episode waits in memory, and so what a crash can lose.
const writeInterval = time.Second

// keepWriting stores episodes until its context ends.
func (s *Service) keepWriting(ctx context.Context) {
	ticker, failing := time.NewTicker(writeInterval), false
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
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

func (s *Service) wake(j *journal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unwritten[j] = true
}

// Flush stores every episode that has ended.
func (s *Service) Flush(ctx context.Context) error {
	return s.flush(ctx, func(*journal) bool { return true })
}

func (s *Service) flush(ctx context.Context, wanted func(*journal) bool) error {
	s.mu.Lock()
	journals := slices.Collect(maps.Keys(s.unwritten))
	s.mu.Unlock()
	for _, j := range journals {
		if !wanted(j) {
			continue
		}
		if err := s.drain(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

// drain writes a journal's episodes in order: first those whose write has failed before.
func (s *Service) drain(ctx context.Context, j *journal) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	if err := s.writeUnsent(ctx, j); err != nil {
		return err
	}
	j.unsent = j.take()
	if j.unsent != nil {
		j.unsent.id = uuid.NewString()
	}
	if err := s.writeUnsent(ctx, j); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.pending == nil {
		delete(s.unwritten, j)
	}
	return nil
}

func (s *Service) writeUnsent(ctx context.Context, j *journal) error {
	if j.unsent == nil {
		return nil
	}
	latest := j.unsent.encodeLatest()
	err := s.store.Write(ctx, func(tx *store.Tx) error {
		run, err := decodeRun(tx.LockRun(j.name))
		switch {
		case envs.CodeOf(err) == envs.NotFound, err == nil && run.ID != j.id:
			j.stop()
			return nil
		case err != nil:
			return err
		}
		return run.append(tx, j.unsent, latest)
	})
	if err == nil {
		j.unsent = nil
	}
	return err
}

// read runs do on a run, with every episode in it that has ended on this server.
func (s *Service) read(ctx context.Context, name string, do func(*store.Tx, *storedRun) error) error {
	if err := s.catchUp(ctx, func(j *journal) bool { return j.name == name }); err != nil {
		return err
	}
	return s.store.Read(ctx, func(tx *store.Tx) error {
		run, err := decodeRun(tx.Run(name))
		if err != nil {
			return err
		}
		return do(tx, &run)
	})
}

// catchUp flushes before a read. On a full disk what is stored can still be read,
// so that a user can see which runs to delete.
func (s *Service) catchUp(ctx context.Context, wanted func(*journal) bool) error {
	if err := s.flush(ctx, wanted); envs.CodeOf(err) != store.Full {
		return err
	}
	return nil
}
