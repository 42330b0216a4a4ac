package exact

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A batch of linear programs is over in about the time that waking a thread takes,
	// so a worker with nothing to do stays awake this long for the next.
	patience = 200 * time.Microsecond
	// More workers than this would mostly wait for the steps between batches.
	mostWorkers = 8
)

// crew is the goroutines of one solve. Each offers the loop that it is in to the others.
type crew struct {
	workers []*worker
	helpers sync.WaitGroup
	over    atomic.Bool

	events   atomic.Uint64 // counts the loops offered and finished
	sleepers atomic.Int32
	alarm    sync.Cond
}

// worker is one goroutine of a crew, with its scratch space.
type worker struct {
	simplex
	values []float64
	spare  []trial
	crew   *crew
	offer  atomic.Pointer[loop]
}

type loop struct {
	task        func(w *worker, i int)
	count       int64
	taken, done atomic.Int64
}

// newCrew returns the caller's worker. The caller must dismiss the others.
func newCrew(size int, l *limits) *worker {
	c := &crew{alarm: sync.Cond{L: &sync.Mutex{}}}
	for range min(max(size, 1), mostWorkers) {
		c.workers = append(c.workers, &worker{simplex: simplex{meter: meter{limits: l}}, crew: c})
	}
	for _, helper := range c.workers[1:] {
		c.helpers.Go(func() { helper.helpUntil(c.over.Load) })
	}
	return c.workers[0]
}

func (c *crew) dismiss() {
	c.over.Store(true)
	c.announce()
	c.helpers.Wait()
}

// each runs task(i) for every i below count, with the help of any idle worker, until
// the solve stops. Tasks may call it again. No result may depend on who runs a task.
func (w *worker) each(count int, task func(w *worker, i int)) {
	if count == 1 && !w.stopped() {
		task(w, 0)
		return
	}
	l := &loop{task: task, count: int64(count)}
	outer := w.offer.Swap(l)
	w.crew.announce()
	w.join(l)
	w.offer.Store(outer)
	w.helpUntil(func() bool { return l.done.Load() == l.count })
}

// join runs tasks of a loop until all are taken, and reports whether it got any.
func (w *worker) join(l *loop) bool {
	if l == nil || l.taken.Load() >= l.count {
		return false
	}
	var done int64
	for i := l.taken.Add(1) - 1; i < l.count; i = l.taken.Add(1) - 1 {
		done++
		if !w.stopped() {
			l.task(w, int(i))
		}
	}
	if done > 0 && l.done.Add(done) == l.count {
		w.crew.announce()
	}
	return done > 0
}

func (w *worker) helpUntil(finished func() bool) {
	for seen := w.crew.events.Load(); !finished(); seen = w.crew.events.Load() {
		helped := false
		for _, other := range w.crew.workers {
			helped = helped || other != w && w.join(other.offer.Load())
		}
		if !helped {
			w.crew.await(seen)
		}
	}
}

func (c *crew) announce() {
	c.events.Add(1)
	if c.sleepers.Load() > 0 {
		c.alarm.L.Lock()
		c.alarm.Broadcast()
		c.alarm.L.Unlock()
	}
}

// await returns once there has been an event since the count that was seen.
func (c *crew) await(seen uint64) {
	for began := time.Now(); time.Since(began) < patience; runtime.Gosched() {
		if c.events.Load() != seen {
			return
		}
	}
	c.alarm.L.Lock()
	defer c.alarm.L.Unlock()
	c.sleepers.Add(1)
	for c.events.Load() == seen {
		c.alarm.Wait()
	}
	c.sleepers.Add(-1)
}
