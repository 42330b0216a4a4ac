package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

type backupScratch struct {
	fan          fan
	ceilings     []float64 // by action
	tried, found []*plan   // by branch
	nextValues   [][]float64
	mixed        []float64
}

// path is the beliefs of one trial, from a root on.
type path []belief

// backUpAlong works from the far end, so that what it learns there reaches the root.
func (lb *lowerBound) backUpAlong(beliefs path) {
	for depth, b := range slices.Backward(beliefs) {
		lb.backUp(b, max(lb.horizon-depth, 0))
	}
}

// backUp adds the best plan that goes on with plans in use, if it beats them at
// the belief (Pineau, Gordon and Thrun 2003).
func (lb *lowerBound) backUp(b belief, remaining int) {
	slack := lb.slack()
	_, toBeat := lb.bestAt(b, remaining, slack)
	toBeat += slack / 2 // a smaller gain is not worth a plan
	bounds, best := lb.qmdp.actionValues(b, remaining, &lb.ceilings, lb.lane), -1
	for {
		action := argmax(bounds)
		if bounds[action] <= toBeat {
			break
		}
		bounds[action] = math.Inf(-1)
		if value := lb.lookAhead(b, action, remaining, slack); value > toBeat {
			best, toBeat = action, value
			lb.tried, lb.found = lb.found, lb.tried
		}
	}
	lb.coarseness.note(best >= 0)
	if best < 0 {
		return
	}
	p := &plan{
		cell: cell{remaining, b.block.index}, action: best, witness: b,
		values: make([]float64, len(b.block.states)), next: slices.Clone(lb.found),
	}
	lb.assemble(p.values, p)
	lb.adopt(p)
}

// coarseness is the share of the gap that choices of plan may give away. The gap can be
// wide while the policy is nearly optimal, so the share falls when backups stop gaining.
type coarseness struct {
	share          float64
	backups, gains int
}

const coarsest, finest = 0.25, 1e-5

func (c *coarseness) note(gained bool) {
	const sample = 256
	c.backups++
	if gained {
		c.gains++
	}
	if c.backups < sample {
		return
	}
	if c.gains < sample/16 {
		c.share = max(c.share/2, finest)
	} else if c.gains > sample/4 {
		c.share = min(c.share*2, coarsest)
	}
	c.backups, c.gains = 0, 0
}

// lookAhead values an action at a belief, and leaves the plans to go on with in lb.tried.
func (lb *lowerBound) lookAhead(b belief, action, remaining int, slack float64) float64 {
	work := lb.fan.spread(b, action, remaining)
	next, _ := after(remaining)
	future := 0.0
	lb.tried = lb.tried[:0]
	for _, c := range lb.fan.children {
		if c.prob == 0 {
			lb.tried = append(lb.tried, lb.allRound(next, c.block))
			continue
		}
		best, value := lb.bestAt(c.belief, next, slack/(c.prob*float64(len(lb.fan.children))))
		lb.tried, future = append(lb.tried, best), future+c.prob*value
	}
	lb.spend(work)
	return lb.fan.reward + lb.discount*future
}

// allRound is the plan for an observation that the belief in hand rules out, and
// that other beliefs may see.
func (lb *lowerBound) allRound(remaining int, of *block) *plan {
	set := lb.setOf(remaining, of)
	if set.allRound == nil {
		size := len(of.states)
		uniform := belief{of, of.everywhere, slices.Repeat([]float64{1 / float64(size)}, size)}
		set.allRound, _ = lb.bestAt(uniform, remaining, lb.slack())
	}
	return set.allRound
}

// assemble sets values to one backup of the plans that p goes on with.
func (lb *lowerBound) assemble(values []float64, p *plan) {
	mv := &lb.blocks[p.cell.block].moves[p.action]
	lb.nextValues = vec.Resized(lb.nextValues, len(p.next))
	lb.mixed = vec.Resized(lb.mixed, len(mv.arrivals))
	for i, next := range p.next {
		lb.nextValues[i] = next.values
	}
	mv.assemble(values, lb.nextValues, lb.discount, lb.mixed)
	lb.spend(mv.cost())
}

// argmax returns the first index of the largest value.
func argmax(values []float64) int {
	best := 0
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}
