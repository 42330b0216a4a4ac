package jobs

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/beliefgym/beliefgym/agents/experiment"
)

// keepUnused is longer than the pause between two jobs of one case.
const keepUnused = 5 * time.Second

// recentCases keeps solved cases, by the hash of their stored form, for as long as jobs keep asking for them.
type recentCases struct {
	loads   singleflight.Group
	mu      sync.Mutex
	entries map[string]recentCase
}

type recentCase struct {
	value  *experiment.Prepared
	expiry *time.Timer
}

// get returns a case, which callers that come together load once. A caller that
// gives up does not cancel the load, since others may be waiting for it.
func (r *recentCases) get(
	ctx context.Context, key string, load func(context.Context) (*experiment.Prepared, error),
) (*experiment.Prepared, error) {
	loaded := r.loads.DoChan(key, func() (any, error) {
		if value, ok := r.lookup(key); ok {
			return value, nil
		}
		value, err := load(context.WithoutCancel(ctx))
		if err == nil {
			r.put(key, value)
		}
		return value, err
	})
	select {
	case result := <-loaded:
		return result.Val.(*experiment.Prepared), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *recentCases) lookup(key string) (*experiment.Prepared, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, ok := r.entries[key]
	if ok {
		entry.expiry.Reset(keepUnused)
	}
	return entry.value, ok
}

func (r *recentCases) put(key string, value *experiment.Prepared) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries == nil {
		r.entries = map[string]recentCase{}
	}
	if _, ok := r.entries[key]; !ok {
		r.entries[key] = recentCase{value, time.AfterFunc(keepUnused, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.entries, key)
		})}
	}
}
