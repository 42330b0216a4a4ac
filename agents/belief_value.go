package agents

import "github.com/beliefgym/beliefgym/envs"

// BeliefValue says what a belief is worth when some steps remain; 0 means no horizon.
type BeliefValue func(b envs.Belief, remaining int) float64

// Lookahead values actions by looking one step ahead. It serves one goroutine.
type Lookahead struct {
	model      *envs.Model
	forecaster *envs.Forecaster
	value      BeliefValue
}

// NewLookahead looks ahead to a value function.
func NewLookahead(m *envs.Model, value BeliefValue) *Lookahead {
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
