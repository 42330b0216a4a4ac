package pointbased

import "github.com/beliefgym/beliefgym/envs/vec"

// plan is an alpha vector with the plans that it goes on with. Its values are at
// most one backup of theirs, so a policy that holds it and all that it leads to
// earns at least its values.
type plan struct {
	cell    cell
	action  int
	values  []float64 // by position
	next    []*plan   // by branch; empty on the last step
	witness belief    // where it was made; no block for a constant plan
	isFloor bool      // its values are shared by the whole stage

	// Bookkeeping of the lower bound's goroutine.
	useful  bool // it has been the best somewhere since the last pruning
	visited int  // the last walk that reached it
}

func (p *plan) bytes() int {
	const overhead = 176
	if p.isFloor {
		return overhead + 8*len(p.next)
	}
	return overhead + 8*(len(p.values)+len(p.next)) + p.witness.bytes()
}

func (p *plan) at(b belief) float64 { return vec.SparseDot(p.values, b.states, b.probs) }

// planSet holds the plans that are in use in one cell. Others stay alive only as
// long as some plan leads to them.
type planSet struct {
	cell     cell
	plans    []*plan // only ever appended to, so that the other half may read a prefix
	envelope vec.Envelope
	edition  int // rises when plans is replaced

	unpublished bool
	allRound    *plan // good for a belief that knows nothing; nil until needed
}

func (set *planSet) add(p *plan) (work int) {
	set.plans = append(set.plans, p)
	set.envelope.Add(p.values)
	return 200 + 6*len(p.values)
}

func (set *planSet) clear() {
	set.plans, set.envelope, set.allRound = nil, vec.Envelope{}, nil
	set.edition++
}

func (set *planSet) best(b belief, slack float64, scratch *vec.Scratch) (*plan, float64) {
	scratch.Work += 100 + 3*len(b.states)
	index, value := set.envelope.Best(b.states, b.probs, slack, scratch)
	return set.plans[index], value
}

// closure lists the given plans and all that they lead to. Each walk needs a new number.
func closure(from []*plan, walk int) []*plan {
	var found []*plan
	visit := func(plans []*plan) {
		for _, p := range plans {
			if p.visited != walk {
				p.visited, found = walk, append(found, p)
			}
		}
	}
	visit(from)
	for i := 0; i < len(found); i++ { //nolint:intrange // found grows as the loop goes
		visit(found[i].next)
	}
	return found
}
