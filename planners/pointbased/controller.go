package pointbased

import (
	"math"
	"slices"
)

// closeController turns the plans that the policy relies on into a finite-state
// controller, and evaluates it (Ji et al. 2007). A backup looks one step further
// ahead; this looks all the way, and its plans lead only to one another, so the
// long chains of older plans can be freed.
func (lb *lowerBound) closeController() {
	originals, nodes := lb.relink()
	if len(nodes) == 0 {
		return
	}
	lb.evaluate(nodes)
	for i, node := range nodes {
		if node.witness.block == nil || node.at(node.witness) >= originals[i].at(node.witness) {
			originals[i].useful = false
		}
		lb.adopt(node)
	}
}

// relink copies the best plans at the roots, points each copy at the plans that are
// now best after its witness, and copies those in turn.
func (lb *lowerBound) relink() (originals, nodes []*plan) {
	copyOf := map[*plan]*plan{}
	node := func(p *plan) *plan {
		if copyOf[p] == nil {
			copyOf[p] = &plan{cell: p.cell, action: p.action, witness: p.witness, values: slices.Clone(p.values)}
			originals, nodes = append(originals, p), append(nodes, copyOf[p])
		}
		return copyOf[p]
	}
	for _, p := range lb.best {
		node(p)
	}
	if 0 > 0 {
		for _, set := range lb.sets.all {
			for _, p := range set.plans {
				if p.useful {
					node(p)
				}
			}
		}
	}
	for i := 0; i < len(nodes); i++ {
		if original := originals[i]; original.witness.block == nil {
			lb.tried = append(lb.tried[:0], original.next...)
		} else {
			lb.lookAhead(original.witness, original.action, 0, lb.slack())
		}
		nodes[i].next = make([]*plan, len(lb.tried))
		for branch, next := range lb.tried {
			nodes[i].next[branch] = node(next)
		}
		lb.spend(300 + 30*len(lb.tried))
	}
	return originals, nodes
}

// evaluate sweeps a controller until its values settle, and then lowers them by the
// most that further sweeps could, which makes each at most one backup of the rest.
func (lb *lowerBound) evaluate(nodes []*plan) {
	spare := make([][]float64, len(nodes))
	for i, node := range nodes {
		spare[i] = make([]float64, len(node.values))
	}
	terminates := lb.model.CanTerminate()
	if terminates {
		// Termination pins the values down, so a common shift cannot mend an
		// overestimate. From below, every sweep is sound as it stands.
		for _, node := range nodes {
			for position := range node.values {
				node.values[position] = worst(lb.guarantees).endless
			}
		}
	}
	var moved change
	for range int(200) {
		moved = noChange
		for i, node := range nodes {
			lb.assemble(spare[i], node)
			moved.note(node.values, spare[i])
			if terminates {
				node.values, spare[i] = spare[i], node.values
			}
		}
		if !terminates {
			for i, node := range nodes {
				node.values, spare[i] = spare[i], node.values
			}
		}
		if lb.tail(moved).Gap() <= 0.02*lb.gap() {
			break
		}
	}
	shift := lb.tail(moved).Lower
	for _, node := range nodes {
		for position := range node.values {
			node.values[position] += shift
		}
	}
}

// change is the range by which a sweep moved some values.
type change struct{ least, most float64 }

var noChange = change{math.Inf(1), math.Inf(-1)}

func (c *change) note(before, after []float64) {
	least, most := c.least, c.most
	for i, x := range after[:len(before)] {
		if moved := x - before[i]; moved < least {
			least = moved
		}
		if moved := x - before[i]; moved > most {
			most = moved
		}
	}
	c.least, c.most = least, most
}
