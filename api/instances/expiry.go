package instances

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
)

// ExpireIdle removes instances that have gone without a call, until ctx ends.
func (r *Registry) ExpireIdle(ctx context.Context) {
	timeout := r.config.Limits.IdleTimeout
	if timeout <= 0 {
		return
	}
	ticker := time.NewTicker(min(max(timeout/10, time.Millisecond), time.Minute))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.expireUnusedSince(r.now() - timeout)
		}
	}
}

func (r *Registry) expireUnusedSince(cutoff time.Duration) {
	for in := range r.all {
		in.mu.Lock()
		if !in.closed && in.used < cutoff {
			r.expired.add(in.id)
			r.expiries.Add(1)
			r.remove(in)
		}
		in.mu.Unlock()
	}
}

// gravesKept is how many of the latest expired ids are sure to be remembered.
const gravesKept = 100_000

// graveyard remembers expired ids in two generations, so that it stays bounded.
type graveyard struct {
	mu           sync.Mutex
	newer, older map[uuid.UUID]struct{}
}

func (g *graveyard) add(id uuid.UUID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.newer == nil || len(g.newer) >= gravesKept {
		g.newer, g.older = map[uuid.UUID]struct{}{}, g.newer
	}
	g.newer[id] = struct{}{}
}

func (g *graveyard) holds(id uuid.UUID) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, newer := g.newer[id]
	_, older := g.older[id]
	return newer || older
}
