package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// sweepOrder lists nodes by their distance from the most valuable ones. Value flows
// along it, so a sweep in this order carries value all the way, however the model
// numbers its states.
type sweepOrder struct {
	nodes    []int32
	position []int32 // by node
	layers   []int   // where each distance begins in nodes, and one more
}

// orderFromBest reports false if the clock stops it.
func (s *system) orderFromBest(budget *compute.Budget) (sweepOrder, bool) {
	if !s.indexInto(budget) {
		return sweepOrder{}, false
	}
	f, guesses := s.newSearch(), make([]float64, s.nodes())
	for node := range int32(s.nodes()) {
		guesses[node] = s.guessValue(node)
		if s.hasRows(node) && s.firstEdge[s.firstRow[node]] == s.firstEdge[s.firstRow[node+1]] &&
			len(s.rowsInto(node)) == 0 {
			f.add(node, 0) // such as a terminal state, which would only waste a search
		}
	}
	const searches = 4 // each starts from the best nodes that are left, and the last from all
	const alike = 1e-9 // guesses within this share of the best differ only by rounding
	for round, left := 1, true; left; round++ {
		best := math.Inf(-1)
		for node := range int32(s.nodes()) {
			if !f.found(node) && round < searches && guesses[node] > best {
				best = guesses[node]
			}
		}
		left = false
		for node := range int32(s.nodes()) {
			if !f.found(node) && s.hasRows(node) && guesses[node] >= best-alike*math.Abs(best) {
				f.add(node, 0)
				left = true
			}
		}
		if budget.Exhausted() || !f.expand(budget, nil) {
			return sweepOrder{}, false
		}
	}
	return f.layered(), true
}

// guessValue guesses a node's value as if its successors were worth the same.
func (s *system) guessValue(node int32) float64 {
	best := math.Inf(-1)
	for row, end := s.rowsOf(node); row < end; row++ {
		if s.exits(row) && s.reward[row] > best*s.exit[row] {
			best = s.reward[row] / s.exit[row]
		}
	}
	return best
}

func (f *search) layered() sweepOrder {
	o := sweepOrder{nodes: f.order, position: make([]int32, f.nodes())}
	for i, node := range f.order {
		o.position[node] = int32(i)
		if i == 0 || f.depth[node] != f.depth[f.order[i-1]] {
			o.layers = append(o.layers, i)
		}
	}
	o.layers = append(o.layers, len(f.order))
	return o
}

// hasLargeDiameter reports whether an episode needs many steps to have many states within
// its reach, as on a map. Values then travel slowly too, unless sweeps are ordered.
func hasLargeDiameter(m *envs.Model) bool {
	const manySteps, manyStates = 12, 2000
	layer := m.Start().States[:1]
	seen := map[int32]bool{layer[0]: true}
	for range manySteps {
		var next []int32
		for _, state := range layer {
			for action := range m.Actions.Len() {
				for _, t := range m.Transitions(int(state), action) {
					if !seen[t.Next] {
						seen[t.Next], next = true, append(next, t.Next)
					}
					if len(seen) > manyStates {
						return false
					}
				}
			}
		}
		layer = next
	}
	return true
}
