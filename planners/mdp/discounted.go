package mdp

import "github.com/beliefgym/beliefgym/planners/policy"

// solveDiscounted is value iteration, stopped by the span of a sweep.
func (p *planner) solveDiscounted() {
	p.startBlind()
	m := p.model
	v, next, actions := make([]float64, p.states), make([]float64, p.states), make([]int32, p.states)
	weight := m.Discount / (1 - m.Discount)
	for {
		d, finished := p.sweep(v, next, actions, 0)
		if !finished {
			return
		}
		p.solution.Iterations++
		v, next = next, v
		if d.span()*weight > p.options.Precision/1000 && d.span() > roundoff*d.size {
			continue
		}
		start, noise := p.atStart(v), roundoff*d.size*(1+weight)
		p.report(start+weight*d.least-(1+weight)*d.forgone-noise, start+weight*d.most+noise)
		for state := range v {
			v[state] += weight * (d.least + d.most) / 2
		}
		p.solution.Policy = &policy.Table{Stages: [][]int32{actions}}
		p.solution.Values = policy.NewValues(m, [][]float64{v}, 0, d.span()*weight+noise)
		p.solution.StopReason = policy.Rounding
		return
	}
}
