package pointbased

import "github.com/beliefgym/beliefgym/envs/vec"

const (
	// A state is left out of the choice of points if all its mass, charged as
	// overshoot, would cost less than this share of the gap.
	negligibleShare = 0.003
	// The shortlist is as long as keeps its LP about as dear as the rest of the work.
	shortlistEntries, pointsPerCandidate, longestShortlist = 32, 256, 16
)

type interpolationScratch struct {
	likely    belief // the belief in hand, without its unlikely states
	shortlist []candidate
	packing   packing
	taken     []float64 // by position; zero between uses
	rest      belief
	mixture   []float64 // by action
	padded    []float64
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
// The weights may also overshoot b in some states, if the excess is charged at what
// the worst policy earns. That keeps a few unlikely states from holding them down, as
// they do in the sawtooth bound. Any weights are sound, however they were rounded.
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
		lowerTo(values, ub.mix(b, weights, remaining, set.worst))
		ub.spend(work)
	}
	ub.spend(300 + 8*len(b.states))
}

// mix works out the bound that some weights on the shortlist give.
func (ub *upperBound) mix(b belief, weights []float64, remaining int, worst float64) []float64 {
	ub.subtract(b, weights)
	ub.mixture = vec.Resized(ub.mixture, ub.actions)
	ub.informedValues(ub.rest, remaining, ub.mixture)
	overshoot := mass(ub.rest.probs) - 1
	for i, weight := range weights {
		if p := ub.shortlist[i]; weight > 0 {
			for action, bound := range p.actions {
				ub.mixture[action] += weight * bound
			}
			p.lastUsed, overshoot = ub.trials, overshoot+weight
		}
	}
	for action := range ub.mixture {
		ub.mixture[action] -= max(overshoot, 0) * worst
	}
	return ub.mixture
}

func lowerTo(values, bounds []float64) {
	for i, bound := range bounds[:len(values)] {
		values[i] = min(values[i], bound)
	}
}

// makeShortlist finds the points that would help most if each were used alone.
func (ub *upperBound) makeShortlist(b belief, set *pointSet) {
	unlikely := negligibleShare * ub.gap() / (set.penalty + ub.gap())
	states, probs := ub.likely.states[:0], ub.likely.probs[:0]
	for i, p := range b.probs {
		if p >= unlikely {
			states, probs = append(states, b.states[i]), append(probs, p)
		}
	}
	ub.likely = belief{b.block, states, probs}
	scores := set.screen.Scores(states, probs, set.penalty, &ub.scratch)
	length := min(max(shortlistEntries/(len(states)+1), len(scores)/pointsPerCandidate, 1), longestShortlist)
	list, threshold := ub.shortlist[:0], float32(0)
	for i := vec.FirstAbove(scores, 0, threshold); i < len(scores); i = vec.FirstAbove(scores, i+1, threshold) {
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

// subtract sets the rest to what is left of a belief once the shortlist is taken out.
func (ub *upperBound) subtract(b belief, weights []float64) {
	if ub.taken == nil {
		ub.taken = make([]float64, ub.widestBlock())
	}
	taken := ub.taken
	for i, weight := range weights {
		if p := ub.shortlist[i].point; weight > 0 {
			for j, state := range p.states {
				taken[state] += weight * p.probs[j]
			}
			ub.scratch.Work += 2 * len(p.states)
		}
	}
	states, probs := vec.Resized(ub.rest.states, len(b.states)), vec.Resized(ub.rest.probs, len(b.states))
	kept := 0
	for i, state := range b.states {
		states[kept], probs[kept] = state, b.probs[i]-taken[state]
		if probs[kept] > 0 {
			kept++
		}
	}
	ub.rest = belief{b.block, states[:kept], probs[:kept]}
	clear(taken[:len(b.block.states)])
}
