package pointbased

import (
	"runtime"
	"sync"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// lanes is the number of goroutines of a search: one for each bound.
const lanes = 2

// workPerSecond turns an effort into the work of one lane.
const workPerSecond = 2e9

// lane runs one half of the search in rounds of counted work, about a processor
// cycle to the unit. The halves talk only between rounds, and no clock decides
// anything but the stop, so a solve that converges is repeatable on any number of cores.
type lane struct {
	scratch vec.Scratch
	worked  int // since the start
	limit   int // the work at which the round ends
	resume  chan struct{}
	paused  chan struct{}
}

// start runs an endless loop, which must call spend often, in the lane's goroutine.
func (l *lane) start(group *sync.WaitGroup, loop func()) {
	l.resume, l.paused = make(chan struct{}), make(chan struct{}, 1)
	group.Go(func() {
		l.await()
		loop()
	})
}

// spend counts work and waits if the round is over. If the search has ended it
// does not return, so what the lane has published must be sound at every call.
func (l *lane) spend(work int) {
	l.worked += work + l.scratch.Work
	l.scratch.Work = 0
	if l.worked >= l.limit {
		l.paused <- struct{}{}
		l.await()
	}
}

// idle gives up the rest of the round.
func (l *lane) idle() { l.spend(max(l.limit-l.worked, 0)) }

func (l *lane) await() {
	if _, goesOn := <-l.resume; !goesOn {
		runtime.Goexit()
	}
}

func (l *lane) beginRound(work int) {
	l.limit = l.worked + work
	l.resume <- struct{}{}
}

func (l *lane) endRound() { <-l.paused }

func (l *lane) stop() { close(l.resume) }
