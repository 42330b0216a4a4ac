package finitememory

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/compute"
)

const (
	// A horizon is followed stage by stage up to this length, and this many operations in all.
	mostStages, mostStagedSize = 1000, 1 << 21
	// A discount this near 1 stands in for 1, so that every policy has a finite estimate.
	nearlyUndiscounted = 1 - 1e-9
	// roundoff is the allowance for the error of one backup, as a share of the values.
	roundoff = 0x1p-50
	// Estimates or chances that differ by less than this share differ only by rounding.
	noise = 1e-12
)

// rule gives the chances of the choices at a view. A policy's rule ignores their values q.
// The result is valid until the next call.
type rule func(view int32, q []float64) []float64

func (p *product) follow(table []float64) rule {
	return func(view int32, _ []float64) []float64 { return p.at(table, view) }
}

// evaluator finds the values that a rule has in a product.
type evaluator struct {
	*product
	work  *compute.Coroutine
	chain chain
	q     []float64 // by row
	mix   []float64 // by choice

	estimates     int     // how many it has made
	bestCertified float64 // the highest of them whose policy was certified

	stages [][]float64 // by the steps that remain and the arrival; nil unless the horizon is short
	spare  []float64   // by arrival
	flow   []float64   // by row, with stages
}

func newEvaluator(p *product, work *compute.Coroutine) *evaluator {
	m := p.model
	discount := m.Discount
	if m.Horizon > 0 {
		discount = max(1-1/m.Weight(m.Horizon), 0) // which gives all steps together the same weight
	}
	e := &evaluator{
		product: p, work: work, chain: newChain(p.arrivals(), min(discount, nearlyUndiscounted), work),
		q: make([]float64, len(p.rows.reward)), mix: make([]float64, p.choices), spare: make([]float64, p.arrivals()),
		bestCertified: math.Inf(-1),
	}
	if p.hasStages() {
		e.flow, e.stages = make([]float64, len(e.q)), make([][]float64, m.Horizon+1)
		for steps := range e.stages {
			e.stages[steps] = make([]float64, p.arrivals())
		}
	}
	return e
}

func (p *product) hasStages() bool {
	horizon := p.model.Horizon
	return horizon > 0 && horizon <= mostStages && horizon*p.size() <= mostStagedSize
}

// denseBytes is the memory of an evaluator's stages, or of its matrix.
func (p *product) denseBytes() int64 {
	switch n := p.arrivals(); {
	case p.hasStages():
		return int64(p.model.Horizon * (24 + 8*n))
	case n <= mostArrivalsToInvert:
		return int64(8 * n * n)
	}
	return 0
}

// isApproximate reports whether estimates are those of another objective than the model's.
func (e *evaluator) isApproximate() bool {
	return e.stages == nil && (e.model.Horizon > 0 || e.chain.discount < e.model.Discount)
}

// estimate is about the value of a rule at the start. With stages it is a true upper bound.
func (e *evaluator) estimate(r rule) float64 {
	e.estimates++
	if e.stages == nil {
		e.buildChain(r)
		return e.chain.solveVisits()
	}
	for steps := 1; steps < len(e.stages) && !e.work.Closed(); steps++ {
		e.backUp(r, e.stages[steps-1], e.stages[steps])
	}
	return e.stages[len(e.stages)-1][0]
}

// lookAhead sets q from the values of the arrivals, rounding up.
func (e *evaluator) lookAhead(values []float64, discount float64) {
	for row, reward := range e.rows.reward {
		e.q[row] = roundUp(reward + discount*e.rows.expectation(row, values))
	}
	e.work.Spend(workOfLookAhead(&e.rows))
}

func roundUp(value float64) float64 { return value + roundoff*math.Abs(value) }

// backUp applies a rule's Bellman operator at the model's own discount, rounding up.
func (e *evaluator) backUp(r rule, values, into []float64) {
	e.lookAhead(values, e.model.Discount)
	for arrival := range into {
		value := 0.0
		for _, s := range e.sightingsOf(arrival) {
			q := e.block(e.q, s)
			value += s.prob * dot(r(s.view, q), q)
		}
		into[arrival] = roundUp(value)
	}
	e.work.Spend(workOfSightings(e.product))
}

// buildChain makes the chain of a rule, under the present q.
func (e *evaluator) buildChain(r rule) {
	c, mix := &e.chain, e.mix
	c.reset()
	for arrival := range e.arrivals() {
		reward, ending, sightings := 0.0, 0.0, e.sightingsOf(arrival)
		for i, s := range sightings {
			for choice, prob := range r(s.view, e.block(e.q, s)) {
				mix[choice] += s.prob * prob
			}
			if i+1 < len(sightings) && sightings[i+1].firstRow == s.firstRow {
				continue // one block's rows are added once
			}
			for choice, prob := range mix {
				if prob == 0 {
					continue
				}
				row := int(s.firstRow) + choice
				reward, ending, mix[choice] = reward+prob*e.rows.reward[row], ending+prob*e.rows.ending[row], 0
				for _, next := range e.rows.of(row) {
					c.add(next.to, prob*next.prob)
				}
			}
		}
		c.endRow(reward, ending)
	}
	e.work.Spend(workOfSightings(e.product))
	e.work.Spend(workOfBuilding(c))
}

// visitor is shown a sighting with the discounted number of its visits, the values of its
// choices and their chances.
type visitor func(view int32, visits float64, q, probs []float64)

// visit follows estimate, and shows a visitor every sighting that the rule meets. Each
// arrival counts as visited at least a given number of times. Without stages, q must be set.
func (e *evaluator) visit(r rule, floor float64, see visitor) {
	if e.stages == nil {
		e.visitStage(r, e.chain.visits, floor, see)
		return
	}
	visits := e.spare
	clear(visits)
	visits[0] = 1
	for steps := len(e.stages) - 1; steps > 0 && !e.work.Closed(); steps-- {
		e.lookAhead(e.stages[steps-1], e.model.Discount)
		clear(e.flow)
		e.visitStage(r, visits, floor, see)
		clear(visits)
		for row, flow := range e.flow {
			if flow > 0 {
				for _, next := range e.rows.of(row) {
					visits[next.to] += e.model.Discount * flow * next.prob
				}
			}
		}
	}
}

func (e *evaluator) visitStage(r rule, visits []float64, floor float64, see visitor) {
	for arrival, count := range visits {
		if count <= 0 && floor == 0 {
			continue
		}
		for _, s := range e.sightingsOf(arrival) {
			q := e.block(e.q, s)
			probs := r(s.view, q)
			see(s.view, max(count, floor)*s.prob, q, probs)
			if e.flow != nil {
				addScaled(e.block(e.flow, s), count*s.prob, probs)
			}
		}
	}
	e.work.Spend(workOfSightings(e.product))
}

// dot and addScaled take a few choices, for which inlined loops beat any kernel.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, weight := range x {
		sum += weight * y[i]
	}
	return sum
}

func addScaled(into []float64, scale float64, x []float64) {
	into = into[:len(x)]
	for i, value := range x {
		into[i] += scale * value
	}
}
