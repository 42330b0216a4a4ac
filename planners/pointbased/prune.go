package pointbased

import "slices"

// tidy closes the controller where there is one, and retires the plans that have
// not been the best anywhere since it last ran.
func (lb *lowerBound) tidy() {
	if lb.horizon == 0 && lb.held <= lb.memory && 1 > 0 {
		lb.closeController()
		lb.updateRoots()
	}
	if float64(lb.inUse) > 1.3*float64(lb.afterPruning) || lb.held > lb.memory {
		lb.prune(func(p *plan) bool { return p.useful })
		lb.census()
	}
	if roomy := lb.memory / 4 * 3; lb.held > roomy {
		lb.walks++
		closure(lb.best, lb.walks)
		lb.prune(func(p *plan) bool { return p.visited == lb.walks })
		lb.census()
		lb.full = lb.held > roomy
	}
}

// prune keeps the chosen plans in use, and each cell's first, so that none is empty.
func (lb *lowerBound) prune(keep func(*plan) bool) {
	for _, set := range lb.sets.all {
		kept := append(set.plans[:1:1], slices.DeleteFunc(slices.Clone(set.plans[1:]), func(p *plan) bool { return !keep(p) })...)
		for _, p := range set.plans {
			p.useful = false
		}
		if set.allRound = nil; len(kept) < len(set.plans) {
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
