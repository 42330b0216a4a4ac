package pointbased

import (
	"github.com/beliefgym/beliefgym/envs/vec"
)

type interpolationScratch struct {
	padded    []float64
	likely    belief // the belief in hand, without its unlikely states
	shortlist []candidate
	packing   packing
	left      []float64 // by position; zero between uses
	rest      belief
	mixture   []float64 // by action
}

type candidate struct {
	*point
	score float32
}

// interpolate bounds each action's value at a belief. Action values are convex, so
// for any weights c with b = Σ c_i b_i + rest,
//
//	Q(b,a) ≤ Σ c_i Q(b_i,a) + informed(rest,a).
//
// The weights may also overshoot b in some states, if the excess is charged at
// what the worst policy earns. Any weights are sound, so choosing them needs no care for rounding.
func (ub *upperBound) interpolate(b belief, remaining int, values []float64) {
	set := ub.setOf(remaining, b.block)
	ub.informedValues(b, remaining, values)
	if twin, found := set.known.find(b); found {
		twin.lastUsed = ub.trials
		lowerTo(values, twin.actions)
	}
	ub.makeShortlist(b, set)
	if len(ub.shortlist) > 0 {
		weights, work := ub.packing.solve(ub.likely, ub.shortlist, set)
		lowerTo(values, ub.mix(b, remaining, weights, set.worst))
		ub.spend(work)
	}
	ub.spend(200 + 8*len(b.states))
}

func lowerTo(values, bounds []float64) {
	for i, bound := range bounds[:len(values)] {
		values[i] = min(values[i], bound)
	}
}

// makeShortlist finds the points that would help most if each were used alone.
func (ub *upperBound) makeShortlist(b belief, set *pointSet) {
	unlikely := 0.01 * ub.gap() / (set.penalty + ub.gap())
	states, probs := ub.likely.states[:0], ub.likely.probs[:0]
	for i, p := range b.probs {
		if p >= unlikely {
			states, probs = append(states, b.states[i]), append(probs, p)
		}
	}
	ub.likely = belief{b.block, states, probs}
	scores := set.screen.Scores(states, probs, set.penalty*1, &ub.scratch)
	length, list, threshold := int(8), ub.shortlist[:0], float32(0)
	for i := vec.FirstAbove(scores, 0, 0); i < len(scores); i = vec.FirstAbove(scores, i+1, threshold) {
		if len(list) < length {
			list = append(list, candidate{})
		}
		at := len(list) - 1
		for ; at > 0 && list[at-1].score < scores[i]; at-- {
			list[at] = list[at-1]
		}
		list[at] = candidate{set.points[i], scores[i]}
		if len(list) == length {
			threshold = list[length-1].score
		}
		ub.scratch.Work += 60
	}
	ub.shortlist = list
}

// mix works out the bound that some weights on the shortlist give.
func (ub *upperBound) mix(b belief, remaining int, weights []float64, worst float64) []float64 {
	if len(ub.left) < ub.widestBlock {
		ub.left = make([]float64, ub.widestBlock)
	}
	left, placed := ub.left, 0.0
	for i, weight := range weights {
		if p := ub.shortlist[i]; weight > 0 {
			for j, state := range p.states {
				left[state] -= weight * p.probs[j]
			}
			p.lastUsed, placed = ub.trials, placed+weight
			ub.scratch.Work += 2 * len(p.states)
		}
	}
	states, probs := ub.rest.states[:0], ub.rest.probs[:0]
	for i, state := range b.states {
		if p := b.probs[i] + left[state]; p > 0 {
			states, probs, placed = append(states, state), append(probs, p), placed+p
		}
	}
	clear(left[:len(b.block.states)])
	ub.rest, ub.mixture = belief{b.block, states, probs}, resized(ub.mixture, ub.actions)
	ub.informedValues(ub.rest, remaining, ub.mixture)
	overshoot := max(placed-1, 0)
	for action := range ub.mixture {
		ub.mixture[action] -= overshoot * worst
	}
	for i, weight := range weights {
		for action := 0; action < ub.actions && weight > 0; action++ {
			ub.mixture[action] += weight * ub.shortlist[i].actions[action]
		}
	}
	return ub.mixture
}
