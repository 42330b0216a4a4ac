package reachable

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Work is counted in about processor cycles.
const (
	workPerSecond = 2e9

	costOfRow, costOfEdge = 100, 200
	// These are for each state of a belief, or each term of a compiled step.
	costOfState, costOfForecast, costOfTerm = 12, 40, 4
)

// A probability this small is close to losing its digits. Beliefs that get there only tend
// to a limit, so they are infinitely many.
const vanishing = 1e-250

// lister builds a graph.
type lister struct {
	*graph
	meter      compute.Meter
	forecaster *envs.Forecaster
	worked     int
	reserved   int     // bytes
	least      float64 // a belief's probability below this counts as vanishing
	vanished   bool
}

// list finds every belief that can be reached. It returns nil if the budget stops, if they
// prove to be infinitely many, or if their growth, unless that is nil, says that they are too many.
func list(budget *compute.Budget, m *envs.Model, growth *growth) *graph {
	l := &lister{
		graph: &graph{Index: NewIndex(), model: m, actions: m.Actions.Len(), layered: true},
		meter: compute.Meter{Budget: budget}, forecaster: envs.NewForecaster(m), least: leastSafeProbability(m),
	}
	for _, start := range m.Starts() {
		l.roots = append(l.roots, l.edgeTo(start))
	}
	for node := int32(0); node < l.nodes(); {
		l.layers = append(l.layers, node)
		depth := len(l.layers) - 1
		for first, end := node, l.nodes(); node < end; node++ {
			if !l.expand(node, end, depth+1 == m.Horizon) {
				return nil
			}
			if growth != nil && l.nodes() > end && !growth.mayEnd(depth, l.worked, float64(node+1-first)/float64(end-first)) {
				return nil
			}
		}
	}
	return l.graph
}

// leastSafeProbability keeps a step from rounding a state out of a belief. With an indefinite
// horizon, that state's loss may be infinite.
func leastSafeProbability(m *envs.Model) float64 {
	const underflow = 1e-300
	if !m.HasIndefiniteHorizon() {
		return vanishing
	}
	rarestMove, rarestReading := 1.0, 1.0
	for row := range m.States.Len() * m.Actions.Len() {
		for _, t := range m.Transitions(row/m.Actions.Len(), row%m.Actions.Len()) {
			rarestMove = min(rarestMove, t.Prob)
		}
	}
	for sensor := range m.Sensors() {
		for _, reading := range m.Readings(envs.Sensor(sensor)) {
			rarestReading = min(rarestReading, reading.Prob)
		}
	}
	return max(vanishing, underflow/rarestMove/rarestReading)
}

// expand adds a node's rows, and reports whether to go on. Nothing follows the last step of a horizon.
func (l *lister) expand(node, nextLayer int32, isLast bool) bool {
	b, work := l.At(node), 0
	for action := range l.actions {
		added := row{reward: l.model.ExpectedReward(b, action), ending: 1}
		work += costOfRow + costOfTerm*len(b.States)
		if !isLast {
			added.ending = l.model.EndingChance(b, action)
			branches, stepWork := l.successors(node, action)
			work += stepWork
			for _, branch := range branches {
				next := l.edgeTo(branch)
				l.edges, l.layered = append(l.edges, next), l.layered && next.node >= nextLayer
				work += costOfEdge + costOfState*len(branch.Belief.States)
			}
		}
		added.edgesEnd = len(l.edges)
		l.rows = append(l.rows, added)
	}
	l.worked += work
	return l.meter.Spend(work) && !l.vanished && l.reserve()
}

func (l *lister) edgeTo(branch envs.Branch) edge {
	node, bytes := l.Add(branch.Belief)
	if bytes > 0 {
		l.bytes, l.vanished = l.bytes+bytes, l.vanished || slices.Min(branch.Belief.Probs) < l.least
	}
	return edge{int32(branch.Observation), node, branch.Prob}
}

// reserve counts the graph's memory, with what solving it will take.
func (l *lister) reserve() bool {
	const rowBytes, edgeBytes = 100, 80
	added := l.bytes + rowBytes*len(l.rows) + edgeBytes*len(l.edges) - l.reserved
	l.reserved += added
	return l.meter.Require(int64(added))
}
