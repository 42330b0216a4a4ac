package exact

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// controller is a finite-state controller with a node for each vector of a value function.
type controller struct {
	*problem
	nodes [][]node // by block
}

type node struct {
	action int
	next   []int32 // by branch of the action: a node of the branch's target block
}

// newController links the vectors of an update to one another. They go on with vectors
// of the previous value function, so each of those gives way to its nearest new one.
func (p *problem) newController(w *worker, previous, next valueFunction) controller {
	nearest := make([][]int32, len(previous))
	for i, old := range previous {
		for j := 0; j < old.len() && w.spend(workOfScan(next[i], old.width)); j++ {
			index, _ := w.closest(next[i], p.Blocks[i].Positions, old.vector(j))
			nearest[i] = append(nearest[i], int32(index))
		}
	}
	c := controller{p, make([][]node, len(next))}
	for i, vectors := range next {
		for _, tree := range vectors.trees {
			if !w.spend(workOfLinking(len(tree.links))) {
				return c
			}
			branches := p.Blocks[i].Dynamics[tree.action].Branches
			n := node{tree.action, make([]int32, len(branches))}
			for _, l := range tree.links {
				n.next[l.branch] = nearest[branches[l.branch].Target.Index][l.vector]
			}
			c.nodes[i] = append(c.nodes[i], n)
		}
	}
	return c
}

// evaluate sweeps from a first guess toward the controller's values, until two sweeps
// differ by nearly a constant. What it returns is never above them, and nil if the solve stops.
func (c controller) evaluate(w *worker, guess valueFunction, spread float64) valueFunction {
	const mostSweeps = 2000
	if !w.Require(2 * guess.bytes()) {
		return nil
	}
	values, fresh := make([][]float64, len(guess)), make([][]float64, len(guess))
	for i, s := range guess {
		values[i], fresh[i] = slices.Clone(s.values), make([]float64, len(s.values))
	}
	var residual policy.Bounds
	for range mostSweeps {
		if residual = c.sweep(w, values, fresh); w.Stopped() {
			return nil
		}
		if values, fresh = fresh, values; residual.Gap() <= spread {
			break
		}
	}
	earned := make(valueFunction, len(guess))
	for i, s := range guess {
		floats.AddConst(c.ToFixedPoint(residual).Lower, values[i])
		earned[i] = newVectorSet(s.width, s.len())
		for vector := range slices.Chunk(values[i], s.width) {
			if !w.spend(workOfCopy(s.width)) {
				return nil
			}
			earned[i].add(vector, policyTree{})
		}
	}
	return earned
}

// sweep backs up every node, and returns the residual.
func (c controller) sweep(w *worker, values, fresh [][]float64) policy.Bounds {
	residual := momdp.Residual(nil, nil)
	for i, nodes := range c.nodes {
		width := len(c.Blocks[i].States)
		for j, n := range nodes {
			d := &c.Blocks[i].Dynamics[n.action]
			w.backup.Next = w.backup.Next[:0]
			for k, to := range d.Branches {
				w.backup.Next = append(w.backup.Next, values[to.Target.Index][int(n.next[k])*len(to.Target.States):])
			}
			w.backup.Apply(fresh[i][j*width:], d, c.Discount)
			if !w.Spend(d.BackupWork()) {
				return residual
			}
		}
		residual = residual.Hull(momdp.Residual(values[i], fresh[i]))
	}
	return c.WithTermination(residual)
}

// export numbers the nodes block after block. A link that can be followed only
// from another block's states leads back to its own node, so any node may start.
func (c controller) export() *policy.Controller {
	possible := make([][]bool, c.Actions.Len())
	for action := range possible {
		possible[action] = make([]bool, c.Observations.Len())
	}
	offsets := make([]int, len(c.Blocks)+1)
	for i, b := range c.Blocks {
		offsets[i+1] = offsets[i] + len(c.nodes[i])
		for action := range b.Dynamics {
			for _, branch := range b.Dynamics[action].Branches {
				possible[action][branch.Observation] = true
			}
		}
	}
	exported := &policy.Controller{}
	for i, nodes := range c.nodes {
		for _, n := range nodes {
			next := slices.Repeat([]int{policy.NoNode}, c.Observations.Len())
			for observation, can := range possible[n.action] {
				if can {
					next[observation] = len(exported.Nodes)
				}
			}
			for k, to := range c.Blocks[i].Dynamics[n.action].Branches {
				next[to.Observation] = offsets[to.Target.Index] + int(n.next[k])
			}
			exported.Nodes = append(exported.Nodes, policy.Node{Action: n.action, Next: next})
		}
	}
	return exported
}
