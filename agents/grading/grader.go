package grading

import (
	"context"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Grade is the loss of a slot's last step, and the discounted total of that step's episode so far.
// The true figures are within the errors. A total is NaN if it is unknown.
type Grade struct{ Loss, Error, Total, TotalError float64 }

var ungraded = Grade{Total: math.NaN(), TotalError: math.NaN()}

// Grader is the [envs.Grader] of one batch. It grades the episodes whose start it sees.
type Grader struct {
	*Values
	turns    context.Context // under which long steps take turns on the cores
	episodes []episode       // by slot
	own      []envs.Belief   // by slot: those that the table lacks
	slow     []int32         // the slots whose step needs more than the table
}

// episode keeps its figures until the first step of the next, which a reset in the same step needs.
type episode struct {
	Grade
	weight float64 // of the next loss
	shift  float64 // added to the value of the start, if the values have changed since
	node   int32   // of the table, or the state
	steps  int32
}

// SlotBytes is what a grader holds for each slot, apart from the beliefs that it draws memory for itself.
const SlotBytes = 64

// NewGrader returns the grader for a batch. Its steps take turns with the other computations under turns.
func (v *Values) NewGrader(ctx, turns context.Context, width int) (*Grader, error) {
	g := &Grader{Values: v, turns: turns, episodes: slices.Repeat([]episode{{Grade: ungraded, node: idle}}, width)}
	if v.beliefs == nil || v.beliefs.table.widest == 0 {
		return g, nil
	}
	const beliefBytes, stateBytes = 72, 12
	bytes := int64(width) * int64(beliefBytes+stateBytes*v.beliefs.table.widest)
	release, err := admission.Reserve(ctx, bytes)
	if err != nil {
		return nil, err
	}
	defer release()
	admission.Keep(ctx, g, bytes)
	return g, nil
}

// Of is a slot's grade.
func (g *Grader) Of(slot int) *Grade { return &g.episodes[slot].Grade }

// Stepped implements [envs.Grader].
func (g *Grader) Stepped(slots []envs.Slot, actions []int32) {
	g.slow = g.slow[:0]
	for i := range slots {
		slot, e := &slots[i], &g.episodes[i]
		switch {
		case actions == nil:
			e.Loss, e.Error = 0, 0
		case e.node == idle:
			e.Grade = ungraded
		case g.states != nil:
			g.stepAtState(e, slot, int(actions[i]))
		case !g.stepInTable(e, slot, int(actions[i])):
			g.slow = append(g.slow, int32(i))
			continue
		}
		if slot.Steps() == 0 || slot.Done() {
			g.turnOver(e, slot)
		}
	}
	if len(g.slow) > 0 {
		g.stepSlowly(slots, actions)
	}
}

func (e *episode) charge(l loss, discount float64) {
	if e.steps == 0 {
		e.Total, e.TotalError, e.shift = 0, 0, 0
	}
	e.Grade = Grade{l.estimate, l.maxError, e.Total + e.weight*l.estimate, e.TotalError + e.weight*l.maxError}
	e.weight *= discount
	e.steps++
}

func (g *Grader) stepAtState(e *episode, slot *envs.Slot, action int) {
	e.charge(g.states.lossWithError(int(e.node), action, g.model.Remaining(int(e.steps))), g.model.Discount)
	if e.node = int32(slot.State()); slot.Done() && slot.Running() {
		e.node = slot.FinalState
	}
}

// stepInTable changes nothing, and reports false, unless the table has both the loss and the next belief.
func (g *Grader) stepInTable(e *episode, slot *envs.Slot, action int) bool {
	t, at := g.beliefs.table, int(e.node)*g.model.Actions.Len()+action
	if e.node == unlisted || at >= len(t.rows) {
		return false
	}
	r := &t.rows[at]
	next := r.next
	if next == byObservation && !slot.Done() {
		if next = t.after(r, g.beliefs.shown(slot)); next == unlisted {
			return false
		}
	}
	e.charge(r.loss, g.model.Discount)
	e.node = next
	return true
}

// stepSlowly divides many slots among the cores.
func (g *Grader) stepSlowly(slots []envs.Slot, actions []int32) {
	const fewSlots = 32
	g.makeOwnBeliefs()
	count := len(g.slow)
	if count <= fewSlots {
		g.stepByBelief(g.turns, g.slow, slots, actions)
		return
	}
	parts := min(compute.CoresOf(g.turns), count/fewSlots)
	err := compute.ForEach(g.turns, parts, parts, func(ctx context.Context, part int) error {
		g.stepByBelief(ctx, g.slow[part*count/parts:(part+1)*count/parts], slots, actions)
		return nil
	})
	if err != nil {
		panic(err) // only a panic gives one
	}
}

func (g *Grader) stepByBelief(ctx context.Context, which []int32, slots []envs.Slot, actions []int32) {
	s := g.beliefs.scratch.Get().(*scratch)
	defer g.beliefs.scratch.Put(s)
	for _, i := range which {
		_ = compute.Err(ctx) // the step has been taken, so its grading cannot stop
		slot, e, action, b := &slots[i], &g.episodes[i], int(actions[i]), g.ownBelief(int(i))
		e.charge(g.beliefs.lossAt(*b, action, g.model.Remaining(int(e.steps)), s), g.model.Discount)
		if slot.Done() {
			g.turnOver(e, slot)
			continue
		}
		_ = s.filter.Update(b, action, g.beliefs.shown(slot)) // it refuses only what is impossible, and this has happened
		e.node = g.beliefs.table.find(*b, g.model.Remaining(int(e.steps)))
	}
}

func (g *Grader) makeOwnBeliefs() {
	if g.own == nil {
		g.own = make([]envs.Belief, len(g.episodes))
	}
}

// ownBelief is a slot's belief, in memory that may be changed.
func (g *Grader) ownBelief(slot int) *envs.Belief {
	if node := g.episodes[slot].node; node >= 0 {
		g.own[slot].Set(g.beliefs.table.belief(node))
	}
	return &g.own[slot]
}

// turnOver closes the episode that a slot has ended, and opens the one that it has begun.
func (g *Grader) turnOver(e *episode, slot *envs.Slot) {
	if slot.Truncated && !slot.Terminated && e.node != idle && g.model.HasIndefiniteHorizon() {
		if g.model.IsMDP() {
			e.Total, e.TotalError = e.Total+g.states.Uncollected(int(e.node)), e.TotalError+g.states.maxError
		} else {
			e.Total, e.TotalError = ungraded.Total, ungraded.TotalError // as in a run
		}
	}
	switch e.weight, e.steps = 1, 0; {
	case !slot.Running():
		e.node = idle
	case g.states != nil:
		e.node = int32(slot.State())
	default:
		e.node = g.beliefs.table.first[slot.Observation]
	}
}

// Belief implements [envs.Grader].
func (g *Grader) Belief(slot int) envs.Belief {
	switch node := g.episodes[slot].node; {
	case node == idle:
		return envs.Belief{}
	case node == unlisted:
		return g.own[slot]
	case g.states != nil:
		return envs.Certain(int(node))
	default:
		return g.beliefs.table.belief(node)
	}
}

// valueOf is that of the point which a slot's episode has reached.
func (g *Grader) valueOf(slot int) value {
	e := &g.episodes[slot]
	if g.states != nil {
		return g.states.valueAt(int(e.node), int(e.steps))
	}
	return g.beliefs.at(g.Belief(slot), g.model.Remaining(int(e.steps)))
}

// Grade implements [envs.Grader]. A reset calls it before Stepped, while the episodes that it abandons are still there.
func (g *Grader) Grade(r *envs.Record) {
	e, abandoned := &g.episodes[r.Slot], r.Ending == envs.Abandoned
	total, shift := e.Total, e.shift
	if r.Steps == 0 {
		total, shift = 0, 0
	}
	if math.IsNaN(total) || abandoned && e.node == idle {
		return
	}
	r.Graded, r.Regret, r.StartValue = true, total, g.start+shift
	if abandoned {
		r.Rest = g.valueOf(r.Slot).rest(g.model, r.Steps)
	}
}
