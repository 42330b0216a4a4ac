package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/mdp"
)

// solveGraph lowers the points by value iteration on their graph. At discount 1 backups alone never
// lower a cycle that costs nothing, since each of its points is held up by the next. So each end
// component of such moves counts as one node, worth its best way out, or the 0 of staying.
func (ub *upperBound) solveGraph() {
	const settled, mostSweeps = 1e-5, 1000 // the first as a share of the gap
	g := ub.buildGraph()
	if g == nil {
		return
	}
	c := ub.collapse(g)
	if c == nil {
		return
	}
	for sweep := 0; sweep < mostSweeps && !ub.Closed(); sweep++ {
		if ub.sweepGraph(c) <= settled*ub.gap() {
			break
		}
	}
	for node, p := range g.points.Keys {
		for action := range p.actions {
			p.actions[action] = min(p.actions[action], c.valueOf(&g.rows[node*ub.actions+action]))
		}
		p.updateValue()
	}
	for i, root := range ub.Roots {
		ub.values[i] = min(ub.values[i], ub.pointAt(root.Belief, 0).value)
	}
	ub.updateRoots()
}

// collapsedGraph is a graph in which one node stands for each end component.
type collapsedGraph struct {
	*pointGraph
	component []int32   // by node
	exits     [][]int   // by component: its rows that do not lie in it
	canStay   []bool    // by component
	values    []float64 // by component
}

func (ub *upperBound) collapse(g *pointGraph) *collapsedGraph {
	nodes := g.points.Len()
	component, inside := mdp.EndComponents(ub.budget, nodes, ub.actions, g.freeTargets)
	if component == nil {
		return nil
	}
	c := &collapsedGraph{g, component, make([][]int, nodes), make([]bool, nodes), make([]float64, nodes)}
	for node, p := range g.points.Keys {
		c.values[node] = p.value
	}
	for i, isInside := range inside {
		if name := component[i/ub.actions]; isInside {
			c.canStay[name], c.values[name] = true, max(c.values[name], g.points.Keys[i/ub.actions].value)
		} else {
			c.exits[name] = append(c.exits[name], i)
		}
	}
	return c
}

func (c *collapsedGraph) valueOf(row *graphRow) float64 {
	value := row.reward
	for i, target := range row.targets {
		value += row.weights[i] * c.values[c.component[target]]
	}
	return value
}

// sweepGraph backs up each component in place, from the deepest, and returns the most that one fell.
func (ub *upperBound) sweepGraph(c *collapsedGraph) (fell float64) {
	for name := int32(c.points.Len()) - 1; name >= 0; name-- {
		if c.component[name] != name {
			continue
		}
		best, work := math.Inf(-1), 0
		if c.canStay[name] {
			best = 0
		}
		for _, i := range c.exits[name] {
			bound, row := c.points.Keys[i/ub.actions].actions[i%ub.actions], &c.rows[i]
			if bound <= best {
				continue
			}
			rest, leaving := row.reward, row.exit
			for j, target := range row.targets {
				if to := c.component[target]; to != name {
					rest, leaving = rest+row.weights[j]*c.values[to], leaving+row.weights[j]
				}
			}
			repeated := min(ub.valueOfRepeating(rest, leaving, c.values[name]), rest+(1-leaving)*c.values[name])
			best, work = max(best, min(bound, repeated)), work+costSweepRow.of(len(row.targets))
		}
		fell, c.values[name] = max(fell, c.values[name]-best), min(c.values[name], best)
		if !ub.spend(work) {
			break
		}
	}
	return fell
}
