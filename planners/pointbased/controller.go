package pointbased

import "slices"

// closeController turns the plans that the policy relies on into a finite-state
// controller, and evaluates it (Ji et al. 2007). A backup looks one step further
// ahead; this looks all the way, and its plans lead only to one another, so the
// long chains of older plans can be freed.
func (lb *lowerBound) closeController() {
	originals, nodes := lb.relink()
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
	for i := 0; i < len(nodes); i++ { //nolint:intrange // nodes grows as the loop goes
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
	const (
		settled                  = 0.02 // of the gap
		firstSweeps, extraSweeps = 40, 10
	)
	spare, bottom := make([][]float64, len(nodes)), worst(lb.guarantees).endless
	for i, node := range nodes {
		spare[i] = make([]float64, len(node.values))
		// Termination pins the values down, so that no common shift can mend an
		// overestimate. From below, every sweep is sound as it stands.
		if lb.model.CanTerminate() {
			node.values = slices.Repeat([]float64{bottom}, len(node.values))
		}
	}
	lb.closures++
	tail := lb.tail(lb.sweep(nodes, spare))
	for sweeps := 1; sweeps < firstSweeps+extraSweeps*lb.closures && tail.Gap() > settled*lb.gap(); sweeps++ {
		tail = lb.tail(lb.sweep(nodes, spare))
	}
	for _, node := range nodes {
		for position := range node.values {
			node.values[position] += tail.Lower
		}
	}
}

// sweep backs up every node once: in place where values only rise, and otherwise all
// from the same values, as the bound on the tail needs.
func (lb *lowerBound) sweep(nodes []*plan, spare [][]float64) change {
	moved, inPlace := noChange, lb.model.CanTerminate()
	for i, node := range slices.Backward(nodes) {
		lb.assemble(spare[i], node)
		moved.note(node.values, spare[i])
		if inPlace {
			node.values, spare[i] = spare[i], node.values
		}
	}
	for i := 0; i < len(nodes) && !inPlace; i++ {
		nodes[i].values, spare[i] = spare[i], nodes[i].values
	}
	return moved
}
