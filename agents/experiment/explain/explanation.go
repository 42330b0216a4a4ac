package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

const reportedDecisions, reportedStates = 5, 6

// CostlyDecision is a belief at which an agent passes over a better action.
type CostlyDecision struct {
	Belief    []StateProb `json:"belief" doc:"The likeliest states, likeliest first"`
	Remaining int         `json:"remaining,omitempty" doc:"Steps left of the horizon where the loss was found"`
	Action    string      `json:"action" doc:"What the agent did"`
	Best      string      `json:"best_action" doc:"An action that is proved to be the best; empty if none is"`
	Better    string      `json:"better_action,omitempty" doc:"Where no action is proved best, one that is proved better"`
	Loss      float64     `json:"loss" doc:"How much more that action is proved to be worth"`
	Frequency float64     `json:"frequency" doc:"Times in an episode, on average"`
	Share     float64     `json:"share" doc:"Of the agent's regret, from 0 to 1"`
}

// StateProb is one entry of a belief.
type StateProb struct {
	State string  `json:"state"`
	Prob  float64 `json:"prob"`
}

// Explanation is an agent's costliest decisions, before its regret is known. Prepared cases
// are stored with the field names of this type and its parts.
type Explanation struct {
	Costliest []CostlyDecision // each Share holds a discounted loss per episode
	Total     float64          // the same, over all the decisions whose loss was bounded
}

// Explain finds the costliest of the decisions of some episodes. Decisions that differ only
// in the steps that remain count as one, and the costliest of them stands for it.
func (l *Log) Explain(ctx context.Context, s Solutions, episodes int) (e Explanation, err error) {
	type group struct {
		costliest *entry
		count     int
		cost      float64 // the sum of the discounted losses
	}
	bounded, err := l.boundLosses(ctx, s)
	var groups []*group
	byKey := map[string]*group{}
	for _, d := range bounded {
		// At discount 1 an action that risks a dead end loses without bound, and its cut-off episodes say so.
		if d.cost() == 0 || math.IsInf(d.loss.Lower, 1) {
			continue
		}
		key := string(appendKey(nil, d.belief, d.action, d.better))
		g := byKey[key]
		if g == nil {
			g = &group{costliest: d}
			byKey[key], groups = g, append(groups, g)
		}
		if d.cost() > g.costliest.cost() {
			g.costliest = d
		}
		g.count += d.count
		g.cost += d.cost()
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Compare(y.cost, x.cost) })
	for _, g := range groups {
		e.Total += g.cost / float64(episodes)
		if len(e.Costliest) < reportedDecisions {
			e.Costliest = append(e.Costliest, g.costliest.describe(l.model, float64(g.count)/float64(episodes), g.cost/float64(episodes)))
		}
	}
	return e, err
}

func (d *entry) cost() float64 { return d.weight * d.loss.Lower }

func (d *entry) describe(m *envs.Model, frequency, cost float64) CostlyDecision {
	states := make([]StateProb, len(d.belief.States))
	for i, state := range d.belief.States {
		states[i] = StateProb{State: m.States.Name(int(state)), Prob: d.belief.Probs[i]}
	}
	slices.SortStableFunc(states, func(x, y StateProb) int { return cmp.Compare(y.Prob, x.Prob) })
	costly := CostlyDecision{
		Belief: slices.Clone(states[:min(len(states), reportedStates)]), Remaining: d.remaining,
		Action: m.Actions.Name(d.action), Loss: d.loss.Lower, Frequency: frequency, Share: cost,
	}
	if d.betterIsBest {
		costly.Best = m.Actions.Name(d.better)
	} else {
		costly.Better = m.Actions.Name(d.better)
	}
	return costly
}

// SharesOf gives each decision its share of a regret. The losses that were found may
// add up to more, by chance.
func (e Explanation) SharesOf(regret float64) []CostlyDecision {
	decisions := append([]CostlyDecision{}, e.Costliest...)
	for i := range decisions {
		decisions[i].Share /= max(e.Total, regret)
	}
	return decisions
}
