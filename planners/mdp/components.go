package mdp

import (
	"slices"

	"github.com/beliefgym/beliefgym/planners/compute"
)

// endComponents shrinks a set of rows that do not exit to those that lie in a
// maximal end component: a set of nodes in which an agent can stay for ever, and get
// from each to each (de Alfaro 1997). It names each node's component by one of its
// members; a node in no end component names itself. It returns nil if the clock
// stops it.
func (s *system) endComponents(budget *compute.Budget, set rowSet) (component []int32) {
	for round := 1; ; round++ {
		component = s.strongComponents(set)
		var cutOff []int32
		changed := false
		for row := range int32(len(set)) {
			if owner := s.owner[row]; set[row] && s.leaves(row, component) {
				set[row], changed = false, true
				if !s.canLeave(set, owner) {
					cutOff = append(cutOff, owner)
				}
			}
		}
		if !changed {
			return component
		}
		if analysisTimedOut(budget, round, len(s.target)) {
			return nil
		}
		s.isolate(set, cutOff)
	}
}

// leaves reports whether a row may lead out of its node's component.
func (s *system) leaves(row int32, component []int32) bool {
	return slices.ContainsFunc(s.targets(row), func(target int32) bool { return component[target] != component[s.owner[row]] })
}

// tarjan is the state of Tarjan's search for strongly connected components. It
// keeps its own stack, since a path may be a million nodes long.
type tarjan struct {
	*system
	set       rowSet
	visited   int32
	index     []int32 // by node: when it was first visited, from 1
	component []int32
	open      []int32 // visited nodes that have no component yet
	path      []visit
}

type visit struct{ node, low, row, edge int32 }

// strongComponents names each node's component, under a set of rows, by one member.
func (s *system) strongComponents(set rowSet) []int32 {
	t := tarjan{system: s, set: set, index: make([]int32, s.nodes()), component: slices.Repeat([]int32{none}, s.nodes())}
	for root := range int32(s.nodes()) {
		if t.index[root] == 0 {
			t.enter(root)
		}
		for len(t.path) > 0 {
			if next := t.nextUnvisited(&t.path[len(t.path)-1]); next != none {
				t.enter(next)
			} else {
				t.leave()
			}
		}
	}
	return t.component
}

func (t *tarjan) enter(node int32) {
	t.visited++
	t.index[node], t.open = t.visited, append(t.open, node)
	t.path = append(t.path, visit{node, t.visited, t.firstRow[node], t.firstEdge[t.firstRow[node]]})
}

func (t *tarjan) nextUnvisited(at *visit) int32 {
	for ; at.row < t.firstRow[at.node+1]; at.row++ {
		for ; t.set[at.row] && at.edge < t.firstEdge[at.row+1]; at.edge++ {
			switch target := t.target[at.edge]; {
			case t.index[target] == 0:
				return target
			case t.component[target] == none:
				at.low = min(at.low, t.index[target])
			}
		}
		at.edge = t.firstEdge[at.row+1]
	}
	return none
}

func (t *tarjan) leave() {
	at := t.path[len(t.path)-1]
	t.path = t.path[:len(t.path)-1]
	if at.low < t.index[at.node] {
		parent := &t.path[len(t.path)-1]
		parent.low = min(parent.low, at.low)
		return
	}
	for t.component[at.node] == none {
		t.component[t.open[len(t.open)-1]] = at.node
		t.open = t.open[:len(t.open)-1]
	}
}

// members lists the nodes of each component, under the member that names it.
type members struct{ first, next []int32 }

func membersOf(component []int32) members {
	m := members{slices.Repeat([]int32{none}, len(component)), make([]int32, len(component))}
	for node, name := range slices.Backward(component) {
		m.first[name], m.next[node] = int32(node), m.first[name]
	}
	return m
}

// list appends a component's nodes in rising order.
func (m members) list(into []int32, name int32) []int32 {
	for node := m.first[name]; node != none; node = m.next[node] {
		into = append(into, node)
	}
	return into
}

// EndComponents finds the maximal end components of any graph whose nodes have equally many rows,
// which are numbered through all the nodes. Only the rows that have targets take part. It names each node's
// component by a member, and tells which rows lie in one. Both are nil if the clock stops it.
func EndComponents(budget *compute.Budget, nodes, rowsPerNode int, targetsOf func(row int) []int32) (component []int32, inside []bool) {
	b, inside := newSystemBuilder(nodes, nodes*rowsPerNode, 0, false), make([]bool, nodes*rowsPerNode)
	for row := range inside {
		for _, target := range targetsOf(row) {
			b.addEdge(target, 1)
			inside[row] = true
		}
		if b.endRow(0, 0, 0); (row+1)%rowsPerNode == 0 {
			b.endNode()
		}
	}
	if component = b.endComponents(budget, inside); component == nil {
		return nil, nil
	}
	return component, inside
}
