package reachable

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// graph is the belief MDP. A node is a belief, numbered in the order in which it was found, and
// a row is one of its actions.
type graph struct {
	*Index
	model   *envs.Model
	actions int

	roots  []edge
	layers []int32 // by depth: the first node that takes so many steps to reach
	rows   []row   // by node*actions + action
	edges  []edge

	layered bool // every edge leads one layer deeper
	bytes   int  // of the index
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
