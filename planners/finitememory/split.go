package finitememory

import (
	"math"
	"slices"
)

// An interval of chances this narrow is not halved again.
const narrowest = 0x1p-40

// split divides a box at one chance of one choice.
type split struct {
	view, choice int32
	at           float64
}

// usage sums what the relaxation does at each view, over its visits.
type usage struct {
	visits, earned []float64 // by view
	values         []float64 // a table: of each choice
	probs, squares []float64 // tables: of the chances, and of their squares
	table          []float64 // for the consensus
}

func newUsage(p *product) usage {
	return usage{make([]float64, len(p.views)), make([]float64, len(p.views)), p.newTable(), p.newTable(), p.newTable(), p.newTable()}
}

func (b *branchAndBound) measureUsage() {
	u := &b.usage
	for _, sums := range [...][]float64{u.visits, u.earned, u.values, u.probs, u.squares} {
		clear(sums)
	}
	b.visit(b.box.best, 0, func(view int32, visits float64, q, probs []float64) {
		if b.box.slack[view] == 0 {
			return
		}
		values, used, squares := b.at(u.values, view), b.at(u.probs, view), b.at(u.squares, view)
		for choice, prob := range probs {
			values[choice] += visits * q[choice]
			used[choice] += visits * prob
			squares[choice] += visits * prob * prob
		}
		u.visits[view] += visits
		u.earned[view] += visits * dot(probs, q)
	})
}

// findConflict picks the view at which the relaxation gains most by acting differently in
// different states, and the choice on which they differ most. It returns the gain at all views.
func (b *branchAndBound) findConflict(into *split) (total float64) {
	b.measureUsage()
	u, most := &b.usage, 0.0
	for view := range int32(len(b.views)) {
		if u.visits[view] == 0 {
			continue
		}
		values := b.at(u.values, view)
		gain := u.earned[view] - dot(b.box.best(view, values), values)
		if !(gain > noise*math.Abs(u.earned[view])) {
			continue
		}
		if choice := b.mostDisputed(view); choice >= 0 {
			if total += gain; gain > most {
				most, *into = gain, b.splitAt(view, choice)
			}
		}
	}
	return total
}

// mostDisputed is the choice whose chance varies most among a view's visits, or -1.
func (b *branchAndBound) mostDisputed(view int32) int {
	u, disputed, most := &b.usage, -1, 0.0
	for choice, used := range b.at(u.probs, view) {
		variance := b.at(u.squares, view)[choice] - used*used/u.visits[view]
		if variance > most && b.width(view, choice) > narrowest {
			disputed, most = choice, variance
		}
	}
	return disputed
}

func (b *branchAndBound) width(view int32, choice int) float64 {
	return b.at(b.box.most, view)[choice] - b.at(b.box.least, view)[choice]
}

// findFreedom picks the widest interval at any view that can be met. It serves where no conflict
// explains the bound, as when a cycle that pays nothing holds it up.
func (b *branchAndBound) findFreedom(into *split) bool {
	_, views := b.reach(b.box.most)
	widest := narrowest
	for _, view := range views {
		for choice := range b.choices {
			if width := b.width(view, choice); width > widest {
				widest, *into = width, b.splitAt(view, choice)
			}
		}
	}
	return widest > narrowest
}

func (b *branchAndBound) splitAt(view int32, choice int) split {
	return split{view, int32(choice), b.at(b.box.least, view)[choice] + b.width(view, choice)/2}
}

// halves gives the constraints of the two parts of a box. A deterministic policy either takes the
// choice or does not. If not, it need not take the same action to an interchangeable node
// either, since that only renames a policy of the first part (Ostrowski et al. 2011).
func (b *branchAndBound) halves(whole *constraint, s split) [2]*constraint {
	if !b.deterministic {
		return [2]*constraint{{whole, s.view, s.choice, s.at, 1}, {whole, s.view, s.choice, 0, s.at}}
	}
	actions := int32(b.model.Actions.Len())
	orbit := b.box.interchangeable(whole, s.view)
	if !slices.Contains(orbit, s.choice/actions) {
		orbit = append(orbit[:0], s.choice/actions)
	}
	without := whole
	for _, node := range orbit {
		without = &constraint{without, s.view, node*actions + s.choice%actions, 0, 0}
	}
	return [2]*constraint{{whole, s.view, s.choice, 1, 1}, without}
}

// consensus is the policy in the box that is nearest to what the relaxation does.
func (b *branchAndBound) consensus() []float64 {
	u := &b.usage
	for view := range int32(len(b.views)) {
		probs, used := b.at(u.table, view), b.at(u.probs, view)
		if b.deterministic || u.visits[view] == 0 {
			copy(probs, b.box.best(view, used))
			continue
		}
		clear(probs)
		addScaled(probs, 1/u.visits[view], used)
	}
	return u.table
}
