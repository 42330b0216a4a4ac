package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

// mixtureLP chooses the weights of a few points under a belief. It solves
//
//	max Σ_i c_i gain_i − Σ_s penalty_s max(Σ_i c_i b_i(s) − b(s), 0),  c ≥ 0
//
// by the simplex method, in which a slack may pass through zero at its penalty
// (Barrodale and Roberts 1973).
type mixtureLP struct {
	width          int       // the points, padded
	tableau        []float64 // a row for each state, then the reduced costs
	solution       []float64 // the value of each row's variable
	rows, columns  []variable
	pivot, factors []float64
	ratios         []float64
	rowOf          []int32 // by position, counted from 1; zero between uses
	weights        []float64
}

// variable is the weight of a point, or the slack of a state.
type variable struct {
	point   int     // -1 for a slack
	penalty float64 // for changing sign; a weight may not
}

const (
	// A smaller entry would magnify rounding if it were the pivot.
	smallestPivot = 1e-9
	// A gain below this share of the penalty is rounding.
	smallestGain = 1e-12
	// Any weights will do, so a cap on pivots is all the guard against cycling that is needed.
	pivotsPerPoint = 3
)

// solve returns a weight for each point, and the work done.
func (lp *mixtureLP) solve(b momdp.Belief, points []candidate, set *pointSet) (weights []float64, work int) {
	work = lp.load(b, points, set)
	for range pivotsPerPoint * len(points) {
		column := lp.entering(smallestGain * set.penalty)
		if column < 0 {
			break
		}
		row := lp.leaving(column)
		if row < 0 {
			break
		}
		lp.exchange(row, column)
		work += workOfPivot(len(lp.rows), lp.width)
	}
	lp.weights = vec.Resized(lp.weights, len(points))
	clear(lp.weights)
	for row, basic := range lp.rows {
		if basic.point >= 0 {
			lp.weights[basic.point] = lp.solution[row]
		}
	}
	return lp.weights, work
}

func (lp *mixtureLP) costs() []float64 { return lp.tableau[len(lp.rows)*lp.width:] }

func (lp *mixtureLP) load(b momdp.Belief, points []candidate, set *pointSet) (work int) {
	if len(lp.rowOf) < len(set.corners) {
		lp.rowOf = make([]int32, len(set.corners))
	}
	lp.width, lp.rows, lp.columns = vec.Padded(len(points)), lp.rows[:0], lp.columns[:0]
	lp.tableau = vec.Resized(lp.tableau, (len(b.States)+1)*lp.width)
	lp.solution = append(lp.solution[:0], b.Probs...)
	clear(lp.tableau)
	for row, state := range b.States {
		lp.rowOf[state] = int32(row + 1)
		lp.rows = append(lp.rows, variable{-1, set.corners[state] - set.worst})
	}
	for column, point := range points {
		gain := point.plane - point.value
		for i, state := range point.States {
			if row := int(lp.rowOf[state]) - 1; row >= 0 {
				lp.tableau[row*lp.width+column] = point.Probs[i]
			} else {
				gain -= point.Probs[i] * (set.corners[state] - set.worst)
			}
		}
		lp.costs()[column], lp.columns = gain, append(lp.columns, variable{column, math.Inf(1)})
		work += costLoadColumn.of(len(point.States))
	}
	for _, state := range b.States {
		lp.rowOf[state] = 0
	}
	return work + costLoadRows.of(len(b.States))
}

// entering picks the variable that gains fastest, turning a slack round if it gains
// by going negative. It returns -1 at the optimum.
func (lp *mixtureLP) entering(tolerance float64) int {
	best, fastest, costs := -1, tolerance, lp.costs()
	for column, v := range lp.columns {
		if rate := max(costs[column], -costs[column]-v.penalty); rate > fastest {
			best, fastest = column, rate
		}
	}
	if best >= 0 && costs[best] < 0 {
		for i := best; i < len(lp.tableau); i += lp.width {
			lp.tableau[i] = -lp.tableau[i]
		}
		costs[best] = fastest
	}
	return best
}

// leaving raises a variable past the rows that reach zero, while that is worth their
// penalty, and returns the row that stops it.
func (lp *mixtureLP) leaving(column int) int {
	lp.ratios = vec.Resized(lp.ratios, len(lp.rows))
	for row := range lp.ratios {
		lp.ratios[row] = math.Inf(1)
		if rate := lp.tableau[row*lp.width+column]; rate > smallestPivot {
			lp.ratios[row] = lp.solution[row] / rate
		}
	}
	for costs := lp.costs(); ; {
		row, nearest := -1, math.Inf(1)
		for i, ratio := range lp.ratios {
			if ratio < nearest {
				row, nearest = i, ratio
			}
		}
		if row < 0 {
			return -1
		}
		entries, penalty := lp.tableau[row*lp.width:][:lp.width], lp.rows[row].penalty
		if costs[column] <= penalty*entries[column] {
			return row
		}
		for i, entry := range entries {
			costs[i], entries[i] = costs[i]-penalty*entry, -entry
		}
		lp.solution[row], lp.ratios[row] = -lp.solution[row], math.Inf(1)
	}
}

func (lp *mixtureLP) exchange(row, column int) {
	entries := lp.tableau[row*lp.width:][:lp.width]
	scale := 1 / entries[column]
	lp.factors = vec.Resized(lp.factors, len(lp.rows)+1)
	for i := range lp.factors {
		lp.factors[i], lp.tableau[i*lp.width+column] = lp.tableau[i*lp.width+column], 0
	}
	lp.factors[row], entries[column] = 0, 1
	for i := range entries {
		entries[i] *= scale
	}
	lp.pivot = append(lp.pivot[:0], entries...)
	vec.Eliminate(lp.tableau, lp.pivot, lp.factors)
	step := lp.solution[row] * scale
	for i := range lp.solution {
		lp.solution[i] -= lp.factors[i] * step
	}
	lp.solution[row] = step
	lp.rows[row], lp.columns[column] = lp.columns[column], lp.rows[row]
}
