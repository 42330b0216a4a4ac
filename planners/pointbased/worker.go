package pointbased

import (
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// worker runs one side of a search. It may pause wherever it spends work, so what it
// has published must be sound there. Once it is closed, every loop must end early.
type worker struct {
	compute.Coroutine
	scratch vec.Scratch
}

// count notes work where the side must not pause. The next spend includes it.
func (w *worker) count(work int) { w.scratch.Work += work }

// spend counts work, pauses if the round is over, and reports whether to go on.
func (w *worker) spend(work int) bool {
	work, w.scratch.Work = work+w.scratch.Work, 0
	return w.Spend(work)
}

// checkpoint is a place to pause in a loop whose work has been counted.
func (w *worker) checkpoint() bool { return w.spend(0) }

// maintenanceSchedule decides when one side's trials next pause for a task that covers all that it knows.
type maintenanceSchedule struct {
	due        int     // in work
	ratio      int     // the trials get this many times the work that the task took
	leastShare float64 // and at least this share of all the work so far
	worked     int     // when the task last ended
	value      float64 // the side's value then
}

// run does the task. It comes due sooner while it raises the value faster than trials do.
func (s *maintenanceSchedule) run(w *worker, value func() float64, task func()) {
	const largestRatio = 8
	began, before := w.Worked(), value()
	task()
	took := w.Worked() - began
	if (value()-before)*float64(began-s.worked) > (before-s.value)*float64(took) {
		s.ratio = max(s.ratio/2, 1)
	} else {
		s.ratio = min(s.ratio*2, largestRatio)
	}
	s.worked, s.value = w.Worked(), value()
	s.due = w.Worked() + max(s.ratio*took, int(s.leastShare*float64(w.Worked())))
}
