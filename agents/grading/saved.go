package grading

import "github.com/beliefgym/beliefgym/envs"

// Saved is one slot of a grader, as plain data. It is stored, so its fields keep their names and meanings.
type Saved struct {
	Grade  Grade
	Weight float64
	Steps  int32
	Belief envs.BeliefSnapshot // it has no states between episodes
	// Start is the value of the start, less the discounted value of the belief. A later solve may
	// give other values, and with this the total still has the right mean.
	Start float64
}

// Save copies the grader's episodes. A nil grader has none.
func (g *Grader) Save() (saved []Saved) {
	if g == nil {
		return nil
	}
	for i, e := range g.episodes {
		saved = append(saved, Saved{Grade: e.Grade, Weight: e.weight, Steps: e.steps, Belief: g.Belief(i).Snapshot()})
		if e.node != idle {
			saved[i].Start = g.start + e.shift - e.weight*g.valueOf(i).estimate
		}
	}
	return saved
}

// Restore makes a new grader go on from what another has saved, whose memory it takes over.
func (g *Grader) Restore(saved []Saved) {
	for i, s := range saved {
		e, b := &g.episodes[i], s.Belief.Restore()
		switch e.Grade, e.weight, e.steps = s.Grade, s.Weight, s.Steps; {
		case len(b.States) == 0:
			continue
		case g.states != nil:
			e.node = b.States[0]
		default:
			if e.node = g.beliefs.table.find(b, g.model.Remaining(int(e.steps))); e.node == unlisted {
				g.makeOwnBeliefs()
				g.own[i] = b
			}
		}
		e.shift = s.Start + e.weight*g.valueOf(i).estimate - g.start
	}
}
