package finitememory

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	mostBackups = 200 // in one box
	// An analysis of cycles costs as much as many boxes, so this many go without after one that was in vain.
	boxesPerVainAnalysis = 16
	// nearInfinity stands in for an infinite value, in arithmetic that must not give NaN.
	nearInfinity = 1e200
)

// firstValues bounds each arrival by its state's value when the state is seen.
func (r *relaxation) firstValues(fullyObserved *policy.Solution) []float64 {
	for arrival := range r.values {
		r.values[arrival] = nearInfinity
		if arrival > 0 {
			r.lowerValue(arrival, fullyObserved.Values, int(r.states[arrival]))
		}
	}
	r.values[0] = min(fullyObserved.Upper, nearInfinity)
	return slices.Clone(r.values)
}

// lowerValue lowers an arrival's value to that of an MDP's state, if that is known.
func (r *relaxation) lowerValue(arrival int, values *policy.Values, state int) {
	if value := values.V(state, 0) + values.Error; value < r.values[arrival] {
		r.values[arrival] = max(value, -nearInfinity)
	}
}

// boundTotal serves discount 1 with no horizon. A residual proves nothing there, but the backup
// of an upper bound is one too. Cycles can hold such values up, which shows in that their best rule
// earns much less. The MDP planner then analyses them.
func (r *relaxation) boundTotal(enough float64) float64 {
	r.descend(enough)
	bound := r.values[0]
	above := min(bound-enough, math.Abs(bound))
	r.credit = min(r.credit+1, 4*boxesPerVainAnalysis)
	if bound <= enough || bound-r.estimate(r.box.best) <= above/4 || r.credit <= 0 {
		return policy.OrInfinite(bound)
	}
	r.solveAsMDP(max(above/16, r.options.Precision))
	r.descend(enough)
	if bound-r.values[0] < above/4 {
		r.credit -= boxesPerVainAnalysis
	} else {
		r.credit += boxesPerVainAnalysis
	}
	if r.values[0] > enough {
		r.iteratePolicies(r.chain.discount, math.Inf(-1)) // under a discount, ties go to progress
	}
	return policy.OrInfinite(r.values[0])
}

// descend is value iteration from above.
func (r *relaxation) descend(enough float64) {
	const ofExcess, ofValue = 1e-3, 1e-4 // a fall below both these shares is not worth another backup
	for range mostBackups {
		fall := -r.step().Lower
		if above := r.values[0] - enough; above <= 0 || fall <= min(ofExcess*above, ofValue*math.Abs(r.values[0])) || r.work.Closed() {
			return
		}
	}
}

// solveAsMDP lowers the values to those of the box's MDP.
func (r *relaxation) solveAsMDP(precision float64) {
	model, err := r.asMDP()
	if err != nil || r.work.Closed() {
		return
	}
	o := partOptions(r.options, 1)
	o.Precision = precision
	solution, err := mdp.Solve(r.budget.Context(), model, o)
	if err != nil {
		return
	}
	for arrival := range r.values {
		r.lowerValue(arrival, solution.Values, arrival)
	}
	r.work.Spend(workOfSolve(model.Entries(), solution.Iterations))
}

// asMDP makes a state of each arrival, sighting and row, since steps between them cost nothing.
// An action gives all of a view's slack to one choice, which may be more than the box allows.
// The last state is the start. It may quit, so that a loss without end is a value and not an error.
func (r *relaxation) asMDP() (*envs.Model, error) {
	const enter, quit = 0, 1
	firstSighting := r.arrivals()
	firstRow := firstSighting + len(r.sightings)
	start := firstRow + len(r.rows.reward)
	builder := mdp.NewBuilder(r.model, envs.Numbered(start+1), max(r.choices, 2))
	builder.Start(envs.Certain(start).Dense(start + 1))
	for arrival := range r.arrivals() {
		for i, s := range r.sightingsOf(arrival) {
			builder.Add(arrival, 0, envs.Outcome{Next: firstSighting + int(r.firstSighting[arrival]) + i, Prob: s.prob})
		}
	}
	for i, s := range r.sightings {
		least, most := r.at(r.box.least, s.view), r.at(r.box.most, s.view)
		for action := range r.choices {
			if most[action] == least[action] && (action > 0 || r.box.slack[s.view] > 0) {
				continue
			}
			for choice, prob := range least {
				if choice == action {
					prob += r.box.slack[s.view]
				}
				builder.Add(firstSighting+i, action, envs.Outcome{Next: firstRow + int(s.firstRow) + choice, Prob: prob})
			}
		}
	}
	for row := range r.rows.reward {
		if len(r.rows.of(row)) == 0 {
			builder.Add(firstRow+row, 0, envs.Outcome{Next: start, Prob: 1, Reward: r.rows.reward[row], Terminated: true}) // perhaps not on offer
		} else {
			r.rows.addTo(builder, firstRow+row, row, func(arrival int32) int { return int(arrival) })
		}
	}
	builder.Add(start, enter, envs.Outcome{Next: 0, Prob: 1})
	builder.Add(start, quit, envs.Outcome{Next: start, Prob: 1, Terminated: true})
	return builder.Build()
}
