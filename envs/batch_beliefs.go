package envs

import "encoding/binary"

// trail is what an agent has seen of one episode of a POMDP. Steps are only noted,
// in a byte or two each, and are folded into a belief when someone wants it. Most
// episodes end first, and so never pay for the filter.
type trail struct {
	history []byte // one varint for each step that is not folded in yet
	beliefs *foldedBeliefs
	first   int32 // what reset showed, or foldedIn
}

type foldedBeliefs struct{ current, final Belief }

const foldedIn = -1

// A history is folded once it has taken its share of a batch's budget, in bytes.
const (
	historyBudget      = 16 << 20
	fewestHistoryBytes = 64
	mostHistoryBytes   = 4096
)

func longestHistory(width int) int {
	return min(max(historyBudget/width, fewestHistoryBytes), mostHistoryBytes)
}

// Footprint estimates the most bytes that a batch holds as it plays.
func (r *Rules) Footprint(width int) int64 {
	const slotBytes, trailBytes, stepBytes, stateBytes = 128, 40, 2, 12
	each, m := slotBytes, r.Model
	if !m.IsMDP() {
		history := min(stepBytes*m.MaxSteps(), longestHistory(width))
		each += trailBytes + history
		if r.Beliefs || history == longestHistory(width) {
			each += stateBytes * m.States.size
		}
	}
	return int64(width) * int64(each)
}

func (t *trail) begin(observation int32) { t.history, t.first = t.history[:0], observation }

// add notes a step and returns the size of the history.
func (t *trail) add(m *Model, action int, step Step) int {
	code := uint64(step.Observation*m.Actions.size+action) << 1
	if step.Terminated {
		code |= 1
	}
	t.history = binary.AppendUvarint(t.history, code)
	return len(t.history)
}

// fold brings the trail's belief up to date.
func (t *trail) fold(rules *Rules) *foldedBeliefs {
	if t.first == foldedIn && len(t.history) == 0 {
		return t.beliefs
	}
	filter, pooled := rules.filters.Get().(*Filter)
	if !pooled {
		filter = NewFilter(rules.Model)
	}
	defer rules.filters.Put(filter)
	if t.beliefs == nil {
		t.beliefs = new(foldedBeliefs)
	}
	// The filter refuses only what is impossible, and all of this has happened.
	if t.first != foldedIn {
		_ = filter.First(&t.beliefs.current, int(t.first))
	}
	actions := filter.model.Actions.size
	for rest := t.history; len(rest) > 0; {
		code, size := binary.Uvarint(rest)
		step := Step{Observation: int(code>>1) / actions, Terminated: code&1 != 0}
		_ = filter.Observe(&t.beliefs.current, int(code>>1)%actions, step)
		rest = rest[size:]
	}
	t.begin(foldedIn)
	return t.beliefs
}

// peek computes a slot's belief in scratch space, and leaves the slot as small as it was.
func (b *Batch) peek(i int, scratch *foldedBeliefs) Belief {
	t := b.trails[i]
	if t.first == foldedIn {
		scratch.current.Set(t.beliefs.current)
	}
	t.beliefs = scratch
	return t.fold(b.rules).current
}

// Belief is the distribution of a slot's state, given the actions and observations
// of its episode. It is valid until the batch next changes.
func (b *Batch) Belief(i int) Belief {
	switch {
	case !b.slots[i].Started():
		return b.rules.Model.start
	case b.trails == nil:
		return Certain(b.slots[i].State())
	}
	return b.trails[i].fold(b.rules).current
}

// FinalBelief is the last belief of the episode that a slot has just ended, under
// [SameStep] with [Rules.Beliefs].
func (b *Batch) FinalBelief(i int) Belief {
	if b.trails == nil {
		return Certain(int(b.slots[i].FinalState))
	}
	return b.trails[i].beliefs.final
}
