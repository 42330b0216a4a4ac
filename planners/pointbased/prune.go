package pointbased

import "slices"

// housekeeping decides when the trials next pause for tidy.
type housekeeping struct {
	due      int // in work
	patience int // the trials get this many times the work that tidy took
	worked   int // when tidy last ended
	value    float64
}

// tidy closes the controller where there is one, and retires the plans that have not
// been the best anywhere for a while. It runs more often while it gains faster than trials do.
func (lb *lowerBound) tidy(chores *housekeeping) {
	const mostPatience = 8
	began, before := lb.worked, lb.value
	if lb.horizon == 0 {
		lb.closeController()
		lb.updateRoots()
	}
	if lb.inUse > lb.afterPruning+lb.afterPruning/4 || lb.isShortOfMemory() {
		lb.prune(func(p *plan) bool { return p.useful })
		lb.makeRoom()
	}
	took := lb.worked - began
	if (lb.value-before)*float64(began-chores.worked) > (before-chores.value)*float64(took) {
		chores.patience = max(chores.patience/2, 1)
	} else {
		chores.patience = min(chores.patience*2, mostPatience)
	}
	chores.worked, chores.value = lb.worked, lb.value
	chores.due = lb.worked + max(chores.patience*took, lb.worked/10)
}

func (lb *lowerBound) isShortOfMemory() bool { return lb.held+lb.qmdp.held > lb.planMemory() }

// makeRoom falls back on the plans that the policy needs, if memory is still short.
func (lb *lowerBound) makeRoom() {
	roomy := (lb.planMemory() - lb.qmdp.held) / 4 * 3
	lb.census()
	if lb.held <= roomy {
		return
	}
	lb.walks++
	closure(lb.best, lb.walks)
	lb.prune(func(p *plan) bool { return p.visited == lb.walks })
	lb.census()
	lb.full = lb.held > roomy
}

// prune keeps the chosen plans in use, and each cell's first, so that none is empty.
func (lb *lowerBound) prune(keep func(*plan) bool) {
	for _, set := range lb.sets.all {
		kept := slices.DeleteFunc(slices.Clone(set.plans), func(p *plan) bool { return p != set.plans[0] && !keep(p) })
		for _, p := range set.plans {
			p.useful = false
		}
		set.allRound = nil
		if len(kept) < len(set.plans) {
			lb.inUse -= len(set.plans)
			set.clear()
			for _, p := range kept {
				lb.use(set, p)
			}
		}
		lb.spend(100 + 20*len(kept))
	}
	lb.afterPruning = lb.inUse
}

// census counts the memory that is still alive.
func (lb *lowerBound) census() {
	alive, held := slices.Clone(lb.best), 0
	for _, set := range lb.sets.all {
		alive, held = append(alive, set.plans...), held+copies*set.envelope.Bytes()
	}
	lb.walks++
	alive = closure(alive, lb.walks)
	for _, p := range alive {
		held += p.bytes()
	}
	lb.held = held
	lb.spend(100 * len(alive))
}
