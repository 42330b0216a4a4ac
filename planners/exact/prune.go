package exact

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

// Both are shares of the scale of the values.
const (
	tieShare       = 1e-14        // expectations this close differ only by rounding
	toleranceFloor = 8 * tieShare // no prune is finer, so that a witness is never a tie
)

// crossSum stands for every sum of a vector of left and a vector of right.
type crossSum struct{ left, right *vectorSet }

// values adds two vectors in the worker's scratch space.
func (c crossSum) values(w *worker, left, right int32) []float64 {
	x, y := c.left.vector(int(left)), c.right.vector(int(right))
	w.values = vec.Resized(w.values, len(x))
	for state := range x {
		w.values[state] = x[state] + y[state]
	}
	return w.values
}

func (c crossSum) tree(left, right int32) policyTree {
	x, y := c.left.trees[left], c.right.trees[right]
	return policyTree{x.action, slices.Concat(x.links, y.links)}
}

// pruning is the state of one call to prune.
type pruning struct {
	sums             []crossSum
	states           []int32 // those on which the candidates differ
	tolerance, scale float64
	kept             *vectorSet
}

// witnessTest is a candidate, and what its last linear program showed.
type witnessTest struct {
	candidate
	advantage
	witness momdp.Belief
}

// prune returns a few vectors of some cross sums that fall short of the best of
// them all, at any belief, by at most the loss. It is Lark's filter: a candidate
// that beats the kept vectors somewhere gives a witness, and the best candidate at
// that witness is kept. The best at each seed is kept first.
//
// A candidate is dropped only for a mixture of vectors that stay. Nearly equal vectors thus
// cannot remove each other, and the loss is the largest advantage, not their sum.
//
// Candidates are tried in parallel, a batch at a time, against the vectors kept
// before that batch, so the result does not depend on the number of workers.
func (w *worker) prune(sums []crossSum, seeds []momdp.Belief, tolerance, scale float64) (kept *vectorSet, loss float64) {
	p := &pruning{
		sums: sums, states: varyingStates(w, sums), kept: &vectorSet{width: sums[0].left.width},
		tolerance: max(tolerance, toleranceFloor*scale), scale: scale,
	}
	if len(p.states) == 0 {
		p.keep(w, candidate{})
		return p.kept, 0
	}
	for _, seed := range seeds {
		p.keepBestAt(w, seed, tieShare*scale)
	}
	p.keepBestAt(w, momdp.Belief{States: p.states[:1], Probs: []float64{1}}, p.tolerance)

	untried := newCandidates(w, sums, p.states)
	batch := w.spare[:0]
	w.spare = nil // this worker may start another prune while it waits
	for size := 1; !w.Stopped(); {
		batch = untried.fill(batch, size)
		if len(batch) == 0 {
			break
		}
		p.try(w, batch)
		open, before := 0, p.kept.len()
		for i := 0; i < len(batch) && !w.Stopped(); i++ {
			if t := &batch[i]; t.atMost <= p.tolerance {
				loss = max(loss, t.atMost)
			} else if !p.resolve(w, t, p.kept.len() > before) {
				batch[open], batch[i] = batch[i], batch[open]
				open++
			}
		}
		batch, size = batch[:open], p.nextBatchSize(len(batch), open+p.kept.len()-before)
	}
	w.spare = batch
	return p.kept, loss
}

// nextBatchSize expects witnesses at the last batch's rate, and keeps them few beside
// the kept set: two in one batch that find the same vector waste a test.
func (p *pruning) nextBatchSize(tried, witnesses int) int {
	const most, keptPerWitness = 2048, 4
	return min(1+tried*p.kept.len()/(keptPerWitness*witnesses+1), 2*tried+1, most)
}

func (p *pruning) try(w *worker, batch []witnessTest) {
	const chunk, leastShared = 8, 24 // fewer tests take less time than handing them over
	run := func(w *worker, tests []witnessTest) {
		for i := 0; i < len(tests) && !w.Stopped(); i++ {
			t := &tests[i]
			t.advantage = w.solve(p.values(w, t.candidate), p.kept, p.states, p.scale, p.tolerance, p.tolerance)
			if t.atMost > p.tolerance {
				t.witness.States = append(t.witness.States[:0], w.belief.States...)
				t.witness.Probs = append(t.witness.Probs[:0], w.belief.Probs...)
			}
		}
	}
	if len(batch) < leastShared {
		run(w, batch)
		return
	}
	w.each((len(batch)+chunk-1)/chunk, func(w *worker, i int) { run(w, batch[i*chunk:min((i+1)*chunk, len(batch))]) })
}

// resolve acts on a candidate that could not be dropped, and reports whether it has
// been kept. If not, it must be tried again against the larger set.
func (p *pruning) resolve(w *worker, t *witnessTest, grown bool) bool {
	if t.atLeast > p.tolerance/2 {
		if best, kept := p.keepBestAt(w, t.witness, p.tolerance/4); kept || grown {
			return kept && best == t.candidate
		}
	} else if grown {
		return false
	}
	p.keep(w, t.candidate) // rounding left neither proof, and keeping a vector is always safe
	return true
}

func (p *pruning) values(w *worker, c candidate) []float64 {
	return p.sums[c.sum].values(w, c.left, c.right)
}

func (p *pruning) keep(w *worker, c candidate) {
	if w.mostKept > 0 && p.kept.len() >= w.mostKept {
		w.Stop(errEnoughVectors)
	}
	if w.Require(setBytes(p.kept.len()+1, p.kept.width) - p.kept.bytes()) {
		p.kept.add(p.values(w, c), p.sums[c.sum].tree(c.left, c.right))
	}
}

// keepBestAt keeps the best candidate at a belief, if it wins there by some margin.
func (p *pruning) keepBestAt(w *worker, at momdp.Belief, margin float64) (best candidate, kept bool) {
	tie, value, rank := tieShare*p.scale, math.Inf(-1), 0.0
	for i, sum := range p.sums {
		if !w.spend(workOfScan(sum.left, len(at.States)) + workOfScan(sum.right, len(at.States)) + workOfCopy(p.kept.width)) {
			return best, false
		}
		c := candidate{int32(i), w.undominatedBest(sum.left, at, tie), w.undominatedBest(sum.right, at, tie)}
		values := p.values(w, c)
		if v := at.Dot(values); v >= value-tie {
			if r := tieRank(values); v > value+tie || r > rank+tie {
				best, value, rank = c, v, r
			}
		}
	}
	kept = p.kept.len() == 0 || value-w.score(p.kept, at) > margin
	if kept {
		p.keep(w, best)
	}
	return best, kept
}

// undominatedBest breaks ties at a belief by [tieRank], so that the vector chosen
// is also the only best one somewhere near it.
func (w *worker) undominatedBest(s *vectorSet, at momdp.Belief, tie float64) int32 {
	if s.len() == 1 {
		return 0
	}
	floor := w.score(s, at) - tie
	best, rank := 0, math.Inf(-1)
	for i := vec.FirstAtLeast(w.scores, floor); i < s.len() && w.spend(s.width); {
		if r := tieRank(s.vector(i)); r > rank {
			best, rank = i, r
		}
		w.scores[i] = math.Inf(-1)
		from := i / tileLanes * tileLanes
		i = from + vec.FirstAtLeast(w.scores[from:], floor)
	}
	return int32(best)
}

// tieRank weighs the states by positive numbers that no model's own ratios match.
func tieRank(values []float64) float64 {
	sum, weight := 0.0, 1.0
	for _, value := range values {
		sum += weight * weight * value
		weight += math.Pi - 3
		if weight > 1 {
			weight -= math.Phi - 1
		}
	}
	return sum
}

// varyingStates lists the states on which not all candidates agree. The others
// cannot make one of them better than another.
func varyingStates(w *worker, sums []crossSum) (states []int32) {
	first := sums[0]
	for state := 0; state < first.left.width && w.spend(len(sums)); state++ {
		varies := func(s *vectorSet) bool {
			for i := state; i < len(s.values); i += s.width {
				if s.values[i] != s.values[state] {
					return true
				}
			}
			w.spend(s.len())
			return false
		}
		for _, sum := range sums {
			if sum.left.values[state]+sum.right.values[state] != first.left.values[state]+first.right.values[state] ||
				varies(sum.left) || varies(sum.right) {
				states = append(states, int32(state))
				break
			}
		}
	}
	return states
}
