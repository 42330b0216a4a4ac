package reachable

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// A probability this small is close to losing its digits. Beliefs that get there only tend
// to a limit, so they are infinitely many.
const vanishing = 1e-250

// graph is the belief MDP. A node is a belief, numbered in the order in which it was found, and
// a row is one of its actions.
type graph struct {
	index
	model   *envs.Model
	actions int

	roots  []edge
	layers []int32 // by depth: the first node that takes so many steps to reach
	rows   []row   // by node*actions + action
	edges  []edge

	layered bool    // every edge leads one layer deeper
	drift   float64 // the most by which merged beliefs differed
	bytes   int     // of the index
}

type row struct {
	reward, ending float64 // the expected reward, and the chance that the episode terminates
	edgesEnd       int
}

type edge struct {
	observation, node int32
	prob              float64
}

func (g *graph) nodes() int32 { return int32(len(g.beliefs)) }

func (g *graph) rowOf(node int32, action int) (row, []edge) {
	i, first := int(node)*g.actions+action, 0
	if i > 0 {
		first = g.rows[i-1].edgesEnd
	}
	return g.rows[i], g.edges[first:g.rows[i].edgesEnd]
}

func (g *graph) depthOf(node int32) int {
	depth, _ := slices.BinarySearch(g.layers, node+1)
	return depth - 1
}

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

// judge is [growth.mayEnd], or never gives up.
type judge func(depth, worked int, covered float64) bool

// list finds every belief that can be reached. It returns nil if the budget stops, if they
// prove to be infinitely many, or if goOn says so.
func list(budget *compute.Budget, m *envs.Model, goOn judge) *graph {
	l := &lister{
		graph: &graph{index: index{supports: map[uint64]*support{}}, model: m, actions: m.Actions.Len(), layered: true},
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
			if l.nodes() > end && !goOn(depth, l.worked, float64(node+1-first)/float64(end-first)) {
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
	rarestMove, rarestReading := 1.0, 1.0
	for row := 0; row < m.States.Len()*m.Actions.Len() && m.HasIndefiniteHorizon(); row++ {
		for _, t := range m.Transitions(row/m.Actions.Len(), row%m.Actions.Len()) {
			rarestMove = min(rarestMove, t.Prob)
		}
	}
	for sensor := 0; sensor < m.Sensors() && m.HasIndefiniteHorizon(); sensor++ {
		for _, reading := range m.Readings(envs.Sensor(sensor)) {
			rarestReading = min(rarestReading, reading.Prob)
		}
	}
	return max(vanishing, underflow/rarestMove/rarestReading)
}

// expand adds a node's rows, and reports whether to go on. Nothing follows the last step of a horizon.
func (l *lister) expand(node, nextLayer int32, isLast bool) bool {
	b, work := l.at(node), 0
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
	hash := hashOf(branch.Belief)
	node, drift := l.find(branch.Belief, hash)
	if node == none {
		node, l.vanished = l.nodes(), l.vanished || slices.Min(branch.Belief.Probs) < l.least
		l.bytes += l.add(branch.Belief, hash)
	}
	l.drift = max(l.drift, drift)
	return edge{int32(branch.Observation), node, branch.Prob}
}

// reserve counts the graph's memory, with what solving it will take.
func (l *lister) reserve() bool {
	const rowBytes, edgeBytes = 100, 80
	bytes := l.bytes + rowBytes*len(l.rows) + edgeBytes*len(l.edges)
	if !l.meter.Reserve(int64(bytes - l.reserved)) {
		l.meter.Stop(compute.ErrMemory)
	}
	l.reserved = bytes
	return !l.meter.Stopped()
}
