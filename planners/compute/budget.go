package compute

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// The causes for which a [Budget] stops, beside those of its context.
var (
	ErrWork   = errors.New("the work allowed has been done")
	ErrMemory = errors.New("the memory allowed is full")
)

// workBetweenChecks is how much a [Meter] counts before it reads the clock: well under
// a millisecond.
const workBetweenChecks = 200_000

// Limits is what a computation may use. A zero field means no limit, or one worker.
type Limits struct {
	Workers int
	Memory  int64 // bytes
	Work    int64
	// MoreWork is called when the work allowed is done, and gives what to add to it, or 0 to stop.
	// The whole computation waits for its answer, and so can be paused and resumed.
	MoreWork func() int64
}

// Budget is the time, work, memory and workers of one computation. Once it has stopped,
// it stays stopped. Its methods are safe for concurrent use.
type Budget struct {
	*resources
	ctx      context.Context
	deadline time.Time // zero for none
	cause    atomic.Pointer[error]
	exempt   bool // from the limit on work
}

// resources is the part of a budget that its variants share.
type resources struct {
	limits       Limits
	worked, held atomic.Int64
	allowing     sync.Mutex // guards limits.Work and limits.MoreWork
	pool         pool
	leave        func()
}

// Start begins a computation that ends with its context. The caller must call [Budget.Finish].
func Start(ctx context.Context, limits Limits) *Budget {
	b := &Budget{resources: &resources{limits: limits}}
	b.ctx, b.leave = Join(ctx, 1)
	b.deadline, _ = ctx.Deadline()
	b.pool.init(b.ctx, max(limits.Workers, 1))
	return b
}

// Finish ends the workers, and gives back the cores.
func (b *Budget) Finish() {
	b.pool.close()
	b.leave()
}

// Context is for the parts of the computation, which share its turn on the cores.
func (b *Budget) Context() context.Context { return b.ctx }

// EndingEarly is the same budget, but stops soon enough to leave some time over.
func (b *Budget) EndingEarly(spare time.Duration) *Budget {
	early := &Budget{resources: b.resources, ctx: b.ctx}
	if !b.deadline.IsZero() {
		early.deadline = b.deadline.Add(-spare)
	}
	return early
}

// Uninterrupted is the same budget for work that must not be left half done.
func (b *Budget) Uninterrupted() *Budget {
	return &Budget{resources: b.resources, ctx: context.Background(), exempt: true}
}

// Stop stops the budget, unless it has stopped already.
func (b *Budget) Stop(cause error) { b.cause.CompareAndSwap(nil, &cause) }

// Stopped reports what the last check found. It costs next to nothing.
func (b *Budget) Stopped() bool { return b.cause.Load() != nil }

// Cause says why the budget stopped, or is nil.
func (b *Budget) Cause() error {
	if cause := b.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// Exhausted waits for the computation's turn, and reports whether it must stop. It reads
// the clock itself, since a context's timer fires late while every core is busy.
func (b *Budget) Exhausted() bool {
	if err := Err(b.ctx); err != nil {
		b.Stop(err)
	} else if !b.deadline.IsZero() && time.Until(b.deadline) <= 0 {
		b.Stop(context.DeadlineExceeded)
	}
	return b.Stopped()
}

// Charge counts work that has been done, and then is [Budget.Exhausted].
func (b *Budget) Charge(work int) (exhausted bool) {
	if worked := b.worked.Add(int64(work)); !b.exempt && !b.allows(worked) {
		b.Stop(ErrWork)
	}
	return b.Exhausted()
}

func (r *resources) allows(worked int64) bool {
	r.allowing.Lock()
	defer r.allowing.Unlock()
	l := &r.limits
	for l.Work > 0 && worked > l.Work && l.MoreWork != nil {
		more := l.MoreWork()
		if l.Work += more; more == 0 {
			l.MoreWork = nil
		}
	}
	return l.Work == 0 || worked <= l.Work
}

// Reserve counts memory before it is allocated. It refuses, and counts nothing, if that
// would pass the limit.
func (b *Budget) Reserve(bytes int64) bool {
	if held := b.held.Add(bytes); b.limits.Memory > 0 && held > b.limits.Memory {
		b.Release(bytes)
		return false
	}
	return true
}

// Require is [Budget.Reserve] for memory without which the computation must stop. It reports whether to go on.
func (b *Budget) Require(bytes int64) bool {
	if !b.Reserve(bytes) {
		b.Stop(ErrMemory)
	}
	return !b.Stopped()
}

// Release gives back reserved memory.
func (b *Budget) Release(bytes int64) { b.held.Add(-bytes) }

// Held is the memory that is reserved.
func (b *Budget) Held() int64 { return b.held.Load() }

// Meter counts the work of one goroutine, and charges the budget now and then.
type Meter struct {
	*Budget
	uncharged int
}

// Spend counts some work, and reports whether to go on.
func (m *Meter) Spend(work int) bool {
	if m.uncharged += work; m.uncharged > workBetweenChecks {
		m.Flush()
	}
	return !m.Stopped()
}

// Flush charges the budget with all that has been counted.
func (m *Meter) Flush() {
	m.Charge(m.uncharged)
	m.uncharged = 0
}
