package finitememory

import (
	"container/heap"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// subproblem is a box that may still hold a better policy than the incumbent.
type subproblem struct {
	bound       float64
	constraints *constraint
	values      []float64 // of its relaxation
	split       split
}

// byBound is a heap with the highest bound first.
type byBound []*subproblem

func (h byBound) Len() int           { return len(h) }
func (h byBound) Less(i, j int) bool { return h[i].bound > h[j].bound }
func (h byBound) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byBound) Push(x any)        { *h = append(*h, x.(*subproblem)) }

func (h *byBound) Pop() any {
	last := (*h)[len(*h)-1]
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return last
}

// branchAndBound lowers the upper bound by splitting the box with the highest bound. When its
// memory is full it lowers that bound without keeping the parts.
type branchAndBound struct {
	relaxation
	deterministic bool
	incumbent     *incumbent
	usage         usage

	open     byBound
	mostOpen int
	working  float64 // the bound of the box from open that is being worked on
	closed   float64 // the highest bound of a box that was dropped
	boxes    int
}

func newBranchAndBound(e *evaluator, deterministic bool, b *incumbent, o policy.Options, memory int64) *branchAndBound {
	bytesPerBox := 2 * (200 + 8*e.arrivals())
	return &branchAndBound{
		relaxation:    relaxation{evaluator: e, box: newBox(e.product), budget: b.budget, options: o, values: make([]float64, e.arrivals())},
		deterministic: deterministic, incumbent: b, usage: newUsage(e.product),
		mostOpen: int(memory) / bytesPerBox, working: math.Inf(1), closed: math.Inf(-1),
	}
}

// upper bounds every policy that is better than the incumbent. It holds at every pause.
func (b *branchAndBound) upper() float64 {
	upper := max(b.working, b.closed)
	if len(b.open) > 0 {
		upper = max(upper, b.open[0].bound)
	}
	return upper
}

// isFinished reports whether no box is left.
func (b *branchAndBound) isFinished() bool { return len(b.open) == 0 && math.IsInf(b.working, -1) }

// run ends when no box is left. Nothing may be read once the work is closed.
func (b *branchAndBound) run(fullyObserved *policy.Solution) {
	b.keep(b.explore(&subproblem{bound: math.Inf(1), values: b.firstValues(fullyObserved)}, nil))
	for len(b.open) > 0 && !b.work.Closed() {
		next := heap.Pop(&b.open).(*subproblem)
		b.working = next.bound
		switch {
		case b.drop(next.bound):
		case len(b.open) < b.mostOpen:
			for _, half := range b.halves(next.constraints, next.split) {
				b.keep(b.explore(next, half))
			}
		default:
			next.bound = b.dive(next, next.bound-(next.bound-b.enough())/4)
			b.keep(next)
		}
	}
	b.working = math.Inf(-1)
}

func (b *branchAndBound) keep(p *subproblem) {
	if p != nil {
		heap.Push(&b.open, p)
	}
}

// dive splits a box depth first until no part is above a target, and returns the highest bound
// that is left. It keeps none of the parts, as in iterative deepening (Korf 1985).
func (b *branchAndBound) dive(p *subproblem, target float64) float64 {
	highest := math.Inf(-1)
	for _, half := range b.halves(p.constraints, p.split) {
		switch part := b.explore(p, half); {
		case part == nil:
		case part.bound > target:
			highest = max(highest, b.dive(part, target))
		default:
			highest = max(highest, part.bound)
		}
	}
	return highest
}

// enough is the bound at which a box is of no more interest.
func (b *branchAndBound) enough() float64 {
	const share = 0.9 // of the precision, so that rounding cannot take the final gap past it
	return b.incumbent.lower + share*b.options.Precision
}

func (b *branchAndBound) drop(bound float64) bool {
	if bound <= b.enough() {
		b.closed = max(b.closed, bound)
		return true
	}
	return false
}

// explore bounds a part of a box. It returns nil unless that part needs splitting.
func (b *branchAndBound) explore(whole *subproblem, constraints *constraint) *subproblem {
	b.boxes++
	if !b.work.Spend(workOfBox(b.box)) || !b.box.set(constraints) {
		return nil
	}
	part := &subproblem{bound: min(whole.bound, b.bound(whole.values, b.enough())), constraints: constraints}
	if b.drop(part.bound) || b.work.Closed() {
		return nil
	}
	part.values = slices.Clone(b.values)
	conflict := b.findConflict(&part.split)
	if conflict <= b.negligible() || conflict < (part.bound-b.enough())/4 {
		b.tryConsensus()
	}
	if conflict == 0 && !b.findFreedom(&part.split) {
		b.closed = max(b.closed, min(part.bound, b.boundLeaf()))
		return nil
	}
	return part
}

// tryConsensus tries the policy that is nearest to what the relaxation does.
func (b *branchAndBound) tryConsensus() {
	table := b.consensus()
	b.try(table)
	if !b.deterministic && b.model.HasIndefiniteHorizon() {
		// The value can jump where a chance falls to zero and closes a cycle.
		b.box.moveInside(table)
		b.try(table)
	}
}

func (b *branchAndBound) try(table []float64) {
	if estimate := b.estimate(b.follow(table)); b.incumbent.isWorthCertifying(b.evaluator, estimate) {
		b.incumbent.certify(b.evaluator, table, estimate)
	}
}

// boundLeaf bounds a box that cannot be split. That is exact if it holds only one behaviour.
func (b *branchAndBound) boundLeaf() float64 {
	if _, views := b.reach(b.box.most); slices.ContainsFunc(views, func(view int32) bool { return b.box.slack[view] > 0 }) {
		return math.Inf(1)
	}
	table := b.consensus()
	return b.incumbent.certify(b.evaluator, table, b.estimate(b.follow(table))).Upper
}
