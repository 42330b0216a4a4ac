package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// The guides choose where the lower bound is backed up. None is best on every
// model, so they share the work evenly.

// followSeeingAgent acts as an agent that sees the state would, which finds distant
// rewards at once (Shani, Brafman and Shimony 2007).
func (lb *lowerBound) followSeeingAgent() path {
	table := lb.seeing.Policy.(*policy.Table)
	return lb.simulate(func(_ belief, state, remaining int) int { return table.Action(state, remaining) })
}

// followPolicy visits the beliefs on which the value of the present policy rests,
// and now and then one beside them.
func (lb *lowerBound) followPolicy() path {
	exploration := 0.1
	return lb.simulate(func(b belief, _, remaining int) int {
		if lb.random.Float64() < exploration {
			return lb.random.IntN(lb.actions)
		}
		best, _ := lb.bestAt(b, remaining, lb.slack())
		return best.action
	})
}

// followUpperBound goes where the other half has found the gap to be widest.
func (lb *lowerBound) followUpperBound() path {
	if len(lb.paths) == 0 {
		return lb.followPolicy()
	}
	latest := lb.paths[len(lb.paths)-1]
	lb.paths = lb.paths[:len(lb.paths)-1]
	return latest
}

// simulate plays one episode from a hidden state, and returns its beliefs.
func (lb *lowerBound) simulate(choose func(b belief, state, remaining int) int) path {
	b := lb.roots[lb.draw(len(lb.roots), func(i int) float64 { return lb.roots[i].prob })].belief
	position := b.states[lb.draw(len(b.states), func(i int) float64 { return b.probs[i] })]
	beliefs, depth := path{b}, lb.simulationDepth()
	for remaining, goesOn := lb.horizon, true; len(beliefs) < depth; {
		action := choose(b, int(b.block.states[position]), remaining)
		mv := &b.block.moves[action]
		lb.spend(lb.fan.spread(b, action, remaining) + 200 + 4*len(b.states))
		at, survives := mv.drawArrival(position, lb.random.Float64())
		if remaining, goesOn = after(remaining); !goesOn || !survives {
			break
		}
		signals := mv.sensors[at.sensor]
		next := lb.fan.children[signals[lb.draw(len(signals), func(i int) float64 { return signals[i].prob })].branch]
		if next.prob == 0 {
			break
		}
		b, position = next.clone(), at.position
		beliefs = append(beliefs, b)
	}
	return beliefs
}

// simulationDepth reaches the horizon if there is one, since every stage needs
// plans of its own. Otherwise plans found early in an episode serve late in it too.
func (lb *lowerBound) simulationDepth() int {
	if lb.horizon > 0 {
		return lb.horizon
	}
	return 2 + int(math.Min(2*lb.steps(), 100))
}

// draw picks an index by its probability.
func (lb *lowerBound) draw(count int, prob func(int) float64) int {
	u := lb.random.Float64()
	for i := range count - 1 {
		if u -= prob(i); u < 0 {
			return i
		}
	}
	return count - 1
}

func (mv *move) drawArrival(position int32, u float64) (at arrival, survives bool) {
	for link := mv.rowStart[position]; link < mv.rowStart[position+1]; link++ {
		if u -= mv.probs[link]; u < 0 {
			return mv.arrivals[mv.links[link]], true
		}
	}
	return arrival{}, false
}
