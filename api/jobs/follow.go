package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/beliefgym/beliefgym/api/store"
)

const (
	followPoll  = 100 * time.Millisecond // finds the changes that other processes make
	followPause = 20 * time.Millisecond  // between two reports
)

// Follow reports an experiment's state now and at each change, until it ends.
func (q *Queue) Follow(ctx context.Context, id string, report func(store.Experiment) error) error {
	var last store.Experiment
	for {
		changed := q.changes.next()
		e, err := q.store.Experiment(ctx, id)
		if err != nil || e.Status.Ended() {
			return err
		}
		if e.Status != last.Status || e.Progress != last.Progress {
			if err := report(e); err != nil {
				return err
			}
		}
		last = e
		time.Sleep(followPause)
		select {
		case <-changed:
		case <-time.After(followPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// signal wakes all who wait for it.
type signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// next returns a channel that the next raise closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
