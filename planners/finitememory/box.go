package finitememory

import "github.com/beliefgym/beliefgym/envs/vec"

// constraint bounds the chance of one choice at one view. With those before it, it makes a box.
type constraint struct {
	before       *constraint
	view, choice int32
	least, most  float64
}

// box is a set of policies: an interval for the chance of each choice at each view. Its ends
// come from halving, so their sums are exact. A deterministic class has only the ends 0 and 1.
type box struct {
	*product
	least, most []float64 // tables
	slack       []float64 // by view: the chance that the lower ends leave over
	probs       []float64 // by choice
}

func newBox(p *product) *box {
	return &box{p, p.newTable(), p.newTable(), make([]float64, len(p.views)), make([]float64, p.choices)}
}

// set makes the box that some constraints give, with every end as tight as the others imply.
// It reports false if the box is empty.
func (b *box) set(last *constraint) bool {
	clear(b.least)
	copy(b.most, b.offered)
	for c := last; c != nil; c = c.before {
		i := int(c.view)*b.choices + int(c.choice)
		b.least[i], b.most[i] = max(b.least[i], c.least), min(b.most[i], c.most)
	}
	for view := range int32(len(b.views)) {
		least, most := b.at(b.least, view), b.at(b.most, view)
		slack, excess := 1.0, -1.0
		for choice := range least {
			slack, excess = slack-least[choice], excess+most[choice]
		}
		if excess < 0 {
			return false
		}
		b.slack[view] = 1
		for choice, low := range least {
			if most[choice]-excess > low {
				least[choice] = most[choice] - excess
			}
			if low+slack < most[choice] {
				most[choice] = low + slack
			}
			b.slack[view] -= least[choice]
		}
	}
	return true
}

// best is the rule that takes the chances within the box which are worth most. It gives
// the slack to the choices in the order of their values.
func (b *box) best(view int32, q []float64) []float64 {
	slack := b.slack[view]
	if slack == 0 {
		return b.at(b.least, view)
	}
	probs, most := b.probs[:len(q)], b.at(b.most, view)[:len(q)]
	copy(probs, b.at(b.least, view))
	for slack > 0 {
		best := -1
		for choice, value := range q {
			if probs[choice] < most[choice] && (best < 0 || value > q[best]) {
				best = choice
			}
		}
		if room := most[best] - probs[best]; room < slack {
			probs[best], slack = most[best], slack-room
		} else {
			probs[best], slack = probs[best]+slack, 0
		}
	}
	return probs
}

// moveInside gives a policy a little of every choice that the box allows.
func (b *box) moveInside(table []float64) {
	const little = 1e-4 // enough to leave a cycle, and too little to cost much
	addScaled(table, little, b.most)
	for view := range int32(len(b.views)) {
		vec.Normalise(b.at(table, view))
	}
}

// interchangeable lists the nodes that the constraints do not tell apart, leaving out one more.
func (b *box) interchangeable(last *constraint, except int32) (nodes []int32) {
	actions := int32(b.model.Actions.Len())
	named := make([]bool, int32(b.choices)/actions)
	if len(named) == 1 {
		return nil
	}
	name := func(view int32) {
		// What is chosen on the start symbol is never chosen again, so node 0 is then like any other.
		if v := b.views[view]; int(v.observation) < b.model.ShownByStep().Len() {
			named[v.memory] = true
		}
	}
	named[0] = b.model.IsMDP() || b.model.HasFirstObservation()
	name(except)
	for c := last; c != nil; c = c.before {
		name(c.view)
		if c.least > 0 {
			named[c.choice/actions] = true
		}
	}
	for node, isNamed := range named {
		if !isNamed {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}
