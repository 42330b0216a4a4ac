package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// packing chooses the weights of a few points under a belief. It solves
//
//	max Σ_i c_i gain_i − Σ_s penalty_s max(Σ_i c_i b_i(s) − b(s), 0),  c ≥ 0
//
// by the simplex method, in which a slack may pass through zero at its penalty
// (Barrodale and Roberts 1973).
type packing struct {
	width          int       // the points, padded
	tableau        []float64 // a row for each state, then the reduced costs
	room           []float64 // the value of each row's variable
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
	smallestPivot = 1e-9
	// Any weights will do, so a cap on pivots is all the guard against cycling that is needed.
	pivotsPerPoint = 3
)

// solve returns a weight for each point, and the work done.
func (p *packing) solve(b belief, points []candidate, set *pointSet) (weights []float64, work int) {
	work = p.load(b, points, set)
	for range pivotsPerPoint * len(points) {
		column := p.entering(1e-12 * set.penalty)
		if column < 0 {
			break
		}
		row := p.leaving(column)
		if row < 0 {
			break
		}
		p.exchange(row, column)
		work += 100 + len(p.rows)*(12+p.width/4)
	}
	p.weights = vec.Resized(p.weights, len(points))
	clear(p.weights)
	for row, basic := range p.rows {
		if basic.point >= 0 {
			p.weights[basic.point] = p.room[row]
		}
	}
	return p.weights, work
}

func (p *packing) costs() []float64 { return p.tableau[len(p.rows)*p.width:] }

func (p *packing) load(b belief, points []candidate, set *pointSet) (work int) {
	if len(p.rowOf) < len(set.corners) {
		p.rowOf = make([]int32, len(set.corners))
	}
	p.width, p.rows, p.columns = vec.Padded(len(points)), p.rows[:0], p.columns[:0]
	p.tableau = vec.Resized(p.tableau, (len(b.states)+1)*p.width)
	p.room = append(p.room[:0], b.probs...)
	clear(p.tableau)
	for row, state := range b.states {
		p.rowOf[state] = int32(row + 1)
		p.rows = append(p.rows, variable{-1, set.corners[state] - set.worst})
	}
	for column, point := range points {
		gain := point.plane - point.value
		for i, state := range point.states {
			if row := int(p.rowOf[state]) - 1; row >= 0 {
				p.tableau[row*p.width+column] = point.probs[i]
			} else {
				gain -= point.probs[i] * (set.corners[state] - set.worst)
			}
		}
		p.costs()[column], p.columns = gain, append(p.columns, variable{column, math.Inf(1)})
		work += 100 + 4*len(point.states)
	}
	for _, state := range b.states {
		p.rowOf[state] = 0
	}
	return work + 8*len(b.states)
}

// entering picks the variable that gains fastest, turning a slack round if it gains
// by going negative. It returns -1 at the optimum.
func (p *packing) entering(tolerance float64) int {
	best, fastest, costs := -1, tolerance, p.costs()
	for column, v := range p.columns {
		if rate := max(costs[column], -costs[column]-v.penalty); rate > fastest {
			best, fastest = column, rate
		}
	}
	if best >= 0 && costs[best] < 0 {
		for i := best; i < len(p.tableau); i += p.width {
			p.tableau[i] = -p.tableau[i]
		}
		costs[best] = fastest
	}
	return best
}

// leaving raises a variable past the rows that reach zero, while that is worth their
// penalty, and returns the row that stops it.
func (p *packing) leaving(column int) int {
	p.ratios = vec.Resized(p.ratios, len(p.rows))
	for row := range p.ratios {
		p.ratios[row] = math.Inf(1)
		if rate := p.tableau[row*p.width+column]; rate > smallestPivot {
			p.ratios[row] = p.room[row] / rate
		}
	}
	for costs := p.costs(); ; {
		row, nearest := -1, math.Inf(1)
		for i, ratio := range p.ratios {
			if ratio < nearest {
				row, nearest = i, ratio
			}
		}
		if row < 0 {
			return -1
		}
		entries, penalty := p.tableau[row*p.width:][:p.width], p.rows[row].penalty
		if costs[column] <= penalty*entries[column] {
			return row
		}
		for i, entry := range entries {
			costs[i], entries[i] = costs[i]-penalty*entry, -entry
		}
		p.room[row], p.ratios[row] = -p.room[row], math.Inf(1)
	}
}

func (p *packing) exchange(row, column int) {
	entries := p.tableau[row*p.width:][:p.width]
	scale := 1 / entries[column]
	p.factors = vec.Resized(p.factors, len(p.rows)+1)
	for i := range p.factors {
		p.factors[i], p.tableau[i*p.width+column] = p.tableau[i*p.width+column], 0
	}
	p.factors[row], entries[column] = 0, 1
	for i := range entries {
		entries[i] *= scale
	}
	p.pivot = append(p.pivot[:0], entries...)
	vec.Eliminate(p.tableau, p.pivot, p.factors)
	step := p.room[row] * scale
	for i := range p.room {
		p.room[i] -= p.factors[i] * step
	}
	p.room[row] = step
	p.rows[row], p.columns[column] = p.columns[column], p.rows[row]
}
