package reachable

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// optimum is the solution of a graph.
type optimum struct {
	policy.Bounds
	table *policy.Table
	// at gives a node's value, or NaN if that is not known for so many remaining steps.
	at       func(node int32, remaining int) float64
	maxError float64 // of those values
	bytes    int64
	reason   policy.StopReason // if the bounds are wider than the precision
}

// solveLayers backs up each node once, from the deepest.
func (g *graph) solveLayers() *optimum {
	const tie = 0x1p-50
	values, actions, largest := make([]float64, g.nodes()), make([]int32, g.nodes()), 0.0
	for node := g.nodes() - 1; node >= 0; node-- {
		for action := range g.actions {
			r, edges := g.rowOf(node, action)
			if q := r.reward + g.model.Discount*meanOver(edges, values); action == 0 || q > values[node]+tie*math.Abs(q) {
				values[node], actions[node] = q, int32(action)
			}
		}
		largest = max(largest, math.Abs(values[node]))
	}
	value, ties := meanOver(g.roots, values), tie*float64(len(g.layers))*largest
	return &optimum{
		Bounds: policy.Bounds{Lower: value, Upper: value + ties}, table: &policy.Table{Stages: [][]int32{actions}},
		maxError: ties, bytes: 8 * int64(len(values)), reason: policy.Rounding,
		at: func(node int32, remaining int) float64 {
			if remaining != g.model.Remaining(g.depthOf(node)) {
				return math.NaN()
			}
			return values[node]
		},
	}
}

func meanOver(edges []edge, values []float64) (mean float64) {
	for _, e := range edges {
		mean += e.prob * values[e.node]
	}
	return mean
}

// solveAsMDP serves a graph in which a belief can come at several steps.
func (g *graph) solveAsMDP(budget *compute.Budget, o policy.Options) (*optimum, error) {
	m, err := g.asMDP()
	if err != nil {
		return nil, err
	}
	solution, err := mdp.Solve(budget.Context(), m, policy.Options{Precision: o.Precision / 2, Memory: o.Memory - budget.Held()/2, Workers: o.Workers})
	if err != nil {
		return nil, err
	}
	values := solution.Values
	return &optimum{
		Bounds: solution.Bounds, table: solution.Policy.(*policy.Table), maxError: values.Error, bytes: values.Bytes(), reason: solution.StopReason,
		at: func(node int32, remaining int) float64 {
			if remaining > g.model.Remaining(g.depthOf(node)) { // its successors may not have been listed
				return math.NaN()
			}
			return values.V(int(node), remaining)
		},
	}, nil
}

func (g *graph) asMDP() (*envs.Model, error) {
	nodes := int(g.nodes())
	builder := mdp.NewBuilder(g.model, envs.Numbered(nodes), g.actions)
	if err := builder.Reserve(len(g.edges) + len(g.rows)); err != nil {
		return nil, err
	}
	for node := range nodes {
		for action := range g.actions {
			r, edges := g.rowOf(int32(node), action)
			for _, e := range edges {
				builder.Add(node, action, envs.Outcome{Next: int(e.node), Prob: min(e.prob, 1), Reward: r.reward})
			}
			builder.Add(node, action, envs.Outcome{Next: node, Prob: min(r.ending, 1), Reward: r.reward, Terminated: true})
		}
	}
	start := make([]float64, nodes)
	for _, root := range g.roots {
		start[root.node] += root.prob
	}
	builder.Start(start)
	return builder.Build()
}

// largestValue is the size of the values of an infinite-horizon problem, apart from infinite ones.
func (g *graph) largestValue(best *optimum) (largest float64) {
	for node := range g.nodes() {
		if size := math.Abs(best.at(node, 0)); size < policy.NoBound {
			largest = max(largest, size)
		}
	}
	return largest
}
