package pointbased

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

type backupScratch struct {
	successors   momdp.Successors
	backup       momdp.Backup
	tried, found []*alphaVector // by branch
}

// backUp is the point-based backup. It adds the best vector that goes on with active
// vectors, if that beats them at the belief. Actions are tried by falling QMDP value,
// until that rules out the rest.
func (lb *lowerBound) backUp(b momdp.Belief, remaining int) {
	tolerance := lb.tolerance()
	_, toBeat := lb.bestAt(b, remaining, tolerance)
	toBeat += tolerance / 2 // a smaller gain is not worth a vector
	bounds, best := lb.qmdp.actionValues(b, remaining), -1
	for action := argmax(bounds); bounds[action] > toBeat && !lb.Closed(); action = argmax(bounds) {
		bounds[action] = math.Inf(-1)
		if value := lb.lookAhead(b, action, remaining, tolerance); value > toBeat {
			best, toBeat = action, value
			lb.tried, lb.found = lb.found, lb.tried
		}
	}
	lb.share.adapt(best >= 0)
	if best < 0 {
		return
	}
	v := &alphaVector{
		where: stageBlock{remaining, b.Block.Index}, action: best, witness: b,
		values: make([]float64, len(b.Block.States)), next: slices.Clone(lb.found),
	}
	lb.computeValues(v.values, v)
	lb.add(v)
}

// lookAhead values an action at a belief, and leaves the vectors to go on with in lb.tried.
func (lb *lowerBound) lookAhead(b momdp.Belief, action, remaining int, tolerance float64) float64 {
	work := lb.successors.Expand(b, action, remaining)
	future, branches := 0.0, float64(len(lb.successors.Beliefs))
	lb.tried = lb.tried[:0]
	for _, next := range lb.successors.Beliefs {
		if next.Prob == 0 {
			lb.tried = append(lb.tried, lb.bestAtUniform(next.Block, afterStep(remaining)))
			continue
		}
		best, value := lb.bestAt(next.Belief, afterStep(remaining), tolerance/(next.Prob*branches))
		lb.tried, future = append(lb.tried, best), future+next.Prob*value
	}
	lb.spend(work)
	return lb.successors.Reward + lb.Discount*future
}

// bestAtUniform is the vector for an observation that the belief in hand rules out, and
// that other beliefs may see.
func (lb *lowerBound) bestAtUniform(block *momdp.Block, remaining int) *alphaVector {
	set, _ := lb.sets.at(stageBlock{remaining, block.Index})
	if set.atUniform == nil {
		size := len(block.States)
		uniform := momdp.Belief{Block: block, States: block.Positions, Probs: slices.Repeat([]float64{1 / float64(size)}, size)}
		set.atUniform, _ = lb.bestAt(uniform, remaining, lb.tolerance())
	}
	return set.atUniform
}

// computeValues backs up the vectors that v goes on with, and reports whether to go on.
func (lb *lowerBound) computeValues(values []float64, v *alphaVector) bool {
	lb.backup.Next = vec.Resized(lb.backup.Next, len(v.next))
	for branch, next := range v.next {
		lb.backup.Next[branch] = next.values
	}
	return lb.spend(lb.apply(&lb.backup, values, v))
}

// apply sets values to those of acting as v does and going on with backup.Next, and returns the work.
func (p *problem) apply(backup *momdp.Backup, values []float64, v *alphaVector) (work int) {
	if v.isMixture {
		clear(values)
		for _, drawn := range backup.Next {
			floats.AddScaled(values, 1/float64(len(backup.Next)), drawn)
		}
	} else {
		backup.Apply(values, p.dynamicsOf(v), p.Discount)
	}
	return p.dynamicsOf(v).BackupWork()
}

func (p *problem) dynamicsOf(v *alphaVector) *momdp.Dynamics {
	return &p.Blocks[v.where.block].Dynamics[v.action]
}

// tolerance is how far from the best a choice of vector may be. Summed over the steps that
// count it stays below the gap, so the search cannot stall on it.
func (lb *lowerBound) tolerance() float64 { return lb.share.ofGap * lb.gap() / lb.effectiveHorizon() }

// toleranceShare is the share of the gap that choices of vector may give away. The gap can
// be wide while the policy is nearly optimal, so the share falls when backups stop gaining.
type toleranceShare struct {
	ofGap          float64
	backups, gains int
}

// The limits of that share.
const coarsest, finest = 0.25, 1e-5

func (s *toleranceShare) adapt(gained bool) {
	const sample = 256
	s.backups++
	if gained {
		s.gains++
	}
	if s.backups < sample {
		return
	}
	if s.gains < sample/16 {
		s.ofGap = max(s.ofGap/2, finest)
	} else if s.gains > sample/4 {
		s.ofGap = min(s.ofGap*2, coarsest)
	}
	s.backups, s.gains = 0, 0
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
