package shield

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Shielded is a POMDP with the same optimum as its source, in which every action is safe. Its
// state is one of the source's together with the agent's support, and it observes that support
// too. An action that is not safe there does what the first safe one does. One more action, the last,
// rests: where the agent can be sure to pay nothing for ever, it ends the episode.
type Shielded struct {
	*envs.Model
	graph        *supportGraph
	observations graphs.Numbering[observedSupport]
}

// observedSupport is an observation of the source, and the support that it leads to.
type observedSupport struct {
	observation int
	support     int32
}

// New returns nil if the budget stops, as it does if the supports do not fit in its memory.
// It refuses a model in which no action is safe at the start.
func New(budget *compute.Budget, m *envs.Model) (*Shielded, error) {
	g := explore(budget, m)
	if g == nil || !g.keepSafeActions() || !g.findFreeActions() {
		return nil, nil
	}
	if slices.ContainsFunc(g.roots, func(root observedSupport) bool { return g.supports[root.support].isLost() }) {
		return nil, policy.ErrLosesWithoutEnd
	}
	s := &Shielded{graph: g}
	var err error
	s.Model, err = s.build()
	return s, err
}

func (s *Shielded) build() (*envs.Model, error) {
	g, numbers := s.graph, &s.observations
	for _, from := range g.supports {
		for _, shown := range slices.Concat(append(from.next, g.roots)...) {
			numbers.Add(shown)
		}
	}
	m, rest := g.model, g.model.Actions.Len()
	spec := envs.Spec{States: envs.Numbered(g.pairs), Actions: envs.Numbered(rest + 1), Observations: envs.Numbered(numbers.Len()), Discount: 1}
	size := max(g.pairs, numbers.Len(), g.outcomes) * (rest + 1)
	b := envs.NewBuilder(spec, envs.Limits{States: size, Entries: 2 * size})
	sensorOf := func(shown observedSupport) envs.Sensor {
		return b.Sensor(envs.Reading{Observation: numbers.Of(shown), Prob: 1})
	}
	for _, from := range g.supports {
		for position, state := range from.states {
			for action := range rest + 1 {
				if action == rest && from.canRest() {
					b.Add(from.firstPair+position, action, envs.Outcome{Prob: 1, Terminated: true, Sensor: sensorOf(g.roots[0])})
					continue
				}
				done := from.substitute(action)
				reward := m.Reward(int(state), done)
				g.eachOutcome(from, state, done, func(prob float64, shown observedSupport, pair int) {
					outcome := envs.Outcome{Next: max(pair, 0), Prob: prob, Reward: reward, Terminated: pair < 0, Sensor: sensorOf(g.roots[0])}
					if pair >= 0 {
						outcome.Sensor = sensorOf(shown)
					}
					b.Add(from.firstPair+position, action, outcome)
				})
			}
		}
	}
	start, first := make([]float64, g.pairs), slices.Repeat([]envs.Sensor{sensorOf(g.roots[0])}, g.pairs)
	for i, branch := range m.Starts() {
		for position, prob := range branch.Belief.Probs {
			pair := g.supports[g.roots[i].support].firstPair + position
			start[pair], first[pair] = branch.Prob*prob, sensorOf(g.roots[i])
		}
	}
	b.Start(start)
	b.FirstSensors(first)
	return b.Build()
}

// Translate turns a controller of the shielded model into one of its source. Where the shielded model
// has ended and the source goes on, it rests if it can, and otherwise takes any safe action.
func (s *Shielded) Translate(c *policy.Mealy) *policy.Mealy {
	const resting, beforeReset = -1, -1 // in place of a node, and of a support
	type place struct {
		node    int
		support int32
		action  int
	}
	rest := s.Actions.Len() - 1
	translated, places := &policy.Mealy{}, graphs.Numbering[place]{}
	places.Add(place{node: c.Start, support: beforeReset})
	for _, at := range places.All {
		next, table := s.graph.roots, map[int][]policy.Choice{}
		if at.support != beforeReset {
			next = s.graph.supports[at.support].next[at.action]
		}
		for _, shown := range next {
			choices := []policy.Choice{{Action: rest, Next: resting, Prob: 1}}
			if at.node != resting && c.Nodes[at.node].Choices[s.observations.Of(shown)] != nil {
				choices = c.Nodes[at.node].Choices[s.observations.Of(shown)]
			}
			for _, choice := range choices {
				reached := s.graph.supports[shown.support]
				to := place{choice.Next, shown.support, reached.substitute(choice.Action)}
				if choice.Action == rest && reached.canRest() {
					to.node, to.action = resting, slices.Index(reached.free, true)
				}
				table[shown.observation] = append(table[shown.observation], policy.Choice{Action: to.action, Next: places.Of(to), Prob: choice.Prob})
			}
		}
		translated.Nodes = append(translated.Nodes, policy.MealyNode{Choices: table})
	}
	return translated
}
