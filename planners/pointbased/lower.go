package pointbased

import (
	"math/rand/v2"
	"slices"
)

// lowerBound is the half of the search that improves the policy.
type lowerBound struct {
	*lane
	*task
	value float64
	best  []*plan // by root; these earn value
	full  bool    // the plans that earn value no longer fit in memory

	floors     []*plan
	sets       cells[planSet]
	qmdp       *qmdpBound
	random     *rand.Rand
	guides     []guide
	coarseness coarseness
	chores     housekeeping
	changed    []*planSet
	paths      []path // the latest that the upper bound has walked

	inUse, afterPruning int // plans
	held                int // bytes, counting all that was made since the last census
	walks, closures     int

	backupScratch
}

func newLowerBound(t *task, l *lane) *lowerBound {
	lb := &lowerBound{
		lane: l, task: t, sets: newCells[planSet](t.space), qmdp: newQMDPBound(t), random: rand.New(rand.NewPCG(1, 2)),
	}
	lb.value = lb.floor().over(t.model, t.horizon)
	lb.coarseness.share = coarsest
	lb.guides, lb.chores = lb.newGuides(), housekeeping{patience: 2, value: lb.value}
	return lb
}

func (t *task) floorAction() int { return safest(t.model, t.guarantees, t.horizon) }

// floor is what the safest action earns, taken blindly.
func (t *task) floor() guarantee { return t.guarantees[t.floorAction()] }

func (lb *lowerBound) run() {
	lb.layFloor()
	scout := lb.newScout()
	for !lb.full {
		if scout != nil {
			scout.keepUp()
		}
		lb.trial()
	}
	for { // the other half can still close the gap from above
		lb.idle()
	}
}

func (lb *lowerBound) trial() {
	next, began := &lb.guides[mostOwed(lb.guides)], lb.worked
	lb.backUpAlong(next.walk())
	lb.updateRoots()
	next.spent += lb.worked - began
	if lb.worked >= lb.chores.due || lb.isShortOfMemory() {
		lb.tidy(&lb.chores)
	}
}

// layFloor gives every cell its first plan, which takes the safest action for ever.
func (lb *lowerBound) layFloor() {
	action, floor := lb.floorAction(), lb.floor()
	var below []*plan
	for remaining := min(lb.horizon, 1); remaining <= lb.horizon; remaining++ {
		values := slices.Repeat([]float64{floor.over(lb.model, remaining)}, lb.widestBlock())
		stage := make([]*plan, len(lb.blocks))
		for i, from := range lb.blocks {
			stage[i] = &plan{cell: cell{remaining, i}, action: action, values: values[:len(from.states)], isFloor: true}
		}
		if remaining == 0 {
			below = stage
		}
		for i, from := range lb.blocks {
			for _, to := range from.moves[action].branches {
				if below != nil {
					stage[i].next = append(stage[i].next, below[to.target.index])
				}
			}
			lb.adopt(stage[i])
		}
		lb.floors, lb.held = append(lb.floors, stage...), lb.held+8*len(values)
		lb.full = remaining < lb.horizon && lb.isShortOfMemory()
		for lb.full {
			lb.idle()
		}
		below = stage
	}
	for _, root := range lb.roots {
		lb.best = append(lb.best, below[root.block.index])
	}
}

func (lb *lowerBound) setOf(remaining int, of *block) *planSet {
	set, _ := lb.sets.at(cell{remaining, of.index})
	return set
}

// adopt puts a new plan to use.
func (lb *lowerBound) adopt(p *plan) {
	set, _ := lb.sets.at(p.cell)
	before := set.envelope.Bytes()
	lb.use(set, p)
	p.useful = true
	lb.held += p.bytes() + copies*(set.envelope.Bytes()-before)
}

// copies is how many envelopes hold a plan: each half has its own.
const copies = lanes

func (lb *lowerBound) use(set *planSet, p *plan) {
	work := set.add(p)
	lb.inUse++
	set.cell = p.cell
	if !set.unpublished {
		set.unpublished, lb.changed = true, append(lb.changed, set)
	}
	lb.spend(work)
}

// slack is how far from the best a choice of plan may be. Summed over the steps that
// count it stays below the gap, so the search cannot stall on it.
func (lb *lowerBound) slack() float64 { return lb.coarseness.share * lb.gap() / lb.steps() }

func (lb *lowerBound) bestAt(b belief, remaining int, slack float64) (*plan, float64) {
	best, value := lb.setOf(remaining, b.block).best(b, slack, &lb.scratch)
	best.useful = true
	return best, value
}

func (lb *lowerBound) updateRoots() {
	total := 0.0
	for i, root := range lb.roots {
		if found, value := lb.bestAt(root.belief, lb.horizon, 0); value > lb.best[i].at(root.belief) {
			lb.best[i] = found
		}
		total += root.prob * lb.best[i].at(root.belief)
	}
	lb.value = total
	lb.spend(100)
}

// bulletin tells the upper bound's half which plans a cell has now.
type bulletin struct {
	cell    cell
	plans   []*plan
	edition int
}

func (lb *lowerBound) takeNews() []bulletin {
	news := make([]bulletin, len(lb.changed))
	for i, set := range lb.changed {
		news[i], set.unpublished = bulletin{set.cell, set.plans, set.edition}, false
	}
	lb.changed = lb.changed[:0]
	return news
}

func (lb *lowerBound) suggest(paths []path) {
	const kept = 256
	lb.paths = append(lb.paths, paths...)
	lb.paths = slices.Delete(lb.paths, 0, max(len(lb.paths)-kept, 0))
}
