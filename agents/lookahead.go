package agents

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// ValueFunction says what a belief is worth when some steps remain; 0 means endless.
type ValueFunction func(b envs.Belief, remaining int) float64

// SolvedValue is the value function that comes with a solution. For a POMDP it is
// a lower bound, which is tightest at the beliefs that the planner visited.
func SolvedValue(m *envs.Model, solution *policy.Solution) ValueFunction {
	vectors, ok := solution.Policy.(*policy.Vectors)
	switch {
	case !ok:
		return solution.Values.MeanV
	case solution.Offset == nil:
		return VectorValue(m, vectors)
	}
	return offsetValue(m, vectors, solution.Offset)
}

// CountsSteps is false if a solution's value function is the same whatever the steps
// that remain of a horizon. It is then right only while the end is far off.
func CountsSteps(m *envs.Model, solution *policy.Solution) bool {
	vectors, ok := solution.Policy.(*policy.Vectors)
	return !ok || m.Horizon <= 1 || len(vectors.Stages) > 1 || solution.Offset != nil
}

// VectorValue is the upper surface of some vectors. A belief that they do not cover
// gets the least that any policy could earn.
func VectorValue(m *envs.Model, vectors *policy.Vectors) ValueFunction {
	return offsetValue(m, vectors, func(int) float64 { return 0 })
}

func offsetValue(m *envs.Model, vectors *policy.Vectors, offset func(remaining int) float64) ValueFunction {
	least, _ := m.RewardRange()
	return func(b envs.Belief, remaining int) float64 {
		if _, value, covered := vectors.Best(b, remaining); covered {
			return value + offset(remaining)
		}
		return min(least, least*m.Weight(remaining))
	}
}

// Lookahead values actions by looking one step ahead. It serves one goroutine.
type Lookahead struct {
	model      *envs.Model
	forecaster *envs.Forecaster
	value      ValueFunction
}

// NewLookahead looks ahead to a value function.
func NewLookahead(m *envs.Model, value ValueFunction) *Lookahead {
	return &Lookahead{model: m, forecaster: envs.NewForecaster(m), value: value}
}

// Future is the discounted value of the belief after an action, on average. An
// episode that has ended is worth nothing.
func (l *Lookahead) Future(b envs.Belief, action, remaining int) float64 {
	if remaining == 1 {
		return 0
	}
	sum := 0.0
	for _, branch := range l.forecaster.Branches(b, action) {
		sum += branch.Prob * l.value(branch.Belief, max(remaining-1, 0))
	}
	return l.model.Discount * sum
}

// ActionValues gives each action its expected reward plus its future. An action
// that is not on offer gets -Inf.
func (l *Lookahead) ActionValues(b envs.Belief, remaining int) []float64 {
	values := make([]float64, l.model.Actions.Len())
	for action := range values {
		values[action] = math.Inf(-1)
		if l.model.Offers(int(b.States[0]), action) {
			values[action] = l.model.ExpectedReward(b, action) + l.Future(b, action, remaining)
		}
	}
	return values
}
