package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

// pointGraph is an MDP whose optimum bounds the POMDP's: its nodes are points, and a successor belief
// leads to the points that it is interpolated from, as if the agent were told which of them it had.
type pointGraph struct {
	points graphs.Numbering[*point]
	rows   []graphRow // by node*actions + action
	room   int        // for new points
}

// graphRow bounds an action's value by reward + Σ weight × the target's value.
type graphRow struct {
	reward     float64 // with the value of all that leads to no point
	exit       float64 // the chance of that
	targets    []int32
	weights    []float64
	isExpanded bool // or else the reward is the point's bound
}

// freeTargets is nil unless a row pays nothing, and surely leads to points.
func (g *pointGraph) freeTargets(row int) []int32 {
	if r := &g.rows[row]; r.exit == 0 && r.reward == 0 {
		return r.targets
	}
	return nil
}

func (g *pointGraph) nodeOf(p *point) int32 {
	node, isNew := g.points.Add(p)
	if isNew {
		for _, bound := range p.actions {
			g.rows = append(g.rows, graphRow{reward: bound, exit: 1})
		}
	}
	return int32(node)
}

func (g *pointGraph) link(row *graphRow, p *point, weight float64) {
	row.targets, row.weights = append(row.targets, g.nodeOf(p)), append(row.weights, weight)
}

// buildGraph links the points that the roots lead to. It returns nil once the search has closed.
//
// An agent that can try again for free exploits a loose bound however unlikely the way to it, so
// trials would seldom come by. The graph therefore grows too: as in LAO* (Hansen and Zilberstein 2001),
// a belief that the best actions lead to becomes a point, if its gap is wide.
func (ub *upperBound) buildGraph() *pointGraph {
	const fewestAdded, addedShare = 64, 4
	g := &pointGraph{}
	for _, root := range ub.Roots {
		g.nodeOf(ub.pointAt(root.Belief, 0))
	}
	g.room = fewestAdded + ub.graphSize/addedShare
	ub.addRows(g, func(p *point) float64 { return p.value - tieShare*ub.gap() })
	g.room = 0
	ub.addRows(g, func(p *point) float64 { return ub.lowerAt(p.Belief, 0, 0) }) // no other action can hold the value up
	if ub.graphSize = g.points.Len(); ub.Closed() {
		return nil
	}
	return g
}

// addRows looks ahead with each action whose bound exceeds a point's threshold.
func (ub *upperBound) addRows(g *pointGraph, thresholdOf func(*point) float64) {
	for node := 0; node < g.points.Len() && !ub.Closed(); node++ {
		p := g.points.Keys[node]
		threshold := thresholdOf(p)
		for action, bound := range p.actions {
			if i := node*ub.actions + action; bound > threshold && !g.rows[i].isExpanded {
				row := ub.rowOf(g, p, action)
				g.rows[i] = row
				ub.spend(costGraphRow.of(len(row.targets)))
			}
		}
	}
}

func (ub *upperBound) rowOf(g *pointGraph, p *point, action int) graphRow {
	ahead := &ub.lookAheads[action]
	ub.spend(ahead.Expand(p.Belief, action, 0))
	row := graphRow{reward: ahead.Reward, exit: p.Dot(p.Block.Dynamics[action].Endings), isExpanded: true}
	ahead.bounds = vec.Resized(ahead.bounds, ub.actions)
	for _, next := range ahead.Beliefs {
		if next.Prob == 0 || ub.Closed() {
			continue
		}
		if same, found := ub.setOf(next.Block, 0).known.Find(next.Belief); found {
			g.link(&row, same, next.Prob)
			continue
		}
		ub.interpolate(next.Belief, 0, ahead.bounds)
		if upper, target := slices.Max(ahead.bounds), targetShare*ub.gap(); g.room > 0 && upper-ub.lowerAt(next.Belief, 0, target*steeringTolerance) > target {
			g.link(&row, ub.pointWith(next.Belief, 0, ahead.bounds), next.Prob)
			g.room--
		} else {
			ub.linkMixture(g, &row, next, upper)
		}
	}
	return row
}

// linkMixture adds the interpolation that has just been made. As much as the mixture misses the
// belief by is an exit, so that no inexact row can lie in an end component.
func (ub *upperBound) linkMixture(g *pointGraph, row *graphRow, next momdp.Successor, interpolated float64) {
	const rounding, negligible = 1e-14, 1e-3 // the second as a share of the precision
	weights := ub.lp.weights[:len(ub.shortlist)]
	total := 0.0
	for _, weight := range weights {
		total += max(weight, 0)
	}
	if total == 0 {
		row.reward, row.exit = row.reward+next.Prob*interpolated, row.exit+next.Prob
		return
	}
	missed := min(vec.Sum(ub.rest.Probs)+ub.overshoot, 1)
	if missed < rounding && missed*ub.RewardBounds().Gap() <= negligible*ub.precision && ub.covers(next.Belief, weights) {
		missed = 0
	} else {
		ub.informedValues(ub.rest, 0, ub.mixture)
		row.reward += next.Prob * (slices.Max(ub.mixture) - ub.overshoot*ub.setOf(next.Block, 0).worst)
		row.exit += next.Prob * max(missed, math.SmallestNonzeroFloat32)
	}
	for i, weight := range weights {
		if p, linked := ub.shortlist[i].point, weight*(1-missed)/total; weight > 0 {
			g.link(row, p, next.Prob*linked)
			if missed > 0 {
				row.reward += next.Prob * (weight - linked) * p.value
			}
		}
	}
}

// covers reports whether each state of a belief is in some point of the mixture.
func (ub *upperBound) covers(b momdp.Belief, weights []float64) bool {
	taken := ub.addUp(weights)
	defer clear(taken[:len(b.Block.States)])
	return !slices.ContainsFunc(b.States, func(state int32) bool { return taken[state] == 0 })
}
