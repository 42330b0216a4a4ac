package instances

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/beliefgym/beliefgym/envs"
)

// endingsKept is how many of the latest endings are held in memory.
const endingsKept = 100_000

// endings remembers the instances that were deleted or have expired. They are stored too,
// so that a later server does not take them for instances that a crash has lost.
type endings struct {
	ended    *lru.Cache[uuid.UUID, bool]   // true for one that expired, and false for one that was deleted
	replaced *lru.Cache[string, uuid.UUID] // by the id of the lost instance
	writing  *semaphore.Weighted

	mu        sync.Mutex
	unwritten []string
}

func newEndings() endings {
	ended, _ := lru.New[uuid.UUID, bool](endingsKept) // the only error is for a size below 1
	replaced, _ := lru.New[string, uuid.UUID](endingsKept)
	return endings{ended: ended, replaced: replaced, writing: semaphore.NewWeighted(1)}
}

func (e *endings) add(id uuid.UUID, expired bool) {
	e.ended.Add(id, expired)
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.unwritten) < endingsKept {
		e.unwritten = append(e.unwritten, id.String())
	}
}

// StoreEndings waits only briefly for the database. What it misses is left for the next call.
func (r *Registry) StoreEndings(ctx context.Context) {
	const patience, perWrite = 500 * time.Millisecond, 200
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	e := &r.endings
	if e.writing.Acquire(ctx, 1) != nil {
		return
	}
	defer e.writing.Release(1)
	e.mu.Lock()
	waiting := e.unwritten
	e.mu.Unlock()
	for ids := range slices.Chunk(waiting, perWrite) {
		if r.config.Store.EndInstances(ctx, ids) != nil {
			return
		}
		e.mu.Lock()
		e.unwritten = e.unwritten[len(ids):]
		e.mu.Unlock()
	}
}

func (r *Registry) missing(id uuid.UUID) error {
	if expired, _ := r.endings.ended.Peek(id); expired {
		return envs.Errorf(Expired, "instance %s expired after %s without a call (the server's --idle-timeout): create a new one",
			id, r.config.Limits.IdleTimeout)
	}
	return envs.Errorf(envs.NotFound, "there is no instance %s: it was deleted, was lost in a crash, or lives on another server", id)
}
