package exact

import (
	"math"
	"slices"
)

const (
	// Entries below this share of the values' scale are rounding, not pivots.
	pivotTolerance = 1e-13
	// The ratio test may overshoot a row by this much, which favours large pivots.
	ratioSlack = 1e-15
	// A probability above this is taken for zero, not for negative.
	negativeProb = -1e-13
	// A walk has cycled if it is longer than this for each state.
	mostPivotsPerState = 30
)

// simplex finds how far a candidate vector rises above a set of rivals:
//
//	minimise lead, such that in every state s
//	    Σ_j mix_j (candidate_s - rival_js) + slack_s = lead,   Σ_j mix_j = 1,   mix, slack ≥ 0.
//
// The dual solution is the belief at which the candidate leads by most. A rival
// enters only when it is the best at the current belief (Walraven and Spaan 2017),
// and the basis inverse keeps a column only for the states whose slack is zero,
// so a pivot costs states × the belief's support, plus one scan of the rivals.
//
// Rounding in the pivots cannot cause a wrong verdict: both the mixture and the
// belief are checked against the vectors themselves.
type simplex struct {
	scanner
	meter
	rivals    *set
	states    []int32   // those on which vectors differ; row i begins with the slack of states[i]
	candidate []float64 // by row
	unit      float64   // 1 / the scale of the values

	basic    []int32     // by row: a rival's index, or ^i for the slack of states[i]
	solution []float64   // by row; the last row is the lead
	tight    []int32     // the i whose slack is not basic
	inverse  [][]float64 // the column of each tight state; spare ones lie beyond its length
	column   []float64   // of the entering variable
	belief   point
}

// verdict is what is proved of a candidate's lead.
type verdict struct {
	atMost  float64 // by a mixture of rivals
	atLeast float64 // at the belief in [simplex.belief]; -Inf if none was found
}

// solve stops once the lead is proved to be at most low, or above high.
func (lp *simplex) solve(candidate []float64, rivals *set, states []int32, scale, low, high float64) verdict {
	lp.rivals, lp.states, lp.unit = rivals, states, 1/scale
	lp.candidate = lp.candidate[:0]
	for _, state := range states {
		lp.candidate = append(lp.candidate, candidate[state])
	}
	nearest, lead := lp.closest(rivals, states, lp.candidate)
	if !lp.spend(rivals.len()*len(states)) || lead <= low {
		return verdict{lead, math.Inf(-1)}
	}
	lp.start(nearest)
	atLeast := math.Inf(-1)
	for range mostPivotsPerState * (len(states) + 1) {
		bound := lp.solution[len(states)] * scale
		if bound <= low {
			if lead = min(lead, lp.mixtureLead()); lead <= low {
				break
			}
		}
		if !lp.spend((rivals.len() + len(states)) * len(lp.tight)) {
			break
		}
		if worst := lp.readBelief(); worst >= 0 {
			if !lp.loosen(worst) {
				break
			}
			continue
		}
		rival, value := lp.best(rivals, lp.belief)
		atLeast = lp.belief.dot(candidate) - value
		if atLeast > high || slices.Contains(lp.basic, int32(rival)) || bound-atLeast <= ratioSlack*scale || !lp.admit(rival) {
			break
		}
	}
	if lead > low && atLeast <= high {
		lead = min(lead, lp.mixtureLead())
	}
	return verdict{lead, atLeast}
}

// start makes the basis of a mixture that is all one rival.
func (lp *simplex) start(rival int) {
	rows := len(lp.states) + 1
	lp.solution, lp.column = resized(lp.solution, rows), resized(lp.column, rows)
	lp.basic, lp.tight, lp.inverse = lp.basic[:0], lp.tight[:0], lp.inverse[:0]
	values, top := lp.rivals.vector(rival), 0
	for i, state := range lp.states {
		lp.basic = append(lp.basic, ^int32(i))
		if lp.solution[i] = (lp.candidate[i] - values[state]) * lp.unit; lp.solution[i] > lp.solution[top] {
			top = i
		}
	}
	lead, column := lp.solution[top], lp.tighten(int32(top))
	for i := range column {
		lp.solution[i], column[i] = lead-lp.solution[i], -1
	}
	lp.basic[top], lp.solution[top], column[top] = int32(rival), 1, 0
	lp.solution[rows-1] = lead
}

func resized(values []float64, size int) []float64 { return slices.Grow(values[:0], size)[:size] }

// tighten adds a column, still to be filled, for a slack that has left the basis.
func (lp *simplex) tighten(i int32) []float64 {
	last := len(lp.tight)
	lp.tight, lp.inverse = append(lp.tight, i), slices.Grow(lp.inverse, 1)[:last+1]
	lp.inverse[last] = resized(lp.inverse[last], len(lp.solution))
	return lp.inverse[last]
}

// readBelief reads the dual solution. If that is not a belief, it returns the
// position in tight of the most negative entry, and otherwise -1.
func (lp *simplex) readBelief() (worst int) {
	b := &lp.belief
	b.states, b.probs = b.states[:0], b.probs[:0]
	worst, least, sum := -1, negativeProb, 0.0
	for k, column := range lp.inverse {
		if prob := -column[len(column)-1]; prob > 0 {
			b.states, b.probs, sum = append(b.states, lp.states[lp.tight[k]]), append(b.probs, prob), sum+prob
		} else if prob < least {
			worst, least = k, prob
		}
	}
	for i, inverse := 0, 1/sum; i < len(b.probs); i++ {
		b.probs[i] *= inverse
	}
	return worst
}

// loosen brings the slack of a tight state into the basis.
func (lp *simplex) loosen(k int) bool {
	entering, last := ^lp.tight[k], len(lp.tight)-1
	lp.column, lp.inverse[k] = lp.inverse[k], lp.column
	lp.inverse[k], lp.inverse[last], lp.tight[k] = lp.inverse[last], lp.inverse[k], lp.tight[last]
	lp.inverse, lp.tight = lp.inverse[:last], lp.tight[:last]
	return lp.pivot(entering)
}

// admit brings a rival into the mixture.
func (lp *simplex) admit(rival int) bool {
	values := lp.rivals.vector(rival)
	excess := func(i int32) float64 { return (lp.candidate[i] - values[lp.states[i]]) * lp.unit }
	copy(lp.column, lp.solution)
	for row, variable := range lp.basic {
		if variable < 0 {
			lp.column[row] += excess(^variable)
		}
	}
	for k, i := range lp.tight {
		addScaled(lp.column, excess(i), lp.inverse[k])
	}
	return lp.pivot(int32(rival))
}

// pivot reports false if no row can leave, which only rounding can cause.
func (lp *simplex) pivot(entering int32) bool {
	row, least := -1, math.Inf(1)
	for i, entry := range lp.column[:len(lp.basic)] {
		if room := max(lp.solution[i], 0) + ratioSlack; entry > pivotTolerance && room < least*entry {
			row, least = i, room/entry
		}
	}
	if row < 0 {
		return false
	}
	if leaving := lp.basic[row]; leaving < 0 {
		column := lp.tighten(^leaving)
		clear(column)
		column[row] = 1
	}
	lp.basic[row] = entering
	reciprocal := 1 / lp.column[row]
	eliminate := func(column []float64) {
		step := column[row] * reciprocal
		addScaled(column, -step, lp.column)
		column[row] = step
	}
	eliminate(lp.solution)
	for _, column := range lp.inverse {
		eliminate(column)
	}
	return true
}

// mixtureLead is the most by which the candidate exceeds the current mixture.
func (lp *simplex) mixtureLead() float64 {
	excess, total := lp.column[:len(lp.states)], 0.0
	clear(excess)
	for row, rival := range lp.basic {
		if share := lp.solution[row]; rival >= 0 && share > 0 {
			values := lp.rivals.vector(int(rival))
			for i, state := range lp.states {
				excess[i] += share * (lp.candidate[i] - values[state])
			}
			total += share
		}
	}
	if lead := slices.Max(excess) / total; !math.IsNaN(lead) && !math.IsInf(total, 0) {
		return lead
	}
	return math.Inf(1)
}

func addScaled(sum []float64, scale float64, values []float64) {
	values = values[:len(sum)]
	for i := range sum {
		sum[i] += scale * values[i]
	}
}
