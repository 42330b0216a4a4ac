// Package pace makes long computations take turns on the cores.
//
// Left to the operating system, a dozen busy threads on two cores each run for a few
// milliseconds, and a request that needs microseconds waits for them all. With turns,
// only about one thread for each core is busy at a time. Without [WithCores], as on the
// command line, nothing here has any effect.
package pace

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// turn is long beside the time that a computation takes to notice a pause.
const turn = 25 * time.Millisecond

type (
	rotaKey   struct{}
	memberKey struct{}
)

// rota lets the members at its front run, and sends them to the back after each turn.
type rota struct {
	cores int

	mu       sync.Mutex
	members  []*member
	rotating bool
}

type member struct {
	workers int
	paused  atomic.Pointer[chan struct{}] // closed on resuming; nil while running
}

// Cores is how many goroutines can be busy at once, and so the default number of workers.
func Cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// WithCores makes the computations under a context share a number of cores.
func WithCores(ctx context.Context, cores int) context.Context {
	return context.WithValue(ctx, rotaKey{}, &rota{cores: cores})
}

// Join enters a computation that keeps some goroutines busy, and calls [Err] often with
// the returned context. It goes first, so that a short one never waits. A part of a
// computation that has joined keeps the place of the whole.
func Join(ctx context.Context, workers int) (_ context.Context, leave func()) {
	r, shared := ctx.Value(rotaKey{}).(*rota)
	if !shared || ctx.Value(memberKey{}) != nil {
		return ctx, func() {}
	}
	m := &member{workers: workers}
	r.rearrange(func() { r.members = slices.Insert(r.members, 0, m) })
	return context.WithValue(ctx, memberKey{}, m), func() {
		r.rearrange(func() { r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m }) })
		m.resume()
	}
}

// Err is ctx.Err, but first waits while it is not the computation's turn.
func Err(ctx context.Context) error {
	if m, joined := ctx.Value(memberKey{}).(*member); joined {
		if paused := m.paused.Load(); paused != nil {
			select {
			case <-*paused:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

// rearrange changes the order, and then runs as many from the front as fill the cores.
func (r *rota) rearrange(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	running := r.running()
	for _, m := range r.members[:running] {
		m.resume()
	}
	for _, m := range r.members[running:] {
		m.paused.CompareAndSwap(nil, new(make(chan struct{})))
	}
	if running < len(r.members) && !r.rotating {
		r.rotating = true
		time.AfterFunc(turn, func() { r.rearrange(r.rotate) })
	}
}

func (r *rota) running() (count int) {
	for busy := 0; count < len(r.members) && busy < r.cores; count++ {
		busy += r.members[count].workers
	}
	return count
}

func (r *rota) rotate() {
	running := r.running()
	r.members, r.rotating = slices.Concat(r.members[running:], r.members[:running]), false
}

func (m *member) resume() {
	if paused := m.paused.Swap(nil); paused != nil {
		close(*paused)
	}
}
