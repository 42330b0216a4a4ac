package reachable

import (
	"maps"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// export makes a controller with a node for each belief that a table leads to. It has a clock
// only if some belief needs different actions at different steps.
func (g *graph) export(table *policy.Table) policy.Policy {
	if actions := g.withoutClock(table); actions != nil {
		return g.asMealy(actions)
	}
	return g.asTimed(table)
}

// withoutClock gives one action for each node that the table visits and none for the others, or
// nil if one is not enough.
func (g *graph) withoutClock(table *policy.Table) []int32 {
	if len(table.Stages) == 1 {
		return table.Stages[0]
	}
	actions, visited := slices.Repeat([]int32{none}, int(g.nodes())), map[int32]bool{}
	for _, root := range g.roots {
		visited[root.node] = true
	}
	for step := 0; step < g.model.Horizon && len(visited) > 0; step++ {
		if step > len(table.Stages)+int(g.nodes()) {
			return nil // it goes round a cycle, perhaps for long
		}
		nodes := slices.Collect(maps.Keys(visited))
		clear(visited)
		for _, node := range nodes {
			action := table.Action(int(node), g.model.Remaining(step))
			if actions[node] != none && int(actions[node]) != action {
				return nil
			}
			actions[node] = int32(action)
			_, edges := g.rowOf(node, action)
			for _, e := range edges {
				visited[e.node] = true
			}
		}
	}
	return actions
}

// Two nodes of a controller stand for no belief.
const beforeReset, afterHorizon = -1, -2

// asMealy is complete even past the horizon, where it repeats the first action.
func (g *graph) asMealy(actions []int32) *policy.Mealy {
	c, met, forecaster := &policy.Mealy{}, graphs.Numbering[int32]{}, envs.NewForecaster(g.model)
	met.Add(beforeReset)
	for _, node := range met.All {
		choices := map[int][]policy.Choice{}
		link := func(observation int, node int32) {
			if node == afterHorizon || actions[node] == none {
				choices[observation] = []policy.Choice{{Next: met.Of(afterHorizon), Prob: 1}}
			} else {
				choices[observation] = []policy.Choice{{Action: int(actions[node]), Next: met.Of(node), Prob: 1}}
			}
		}
		var edges []edge
		switch {
		case node == beforeReset:
			edges = g.roots
		case node == afterHorizon:
			for observation := range g.model.Observations.Len() {
				link(observation, afterHorizon)
			}
		case g.depthOf(node)+1 == g.model.Horizon:
			for _, branch := range forecaster.Branches(g.At(node), int(actions[node])) {
				link(branch.Observation, afterHorizon)
			}
		default:
			_, edges = g.rowOf(node, int(actions[node]))
		}
		for _, e := range edges {
			link(int(e.observation), e.node)
		}
		c.Nodes = append(c.Nodes, policy.MealyNode{Choices: choices})
	}
	return c
}

func (g *graph) asTimed(table *policy.Table) *policy.Timed {
	met := graphs.Numbering[int32]{}
	linksOf := func(edges []edge) map[int]int {
		links := make(map[int]int, len(edges))
		for _, e := range edges {
			links[int(e.observation)] = met.Of(e.node)
		}
		return links
	}
	c := &policy.Timed{Start: linksOf(g.roots)}
	for _, node := range met.All {
		var phases []policy.Phase
		links := map[int32]map[int]int{} // by action
		for stage, actions := range table.Stages {
			action := actions[node]
			if stage > 0 && action == table.Stages[stage-1][node] {
				continue
			}
			if links[action] == nil {
				_, edges := g.rowOf(node, int(action))
				links[action] = linksOf(edges)
			}
			phases = append(phases, policy.Phase{From: stage + 1, Action: int(action), Next: links[action]})
		}
		c.Nodes = append(c.Nodes, phases)
	}
	return c
}
