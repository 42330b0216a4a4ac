package pointbased

import (
	"math/rand/v2"
	"slices"
)

const (
	// The tighter bound is swept until it could move by less than this share of the gap,
	settledShare = 0.02
	// and meanwhile takes at most this share of the work.
	sweepingShare = 0.7
)

// upperBound is the half of the search that proves what no policy can earn.
type upperBound struct {
	lane
	*task
	value  float64
	values []float64 // by root
	full   bool      // even the newest points no longer fit in memory

	qmdp    *qmdpBound
	tighter *tighterBound // nil until it has paid for itself
	edition int           // rises whenever those two give other values
	sets    cells[pointSet]
	held    int // bytes of points

	plans  cells[planSet] // a copy of the other half's, to measure gaps by
	news   []bulletin
	paths  []path
	random *rand.Rand
	trials int

	interpolationScratch
	trialScratch
}

func newUpperBound(t *task) *upperBound {
	return &upperBound{
		task: t, value: t.bounds.Upper, edition: 1, qmdp: newQMDPBound(t), random: rand.New(rand.NewPCG(3, 4)),
		sets: newCells[pointSet](t.space), plans: newCells[planSet](t.space),
		trialScratch: trialScratch{depthCap: firstDepthCap, lookAheads: make([]lookAhead, t.actions)},
	}
}

func (ub *upperBound) run() {
	for _, root := range ub.roots {
		ub.values = append(ub.values, ub.pointAt(root.belief, ub.horizon).value)
	}
	tightenAt, sweeping := ub.whenToTighten(), 0
	for {
		ub.updateRoots()
		began := ub.worked
		switch {
		case ub.tighter == nil && tightenAt >= 0 && ub.worked >= tightenAt:
			ub.tighten()
		case ub.tighter != nil && ub.tighter.doubt > settledShare*ub.gap() && float64(sweeping) < sweepingShare*float64(ub.worked):
			ub.tighter.improve()
			ub.edition++
			sweeping += ub.worked - began
		default:
			ub.readNews()
			ub.trial()
			ub.makeRoom()
		}
	}
}

// whenToTighten gives the work after which the tighter bound is brought in, so that
// a problem that is solved sooner never pays for it; -1 means never.
func (ub *upperBound) whenToTighten() int {
	work, bytes := ub.tighterCost()
	if work == 0 || bytes*max(ub.horizon, 1) > ub.pointMemory()/2 {
		return -1
	}
	return 2 * work * max(ub.horizon/4, 1)
}

func (ub *upperBound) tighten() {
	tighter := newTighterBound(ub.task, &ub.lane)
	if ub.horizon == 0 {
		tighter.startFrom(ub.qmdp)
	} else {
		tighter.solveStages()
	}
	ub.tighter = tighter
	ub.edition++
}

// informedValues bounds each action's value at a belief of any mass, without the points.
func (ub *upperBound) informedValues(b belief, remaining int, values []float64) {
	if ub.tighter != nil && !b.block.transient {
		ub.tighter.actionValues(b, remaining, values)
		return
	}
	copy(values, ub.qmdp.actionValues(b, remaining, &ub.padded, &ub.lane))
}

func (ub *upperBound) updateRoots() {
	total := 0.0
	for i, root := range ub.roots {
		total += root.prob * ub.values[i]
	}
	ub.value = min(ub.value, total)
	ub.spend(50 + 2*len(ub.roots))
}

func (ub *upperBound) readNews() {
	news := ub.news
	ub.news = nil
	for i, item := range slices.Backward(news) {
		set, _ := ub.plans.at(item.cell)
		if item.edition > set.edition {
			set.clear()
			set.edition = item.edition
		}
		for item.edition == set.edition && len(set.plans) < len(item.plans) {
			ub.spend(set.add(item.plans[len(set.plans)]))
		}
		news[i] = bulletin{}
	}
}

// lowerAt is the other half's bound at a belief, as of its last news.
func (ub *upperBound) lowerAt(b belief, remaining int, slack float64) float64 {
	set, _ := ub.plans.at(cell{remaining, b.block.index})
	if len(set.plans) == 0 {
		return ub.floor().over(ub.model, remaining)
	}
	_, value := set.best(b, slack, &ub.scratch)
	return value
}

func (ub *upperBound) takePaths() []path {
	paths := ub.paths
	ub.paths = nil
	return paths
}
