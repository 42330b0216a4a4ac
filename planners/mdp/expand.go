package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// What a reduction knows without solving, and the way back from its nodes to states.

// floor bounds the safe policy's value from below, in one pass (Quatmann and Katoen
// 2018). Count what a node earns, and its chance of exiting, along edges to nodes that
// come earlier in the search from the exits. Whatever else happens is worth at least
// the least value of any node, which is at least the least ratio of the two.
func (r *reduction) floor() []float64 {
	earned, chance, size := make([]float64, r.nodes()), make([]float64, r.nodes()), 0.0
	least := 0.0
	for _, node := range r.toExit.order {
		row := r.safe[node]
		earned[node], chance[node] = r.value(row, earned), r.exit[row]+r.future(row, chance)
		if earned[node] < 0 {
			least = min(least, earned[node]/chance[node])
		}
		size = max(size, math.Abs(earned[node]))
	}
	least = max(least, -policy.NoBound)
	noise := roundoff * float64(len(r.toExit.order)) * (size - least)
	for node := range earned {
		earned[node] = max(earned[node]+(1-chance[node])*least-noise, -policy.NoBound)
	}
	return earned
}

// ceiling bounds every value from above, if only rows that may exit can gain.
func (r *reduction) ceiling() float64 {
	most := math.Inf(-1)
	for row, reward := range r.reward {
		switch {
		case r.exits(int32(row)):
			most = max(most, reward/r.exit[row])
		case reward > 0:
			return policy.NoBound
		}
	}
	return max(min(most+2*roundoff*math.Abs(most), policy.NoBound), -policy.NoBound)
}

// priceStaying sets what it pays to stay in a free cycle for ever.
func (r *reduction) priceStaying(reward float64) {
	if r.free == nil {
		return
	}
	for row := range r.reward {
		if r.origin[row] == stayRow {
			r.reward[row] = reward
		}
	}
}

// expandValues fills in each state's value from its node's.
func (r *reduction) expandValues(v, byState []float64) []float64 {
	for state, node := range r.node {
		switch r.fate[node] {
		case finite:
			byState[state] = v[node]
		case losing:
			byState[state] = math.Inf(-1)
		default:
			byState[state] = math.NaN()
		}
	}
	return byState
}

// expandRows turns a row for each node into an action for each state, overwriting
// the given ones wherever the value is finite. The states of a free cycle head for
// the one that its row leaves from.
func (r *reduction) expandRows(rows, actions []int32, actionCount int) []int32 {
	count, whole := int32(actionCount), r.whole
	if r.free != nil {
		leavesFrom := func(row int32) bool {
			state := whole.owner[row]
			chosen := rows[r.node[state]]
			return chosen == none || r.origin[chosen] == stayRow || r.origin[chosen]/count == state
		}
		for state, row := range whole.attractor(r.free, leavesFrom).route(r.free, leavesFrom) {
			if row != none {
				actions[state] = whole.origin[row] % count
			}
		}
	}
	for _, row := range rows {
		if row != none && r.origin[row] != stayRow {
			actions[r.origin[row]/count] = r.origin[row] % count
		}
	}
	return actions
}
