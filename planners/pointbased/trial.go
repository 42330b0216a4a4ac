package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

const (
	// A trial aims to bring the gap at the root down to this share of itself.
	aim = 0.7
	// Near discount 1 trials would run very deep for little. The cap grows as they meet it.
	firstDepthCap = 50
	// Gaps only steer, so the lower bound may be off by this share of the target.
	steeringSlack = 1.0 / 64
)

type trialScratch struct {
	lookAheads []lookAhead // by action, at the point in hand
	visits     []visit
	excesses   []float64
	depthCap   int
}

// lookAhead is one action's children, with their upper bounds.
type lookAhead struct {
	fan
	bounds  []float64 // [branch][action]
	values  []float64 // by branch
	staying float64   // the chance that the belief stays as it is
	leaving float64   // the action's value but for that chance
}

// visit is what a trial needs on its way back through a point.
type visit struct {
	*point
	remaining int
	fresh     []bool // by action: it has been looked ahead in this trial

	action           int
	staying, leaving float64
	prob, below      float64 // of the child that the trial went on to, and its bound then
}

// trial follows the actions with the best upper bound and the observations that
// add most to the gap, until what is left is small enough, and then tightens the
// points on its way back (Smith and Simmons 2004).
func (ub *upperBound) trial() {
	ub.trials++
	target := aim * ub.gap()
	root := ub.drawChild(ub.roots, ub.values, ub.horizon, target)
	if root < 0 {
		ub.idle() // the news is on its way
		return
	}
	walked := ub.descend(ub.pointAt(ub.roots[root].belief, ub.horizon), target)
	for depth := len(walked) - 2; depth >= 0; depth-- {
		v := &ub.visits[depth]
		v.leaving += ub.discount * v.prob * (ub.visits[depth+1].value - v.below)
		ub.applyLookAhead(v.point, v.action, v.staying, v.leaving)
		ub.settle(v)
	}
	ub.values[root] = min(ub.values[root], ub.visits[0].value)
	ub.paths = append(ub.paths, walked)
}

func (ub *upperBound) descend(p *point, target float64) (walked path) {
	for remaining := ub.horizon; ; {
		v := ub.arrive(len(walked), p, remaining)
		walked = append(walked, p.belief)
		ub.settle(v)
		if len(walked) >= ub.depthCap {
			ub.depthCap++
			return walked
		}
		if p.value-ub.lowerAt(p.belief, remaining, target*steeringSlack) <= target {
			return walked
		}
		v.action, target = argmax(p.actions), target/ub.discount
		remaining, _ = after(remaining)
		ahead := &ub.lookAheads[v.action]
		branch := ub.drawChild(ahead.children, ahead.values, remaining, target)
		if branch < 0 {
			return walked
		}
		c := ahead.children[branch]
		v.staying = ahead.staying
		v.leaving = ahead.leaving
		v.prob = c.prob
		v.below = ahead.values[branch]
		p = ub.pointWith(c.belief, remaining, ahead.bounds[branch*ub.actions:][:ub.actions])
	}
}

func (ub *upperBound) arrive(depth int, p *point, remaining int) *visit {
	if depth == len(ub.visits) {
		ub.visits = append(ub.visits, visit{fresh: make([]bool, ub.actions)})
	}
	v := &ub.visits[depth]
	v.point, v.remaining = p, remaining
	clear(v.fresh)
	return v
}

// settle looks ahead with the best action until that stays the best. The others
// cannot change the point's value, so they are left alone.
func (ub *upperBound) settle(v *visit) {
	for action := argmax(v.actions); !v.fresh[action]; action = argmax(v.actions) {
		v.fresh[action] = true
		ahead := &ub.lookAheads[action]
		ub.lookAhead(ahead, v, action)
		ub.applyLookAhead(v.point, action, ahead.staying, ahead.leaving)
	}
}

func (ub *upperBound) lookAhead(ahead *lookAhead, v *visit, action int) {
	ub.spend(ahead.spread(v.belief, action, v.remaining))
	next, _ := after(v.remaining)
	ahead.bounds = vec.Resized(ahead.bounds, len(ahead.children)*ub.actions)
	ahead.values = vec.Resized(ahead.values, len(ahead.children))
	ahead.staying, ahead.leaving = 0, ahead.reward
	for branch, c := range ahead.children {
		ahead.values[branch] = math.Inf(-1)
		if c.prob == 0 {
			continue
		}
		if next == v.remaining && c.same(v.belief) {
			ahead.staying += c.prob
			continue
		}
		bounds := ahead.bounds[branch*ub.actions:][:ub.actions]
		ub.interpolate(c.belief, next, bounds)
		ahead.values[branch] = slices.Max(bounds)
		ahead.leaving += ub.discount * c.prob * ahead.values[branch]
	}
}

// applyLookAhead tightens an action's bound. Where the action may leave the belief
// as it is, the point's value stands on both sides, and is solved for.
func (ub *upperBound) applyLookAhead(p *point, action int, staying, leaving float64) {
	value := 0.0
	if staying > 0 {
		value = leaving / (1 - ub.discount*staying)
		for other, bound := range p.actions {
			if other != action {
				value = max(value, bound)
			}
		}
	}
	p.tighten(action, leaving+ub.discount*staying*value)
}

// drawChild picks a child by the square of its chance times the excess of its gap over
// the target, since always taking the largest can stall. It returns -1 if none exceeds it.
func (ub *upperBound) drawChild(children []child, uppers []float64, remaining int, target float64) int {
	total := 0.0
	ub.excesses = vec.Resized(ub.excesses, len(children))
	for i, c := range children {
		if c.prob > 0 && !math.IsInf(uppers[i], -1) {
			excess := max(uppers[i]-ub.lowerAt(c.belief, remaining, target*steeringSlack)-target, 0)
			total += (c.prob * excess) * (c.prob * excess)
		}
		ub.excesses[i] = total
		ub.spend(0)
	}
	u := ub.random.Float64() * total
	return slices.IndexFunc(ub.excesses, func(sum float64) bool { return sum > u })
}
