package exact

import (
	"context"

	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// More workers than this would mostly wait for the steps between batches.
const mostWorkers = 8

// worker is one goroutine of a solve, with its scratch space. Once the budget has stopped,
// every loop ends early, and what it was building is thrown away.
type worker struct {
	simplex
	values     []float64
	spare      []witnessTest
	successors momdp.Successors
	backup     momdp.Backup
	index      int
	*shared
}

// shared is what the workers of a solve have in common.
type shared struct {
	workers  []*worker
	mostKept int // by one prune, once the solve has its answer; 0 for no limit
}

// startWorkers returns the caller's worker, which must call Finish.
func startWorkers(ctx context.Context, o policy.Options) *worker {
	budget := compute.Start(ctx, o.Limits(mostWorkers, o.Memory, workPerSecond))
	all := new(shared)
	for index := range budget.Workers() {
		all.workers = append(all.workers, &worker{simplex: simplex{meter: meter{compute.Meter{Budget: budget}}}, index: index, shared: all})
	}
	return all.workers[0]
}

// each is [compute.Budget.Each] with scratch space. It leaves no work uncharged, or else
// the place where an effort runs out would depend on which worker took which task.
func (w *worker) each(count int, task func(w *worker, i int)) {
	w.Flush()
	w.Each(w.index, count, func(worker, i int) {
		task(w.workers[worker], i)
		w.workers[worker].Flush()
	})
}
