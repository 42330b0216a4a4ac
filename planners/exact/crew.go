package exact

import (
	"sync"
	"sync/atomic"
)

// worker is the scratch space of one goroutine. Holding one is the right to a core.
type worker struct {
	simplex
	values []float64
	idle   chan *worker
}

// newCrew returns one of a number of workers; the rest are idle.
func newCrew(size int, l *limits) *worker {
	idle := make(chan *worker, size)
	for range size {
		idle <- &worker{simplex: simplex{meter: meter{limits: l}}, idle: idle}
	}
	return <-idle
}

// each runs task(i) for every i below count, on this worker and on any that are
// idle, until the solve stops. Tasks may call it again.
// No result may depend on which worker runs a task.
func (w *worker) each(count int, task func(w *worker, i int)) {
	var next atomic.Int64
	work := func(w *worker) {
		for i := int(next.Add(1)) - 1; i < count && !w.stopped(); i = int(next.Add(1)) - 1 {
			task(w, i)
		}
	}
	var helpers sync.WaitGroup
	for range min(count-1, len(w.idle)) {
		select {
		case helper := <-w.idle:
			helpers.Go(func() {
				work(helper)
				w.idle <- helper
			})
		default:
		}
	}
	work(w)
	helpers.Wait()
}
