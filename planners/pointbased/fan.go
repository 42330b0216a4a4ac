package pointbased

import (
	"github.com/beliefgym/beliefgym/envs/vec"
)

// Mass below this is dropped: it is far below rounding, and on its way to the slow subnormals.
const vanishingMass = 1e-40

// fan holds the beliefs that can follow one move, until its next use.
type fan struct {
	reward   float64
	children []child // by branch; one that cannot happen has probability 0

	reached []float64 // by arrival; zero between uses
	ends    []int32   // by branch
	states  []int32
	probs   []float64
}

// spread fills the fan from a belief, and returns the work done.
func (f *fan) spread(b belief, action, remaining int) (work int) {
	mv := &b.block.moves[action]
	f.reward, f.children = vec.SparseDot(mv.rewards, b.states, b.probs), f.children[:0]
	if _, goesOn := after(remaining); !goesOn {
		return len(b.states)
	}
	first, last := f.predict(b, mv)
	f.weigh(mv, first, last)
	work = 60 + 8*len(b.states) + max(last-first, 0)
	for i, to := range mv.branches {
		next := child{belief: belief{to.target, f.states[to.offset:f.ends[i]], f.probs[to.offset:f.ends[i]]}}
		work += 20 + 5*len(next.states)
		if mv.repeats {
			next.mergeRepeats()
		}
		next.normalise()
		f.children = append(f.children, next)
	}
	return work
}

// predict spreads the belief over the arrivals, and returns the range that it reached.
func (f *fan) predict(b belief, mv *move) (first, last int) {
	if len(f.reached) < len(mv.arrivals) {
		f.reached = make([]float64, len(mv.arrivals))
	}
	low, high, reached := int32(len(mv.arrivals)), int32(-1), f.reached
	for i, state := range b.states {
		p := b.probs[i]
		for link := mv.rowStart[state]; link < mv.rowStart[state+1]; link++ {
			to := mv.links[link]
			reached[to] += p * mv.probs[link]
			low, high = min(low, to), max(high, to)
		}
	}
	return int(low), int(high)
}

// weigh shares each arrival's mass among its branches.
func (f *fan) weigh(mv *move, first, last int) {
	f.ends = vec.Resized(f.ends, len(mv.branches))
	f.states = vec.Resized(f.states, mv.signals)
	f.probs = vec.Resized(f.probs, mv.signals)
	ends, states, probs := f.ends, f.states, f.probs
	for i, to := range mv.branches {
		ends[i] = to.offset
	}
	for i := first; i <= last; i++ {
		mass := f.reached[i]
		f.reached[i] = 0
		if mass < vanishingMass {
			continue
		}
		at := mv.arrivals[i]
		for _, s := range mv.sensors[at.sensor] {
			end := ends[s.branch]
			states[end], probs[end] = at.position, mass*s.prob
			ends[s.branch] = end + 1
		}
	}
}

func (c *child) mergeRepeats() {
	kept := 0
	for i, state := range c.states {
		if kept > 0 && c.states[kept-1] == state {
			c.probs[kept-1] += c.probs[i]
			continue
		}
		c.states[kept], c.probs[kept] = state, c.probs[i]
		kept++
	}
	c.states, c.probs = c.states[:kept], c.probs[:kept]
}

func (c *child) normalise() {
	total := mass(c.probs)
	if total < vanishingMass {
		return
	}
	scale := 1 / total
	for i := range c.probs {
		c.probs[i] *= scale
	}
	c.prob = total
}
