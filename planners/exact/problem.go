package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/partition"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// problem is what an update reads.
type problem struct {
	*momdp.Model
	roots       [][]momdp.Belief // by block
	projections [][][]projection // by block and action, then by rising observation
	terms       int              // the most additions that go into one value of an update

	actions []int         // those that are not dominated
	rewards policy.Bounds // of those actions
}

// projection is the matrix discount × P(next state, observation | state, action).
type projection struct {
	momdp.Branch
	index   int32 // of the branch
	entries []entry
}

type entry struct {
	from, to int32
	weight   float64
}

// newProblem returns nil if the solve stops first. Unless blocks at least halve the number of
// states it makes just one, and the solution is then optimal at every belief, reachable or not.
func newProblem(w *worker, m *envs.Model) *problem {
	if w.Exhausted() || !w.Require(stateBytes*int64(m.States.Len())) {
		return nil
	}
	classes := partition.Throughout(w.Budget, m, m.States.Len()/2)
	if classes == nil {
		classes = [][]int32{vec.Indices(m.States.Len())}
	}
	p := &problem{Model: momdp.Compile(w.Budget, w.index, m, classes)}
	if p.Model == nil {
		return nil
	}
	p.findUndominatedActions()
	p.roots, p.projections = make([][]momdp.Belief, len(p.Blocks)), make([][][]projection, len(p.Blocks))
	for _, root := range p.Roots {
		p.roots[root.Block.Index] = append(p.roots[root.Block.Index], root.Belief)
	}
	for i, block := range p.Blocks {
		for action := range block.Dynamics {
			if p.projections[i] = append(p.projections[i], p.newProjections(w, block, action)); w.Stopped() {
				return nil
			}
		}
	}
	return p
}

// findUndominatedActions leaves out those with a penalty that nothing can make up for. They
// are never best, and tolerances that were set by their penalties would hide all else.
func (p *problem) findUndominatedActions() {
	steps := 0 // a long horizon may be solved as if there were none
	if p.Discount == 1 {
		steps = p.Horizon
	}
	dominated := p.DominatedBelow(steps)
	p.rewards = policy.Bounds{Lower: math.Inf(1), Upper: math.Inf(-1)}
	for action := range p.Actions.Len() {
		if rewards := p.ActionRewards(action); rewards.Upper >= dominated {
			p.actions, p.rewards = append(p.actions, action), p.rewards.Hull(rewards)
		}
	}
}

// newProjections multiplies out the two factors of an action, since an update takes one
// observation at a time.
func (p *problem) newProjections(w *worker, block *momdp.Block, action int) []projection {
	d := &block.Dynamics[action]
	projections := make([]projection, len(d.Branches))
	for i, branch := range d.Branches {
		projections[i] = projection{Branch: branch, index: int32(i)}
	}
	w.Require(projectionBytes * int64(len(projections)))
	for from, state := range block.States {
		entries := 0
		d.EachOutcome(from, func(branch, to int32, prob float64) {
			projections[branch].entries = append(projections[branch].entries, entry{int32(from), to, p.Discount * prob})
			entries++
		})
		if !w.spend(workOfListing(entries)) || !w.Require(entryBytes*int64(entries)) {
			break
		}
		p.terms = max(p.terms, len(p.Transitions(int(state), action))+len(projections))
	}
	slices.SortFunc(projections, func(x, y projection) int { return int(x.Observation - y.Observation) })
	return projections
}

// valueFunction is a set of vectors for each block.
type valueFunction []*vectorSet

// zeroValues is the value when no steps remain.
func (p *problem) zeroValues(w *worker) valueFunction {
	zero := make(valueFunction, len(p.Blocks))
	for i, b := range p.Blocks {
		if !w.spend(workOfTile(len(b.States))) || !w.Require(setBytes(1, len(b.States))) {
			return nil
		}
		zero[i] = zeroSet(len(b.States))
	}
	return zero
}

func (p *problem) valueOfStart(w *worker, values valueFunction) float64 {
	sum := 0.0
	for _, root := range p.Roots {
		sum += root.Prob * w.score(values[root.Block.Index], root.Belief)
	}
	return sum
}

func (v valueFunction) bytes() (total int64) {
	for _, s := range v {
		total += s.bytes()
	}
	return total
}

// shift adds a constant to every value.
func (v valueFunction) shift(by float64) {
	for _, s := range v {
		floats.AddConst(by, s.values)
		floats.AddConst(by, s.tiles)
	}
}
