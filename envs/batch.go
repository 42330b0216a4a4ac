package envs

import (
	"fmt"
	"slices"
	"sync"
)

// Autoreset says what a batch does with an episode that has ended. The first
// three modes are Gymnasium's.
type Autoreset uint8

// The modes of [Autoreset].
const (
	NoAutoreset Autoreset = iota // stepping the batch is an error until the slot is reset
	NextStep                     // the next step ignores the slot's action and resets it
	SameStep                     // the ending step resets the slot, and keeps the final observation apart
	Wait                         // steps ignore the slot's action, and repeat its ending with no reward, until it is reset
)

// Rules is what batches that play alike share. It must not change once in use.
type Rules struct {
	Model     *Model
	Autoreset Autoreset
	// Beliefs says that every belief is wanted at every step, the final ones of
	// [SameStep] included. Otherwise a belief is computed only when it is asked for.
	Beliefs bool

	filters sync.Pool
}

// Slot is one episode of a batch, with what its last reset or step gave.
type Slot struct {
	episode Episode

	Reward           float64
	Observation      int32
	FinalObservation int32 // under SameStep, of the episode that has just ended
	FinalState       int32
	Terminated       bool
	Truncated        bool

	interrupted bool // see [Batch.Interrupt]
}

// Done reports whether the last step ended an episode.
func (s *Slot) Done() bool { return s.Terminated || s.Truncated }

// State is the true state. It must never reach an agent of a POMDP.
func (s *Slot) State() int { return s.episode.State() }

// Steps is the number of steps since the slot's last reset.
func (s *Slot) Steps() int { return s.episode.Steps() }

// Running reports whether the slot's episode has started and has not ended.
func (s *Slot) Running() bool { return s.episode.Running() }

// Started reports whether the slot has ever been reset.
func (s *Slot) Started() bool { return s.episode.running || s.episode.steps > 0 }

// Batch steps many episodes of one model together. A step allocates nothing once
// the first episodes have been played. It is for one goroutine at a time.
type Batch struct {
	rules     *Rules
	slots     []Slot
	histories []history // by slot; nil for an MDP
	tracker   *tracker  // nil unless episodes are recorded or follow an experiment
	grader    Grader    // nil unless steps are graded
}

// NewBatch returns a batch that needs a reset. Slot i draws from seed + i.
func NewBatch(rules *Rules, width int, seed uint64) Batch {
	b := Batch{rules: rules, slots: make([]Slot, width)}
	for i := range b.slots {
		b.slots[i].episode = NewEpisode(rules.Model, NewRandom(seed+uint64(i)))
	}
	if !rules.Model.IsMDP() {
		b.histories = make([]history, width)
	}
	return b
}

// Slots is the batch's episodes. Callers only read them.
func (b *Batch) Slots() []Slot { return b.slots }

// Restart says which slots a reset starts anew, and from which seeds. The zero
// value resets them all and continues their streams.
type Restart struct {
	Seed  *uint64   // slot i gets Seed + i
	Seeds []*uint64 // or one for each slot, where nil continues the stream
	Mask  []bool    // the slots to reset
}

// Reset starts new episodes. An error changes nothing.
func (b *Batch) Reset(restart Restart) error {
	if err := b.checkRestart(restart); err != nil {
		return err
	}
	for i := range b.slots {
		slot := &b.slots[i]
		passedOver := restart.Mask != nil && !restart.Mask[i]
		slot.Reward = 0
		if !passedOver || b.rules.Autoreset != Wait {
			slot.Terminated, slot.Truncated = false, false
		}
		if passedOver {
			continue
		}
		switch {
		case restart.Seed != nil:
			slot.episode.Random = NewRandom(*restart.Seed + uint64(i))
		case restart.Seeds != nil && restart.Seeds[i] != nil:
			slot.episode.Random = NewRandom(*restart.Seeds[i])
		}
		b.begin(i)
	}
	b.report(0, 0)
	b.grade(nil)
	return nil
}

func (b *Batch) checkRestart(restart Restart) error {
	switch {
	case restart.Seeds != nil && len(restart.Seeds) != len(b.slots):
		return Invalidf("found %d seeds for %d environments", len(restart.Seeds), len(b.slots))
	case restart.Mask != nil && len(restart.Mask) != len(b.slots):
		return Invalidf("the reset mask has %d entries for %d environments", len(restart.Mask), len(b.slots))
	case b.tracker != nil && b.tracker.experiment != nil && (restart.Seed != nil || restart.Seeds != nil):
		return Invalidf("experiment_seed decides every episode, so a reset takes no seed")
	case restart.Mask == nil:
		return nil
	}
	chosen := false
	for i, reset := range restart.Mask {
		if !reset && !b.slots[i].Started() {
			return Errorf(NeedsReset, "environment %d has not started: the first reset must include it", i)
		}
		chosen = chosen || reset
	}
	if !chosen {
		return Invalidf("the reset mask needs at least one true entry")
	}
	return nil
}

// begin starts a slot's next episode.
func (b *Batch) begin(i int) {
	slot := &b.slots[i]
	if b.tracker != nil {
		b.tracker.begin(i, &slot.episode)
	}
	slot.Observation, slot.interrupted = int32(slot.episode.Reset()), false
	if b.histories != nil {
		b.histories[i].begin(slot.Observation)
	}
}

// Step takes one action in each slot. An error changes no episode.
func (b *Batch) Step(actions []int32) error {
	if err := b.checkActions(actions); err != nil {
		return err
	}
	b.tracker.keepActions(b.slots, actions)
	longest := longestHistory(len(b.slots))
	tallies, discount := b.tracker.addRegret(b.slots, actions)
	var ended [256]int32 // slots that are yet to be finished; a field would weigh on every small batch
	count, steps, started := 0, len(actions), b.tracker.unplayedCount()
	for i, action := range actions {
		slot := &b.slots[i]
		if !slot.episode.running {
			b.skip(i)
			steps--
			continue
		}
		step := slot.episode.advance(int(action))
		slot.Observation, slot.Reward = int32(step.Observation), step.Reward
		slot.Terminated, slot.Truncated = step.Terminated, step.Truncated
		if b.histories != nil && b.histories[i].add(b.rules.Model, int(action), step) >= longest {
			b.histories[i].filter(b.rules)
		}
		if tallies != nil {
			tallies[i].addReward(step.Reward, discount)
		}
		// Listing the slot needs no branch, which the processor would often guess wrong.
		ended[count] = int32(i)
		if !slot.episode.running {
			count++
		}
		if count == len(ended) {
			b.finish(ended[:])
			count = 0
		}
	}
	b.finish(ended[:count])
	b.grade(actions)
	b.report(steps, started)
	return nil
}

// finish closes the episodes that a step has ended.
func (b *Batch) finish(ended []int32) {
	if b.tracker != nil {
		for _, i := range ended {
			b.tracker.finish(int(i), &b.slots[i])
		}
	}
	if b.rules.Autoreset == SameStep {
		for _, i := range ended {
			b.keepFinal(int(i))
			b.begin(int(i))
		}
	}
}

func (b *Batch) checkActions(actions []int32) error {
	if len(actions) != len(b.slots) {
		return Errorf(InvalidAction, "found %d actions for %d environments", len(actions), len(b.slots))
	}
	m := b.rules.Model
	if b.rules.Autoreset == Wait && !slices.ContainsFunc(b.slots, func(s Slot) bool { return s.episode.running || s.interrupted }) {
		return Errorf(NeedsReset, "no episode is under way: reset first")
	}
	if b.rules.Autoreset != NoAutoreset && !m.masked && b.slots[0].Started() && allBelow(actions, m.Actions.size) {
		return nil // slots start together, and from then on restart by themselves or wait
	}
	for i, action := range actions {
		slot := &b.slots[i]
		if slot.interrupted || (b.rules.Autoreset == NextStep || b.rules.Autoreset == Wait) && slot.Started() && !slot.Running() {
			continue // its action is ignored
		}
		if err := slot.episode.Check(int(action)); err != nil {
			return b.inSlot(i, err)
		}
	}
	return nil
}

func allBelow(actions []int32, limit int) bool {
	for _, action := range actions {
		if uint32(action) >= uint32(limit) {
			return false
		}
	}
	return true
}

func (b *Batch) inSlot(i int, err error) error {
	if len(b.slots) == 1 {
		return err
	}
	return fmt.Errorf("environment %d: %w", i, err)
}

func (b *Batch) keepFinal(i int) {
	slot := &b.slots[i]
	slot.FinalObservation, slot.FinalState = slot.Observation, slot.episode.state
	if b.histories != nil && b.rules.Beliefs {
		filtered := b.histories[i].filter(b.rules)
		filtered.final.Set(filtered.current)
	}
}
