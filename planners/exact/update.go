package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

// update is one step of dynamic programming by incremental pruning:
//
//	next = prune( ∪_a  r_a ⊕ prune(P_a1 V) ⊕ … ⊕ prune(P_aZ V) ),
//
// with a prune after each cross sum ⊕. The last cross sum of each action is pruned
// as part of the union, where it meets more vectors and is pruned once, not twice.
//
// The result lies below the exact update by at most the loss returned, which is
// within the allowance unless that is finer than floats resolve. It is nil if the
// solve stops first.
func (p *problem) update(w *worker, previous valueFunction, allowance, scale float64) (next valueFunction, loss float64) {
	next, losses := make(valueFunction, len(p.Blocks)), make([]float64, len(p.Blocks))
	w.each(len(p.Blocks), func(w *worker, i int) {
		sums, spent := make([]crossSum, len(p.actions)), make([]float64, len(p.actions))
		w.each(len(p.actions), func(w *worker, k int) {
			sums[k], spent[k] = p.backUp(w, p.Blocks[i], p.actions[k], previous, allowance, scale)
		})
		if w.Stopped() {
			return
		}
		worst := slices.Max(spent)
		next[i], losses[i] = w.prune(sums, p.roots[i], allowance-worst, scale)
		losses[i] += worst
		for _, sum := range sums {
			w.Release(sum.left.bytes() + sum.right.bytes())
		}
	})
	if w.Stopped() {
		return nil, 0
	}
	return next, slices.Max(losses)
}

// backUp finds the vectors of one action, up to its last cross sum. Each prune gets
// an equal share of what the earlier ones have left of the allowance.
func (p *problem) backUp(w *worker, block *momdp.Block, action int, previous valueFunction, allowance, scale float64) (last crossSum, loss float64) {
	projections := p.projections[block.Index][action]
	width, prunesLeft := len(block.States), 2*len(projections)
	if !w.Require(2 * setBytes(1, width)) {
		return crossSum{}, 0
	}
	pruned := func(sum crossSum) *vectorSet {
		kept, lost := w.prune([]crossSum{sum}, nil, (allowance-loss)/float64(prunesLeft), scale)
		loss, prunesLeft = loss+lost, prunesLeft-1
		return kept
	}
	zero := zeroSet(width)
	last = crossSum{singleton(block.Dynamics[action].Rewards, policyTree{action: action}), zero}
	parts := make([]*vectorSet, len(projections))
	for i := range projections {
		projected := w.project(&projections[i], previous, width)
		parts[i] = projected
		if projected != nil && projected.len() > 1 {
			parts[i] = pruned(crossSum{projected, zero})
			w.Release(projected.bytes())
		} else {
			prunesLeft--
		}
		if w.Stopped() {
			return crossSum{}, 0
		}
	}
	slices.SortStableFunc(parts, func(x, y *vectorSet) int { return x.len() - y.len() })
	for i, part := range parts {
		sum := last
		last.right = part
		if i == 0 {
			continue
		}
		if sum.left.len() == 1 {
			last.left, prunesLeft = w.translate(sum), prunesLeft-1
		} else {
			last.left = pruned(sum)
		}
		w.Release(sum.left.bytes() + sum.right.bytes())
		if w.Stopped() {
			return crossSum{}, 0
		}
	}
	return last, loss
}

// project returns what each vector of the previous value function is worth a step earlier,
// if one observation comes.
func (w *worker) project(matrix *projection, previous valueFunction, width int) *vectorSet {
	source := previous[matrix.Target.Index]
	if !w.Require(setBytes(source.len(), width)) {
		return nil
	}
	projected, links := newVectorSet(width, source.len()), make([]link, source.len())
	w.values = vec.Resized(w.values, width)
	for i := 0; i < source.len() && w.spend(workOfProjection(matrix, width)); i++ {
		values, vector := w.values, source.vector(i)
		clear(values)
		for _, e := range matrix.entries {
			values[e.from] += e.weight * vector[e.to]
		}
		// Neighbours often differ only in states that cannot show this observation.
		if i == 0 || !slices.Equal(values, projected.vector(projected.len()-1)) {
			links[i] = link{matrix.index, int32(i)}
			projected.add(values, policyTree{links: links[i : i+1]})
		}
	}
	w.Release(setBytes(source.len(), width) - projected.bytes())
	return projected
}

// translate forms a cross sum with one vector on its left, which needs no pruning.
func (w *worker) translate(sum crossSum) *vectorSet {
	if !w.Require(sum.right.bytes()) {
		return nil
	}
	moved := newVectorSet(sum.right.width, sum.right.len())
	for i := 0; i < sum.right.len() && w.spend(workOfCopy(moved.width)); i++ {
		moved.add(sum.values(w, 0, int32(i)), sum.tree(0, int32(i)))
	}
	return moved
}

// updateAtRoots is an update that keeps only the best vector at each start belief.
func (p *problem) updateAtRoots(w *worker, previous valueFunction) valueFunction {
	next := make(valueFunction, len(p.Blocks))
	for i, block := range p.Blocks {
		if !w.Require(setBytes(len(p.roots[i]), len(block.States))) {
			return nil
		}
		next[i] = newVectorSet(len(block.States), len(p.roots[i]))
		for _, b := range p.roots[i] {
			best, bestAction := []float64(nil), 0
			for _, action := range p.actions {
				if values := p.backUpAt(w, b, action, previous); best == nil || b.Dot(values) > b.Dot(best) {
					best, bestAction = values, action
				}
				if w.Stopped() {
					return nil
				}
			}
			next[i].add(best, policyTree{action: bestAction})
		}
	}
	return next
}

// backUpAt is the point-based backup: an action, and then what is best after each observation.
func (p *problem) backUpAt(w *worker, b momdp.Belief, action int, previous valueFunction) []float64 {
	values, d := make([]float64, len(b.Block.States)), &b.Block.Dynamics[action]
	w.spend(w.successors.Expand(b, action, 0) + d.BackupWork())
	w.backup.Next = w.backup.Next[:0]
	for _, next := range w.successors.Beliefs {
		source := previous[next.Block.Index]
		if !w.spend(workOfScan(source, len(next.States))) {
			return values
		}
		best, _ := w.best(source, next.Belief)
		w.backup.Next = append(w.backup.Next, source.vector(best))
	}
	w.backup.Apply(values, d, p.Discount)
	return values
}

// maxDifference bounds how far one value function rises above another, at any belief.
func (p *problem) maxDifference(w *worker, over, under valueFunction, scale float64) float64 {
	const chunk = 64 // vectors; each chunk keeps its own running maximum, which ends most solves at once
	most := math.Inf(-1)
	for i := 0; i < len(over) && !w.Stopped(); i++ {
		byChunk := slices.Repeat([]float64{math.Inf(-1)}, (over[i].len()+chunk-1)/chunk)
		w.each(len(byChunk), func(w *worker, c int) {
			for j := c * chunk; j < min((c+1)*chunk, over[i].len()) && !w.Stopped(); j++ {
				byChunk[c] = max(byChunk[c], w.solve(over[i].vector(j), under[i], p.Blocks[i].Positions, scale, byChunk[c], math.Inf(1)).atMost)
			}
		})
		most = max(most, slices.Max(byChunk))
	}
	return most
}

// scaleOf bounds the size of the numbers in an update. It is never zero.
func (p *problem) scaleOf(previous valueFunction) float64 {
	least, most := p.rewards.Lower, p.rewards.Upper
	largest := 0.0
	for _, s := range previous {
		largest = max(largest, floats.Norm(s.values, math.Inf(1)))
	}
	const tiniest = 1e-200
	return max(-least, most, tiniest) + largest
}
