package compute

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Left to the operating system, a dozen busy threads on two cores each run for a few
// milliseconds, and a request that needs microseconds waits for them all. With turns,
// only about one thread for each core is busy at a time. Without [WithCores], as on the
// command line, nothing in this file has any effect.

// timeSlice is long beside the time that a computation takes to notice a pause.
const timeSlice = 25 * time.Millisecond

// A computation is young for its first few slices. The young go first, the youngest foremost, so a
// short one ends soon however many long ones there are. One slice in every few is kept for the old.
const youngSlices, slicesPerOldSlice = 8, 4

type (
	schedulerKey struct{}
	memberKey    struct{}
)

// scheduler is round robin among members of one age: it lets the members at its front run, and sends them to the back after each time slice.
type scheduler struct {
	cores int

	mu       sync.Mutex
	members  []*member
	rotating bool
	slices   int
}

type member struct {
	scheduler *scheduler
	workers   int
	slices    int                           // that it has had while others waited
	paused    atomic.Pointer[chan struct{}] // closed on resuming; nil while running
}

// Cores is how many goroutines can be busy at once, and so the default number of workers.
func Cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// CoresOf is [Cores], or fewer if [WithCores] has said so.
func CoresOf(ctx context.Context) int {
	if s, shared := ctx.Value(schedulerKey{}).(*scheduler); shared {
		return min(s.cores, Cores())
	}
	return Cores()
}

// Yield lets other goroutines run, unless they have spare threads. Yielding would then
// only wake those threads, whose search for work takes the cores from requests.
func Yield() {
	if runtime.GOMAXPROCS(0) <= runtime.NumCPU() {
		runtime.Gosched()
	}
}

// WithCores makes the computations under a context share a number of cores.
func WithCores(ctx context.Context, cores int) context.Context {
	return context.WithValue(ctx, schedulerKey{}, &scheduler{cores: cores})
}

// Join enters a computation that keeps some goroutines busy, and calls [Err] often with
// the returned context. It goes first, so that a short one never waits. A part of a
// computation that has joined keeps the place of the whole, and adds its further goroutines.
func Join(ctx context.Context, workers int) (_ context.Context, leave func()) {
	s, shared := ctx.Value(schedulerKey{}).(*scheduler)
	if !shared {
		return ctx, func() {}
	}
	if ctx.Value(memberKey{}) != nil {
		further := max(workers-1, 0)
		addWorkers(ctx, further)
		return ctx, func() { addWorkers(ctx, -further) }
	}
	m := &member{scheduler: s, workers: workers}
	s.rearrange(func() { s.members = slices.Insert(s.members, 0, m) })
	return context.WithValue(ctx, memberKey{}, m), func() {
		s.rearrange(func() { s.members = slices.DeleteFunc(s.members, func(other *member) bool { return other == m }) })
		m.resume()
	}
}

// addWorkers changes the number of cores that a computation has reserved.
func addWorkers(ctx context.Context, count int) {
	if m, joined := ctx.Value(memberKey{}).(*member); joined {
		m.scheduler.rearrange(func() { m.workers += count })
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
func (s *scheduler) rearrange(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	running := s.running()
	for _, m := range s.members[:running] {
		m.resume()
	}
	for _, m := range s.members[running:] {
		m.paused.CompareAndSwap(nil, new(make(chan struct{})))
	}
	if running < len(s.members) && !s.rotating {
		s.rotating = true
		time.AfterFunc(timeSlice, func() { s.rearrange(s.rotate) })
	}
}

func (s *scheduler) running() (count int) {
	for busy := 0; count < len(s.members) && busy < s.cores; count++ {
		busy += s.members[count].workers
	}
	return count
}

func (s *scheduler) rotate() {
	running := s.running()
	for _, m := range s.members[:running] {
		m.slices++
	}
	s.members, s.rotating = slices.Concat(s.members[running:], s.members[:running]), false
	s.slices++
	slices.SortStableFunc(s.members, func(a, b *member) int {
		youngFirst := min(a.slices, youngSlices) - min(b.slices, youngSlices)
		if s.slices%slicesPerOldSlice == 0 {
			return -youngFirst
		}
		return youngFirst
	})
}

func (m *member) resume() {
	if paused := m.paused.Swap(nil); paused != nil {
		close(*paused)
	}
}
