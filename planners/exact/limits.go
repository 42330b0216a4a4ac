package exact

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/beliefgym/beliefgym/planners/pace"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// workBetweenLooks is the arithmetic between looks at the clock: well under a millisecond.
const workBetweenLooks = 200_000

// workPerSecond turns an effort into arithmetic.
const workPerSecond = 6e9

// limits is the time and the memory that the workers of a solve share. Once either
// runs out, every loop ends early, and what it was building is thrown away.
type limits struct {
	ctx      context.Context
	memory   int64
	effort   time.Duration // 0 for no limit
	worked   atomic.Int64
	mostKept int // by one prune, once the solve has its answer; 0 for no limit
	held     atomic.Int64
	reason   atomic.Pointer[policy.StopReason]
}

func (l *limits) stopped() bool { return l.reason.Load() != nil }

func (l *limits) stop(reason policy.StopReason) { l.reason.CompareAndSwap(nil, &reason) }

// look reads the time itself, since a context's timer fires late while every core is busy.
func (l *limits) look() {
	if deadline, ok := l.ctx.Deadline(); pace.Err(l.ctx) != nil || ok && time.Until(deadline) <= 0 {
		l.stop(policy.Interrupted(l.ctx))
	}
}

// reserve accounts for memory before it is allocated, and reports whether to go on.
func (l *limits) reserve(bytes int64) bool {
	if l.held.Add(bytes) > l.memory {
		l.stop(policy.MemoryLimit)
	}
	return !l.stopped()
}

func (l *limits) release(bytes int64) { l.held.Add(-bytes) }

// meter is one goroutine's view of the limits.
type meter struct {
	*limits
	work int
}

// spend counts some arithmetic, and reports whether to go on.
func (m *meter) spend(work int) bool {
	const overhead = 100 // of whatever the caller does around it
	m.work += work + overhead
	if m.work > workBetweenLooks {
		if worked := m.worked.Add(int64(m.work)); m.effort > 0 && float64(worked) > m.effort.Seconds()*workPerSecond {
			m.stop(policy.Timeout)
		}
		m.work = 0
		m.look()
	}
	return !m.stopped()
}
