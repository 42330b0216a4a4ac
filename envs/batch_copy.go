package envs

import "slices"

// Reseed gives slot i the stream of seed + i, and leaves any experiment.
func (b *Batch) Reseed(seed uint64) {
	for i := range b.slots {
		b.slots[i].episode.Random = NewRandom(seed + uint64(i))
	}
	if b.tracker != nil {
		b.tracker.experiment = nil
	}
}

// Resample reseeds the batch and draws each state anew from its belief, so that
// nothing that follows depends on what was hidden. A grader's belief also knows the rewards.
func (b *Batch) Resample(seed uint64) {
	b.Reseed(seed)
	var scratch filteredBeliefs
	for i := range b.histories {
		if slot := &b.slots[i]; slot.Started() {
			belief := b.gradedBelief(i)
			if len(belief.States) == 0 {
				belief = b.beliefInScratch(i, &scratch)
			}
			slot.episode.state = int32(belief.Draw(&slot.episode.Random))
			slot.FinalState = 0
		}
	}
}

// BatchSnapshot is all that a batch holds apart from its rules and its recorder,
// as plain data. Snapshots are stored, so its fields keep their names and meanings.
type BatchSnapshot struct {
	Slots      []SlotSnapshot
	Trails     []HistorySnapshot // the histories, by slot
	Tallies    []Tally
	Experiment *Experiment
	Actions    [][]byte
}

// SlotSnapshot is a [Slot] as plain data.
type SlotSnapshot struct {
	Random                                    Random
	State, Steps                              int32
	Observation, FinalObservation, FinalState int32
	Reward                                    float64
	Running, Terminated, Truncated            bool
	Interrupted                               bool
}

// HistorySnapshot is what has been seen of a POMDP's episode, as plain data.
type HistorySnapshot struct {
	First          int32
	History        []byte
	Current, Final BeliefSnapshot
}

// BeliefSnapshot is a [Belief] as plain data, with the probabilities that are too
// small for a float.
type BeliefSnapshot struct {
	States    []int32
	Probs     []float64
	Mantissas []float64
	Levels    []int
}

// Snapshot copies the batch. What is restored from it replays the batch exactly.
func (b *Batch) Snapshot() BatchSnapshot {
	saved := BatchSnapshot{Slots: make([]SlotSnapshot, len(b.slots))}
	for i, s := range b.slots {
		saved.Slots[i] = SlotSnapshot{
			Random: s.episode.Random, State: s.episode.state, Steps: s.episode.steps, Running: s.episode.running,
			Observation: s.Observation, FinalObservation: s.FinalObservation, FinalState: s.FinalState,
			Reward: s.Reward, Terminated: s.Terminated, Truncated: s.Truncated, Interrupted: s.interrupted,
		}
	}
	for _, h := range b.histories {
		copied := HistorySnapshot{First: h.first, History: slices.Clone(h.pending)}
		if h.beliefs != nil {
			copied.Current, copied.Final = h.beliefs.current.Snapshot(), h.beliefs.final.Snapshot()
		}
		saved.Trails = append(saved.Trails, copied)
	}
	if b.tracker != nil {
		saved.Tallies = slices.Clone(b.tracker.tallies)
		for _, kept := range b.tracker.actions {
			saved.Actions = append(saved.Actions, slices.Clone(kept))
		}
		if b.tracker.experiment != nil {
			saved.Experiment = new(*b.tracker.experiment)
		}
	}
	return saved
}

// RestoreBatch is the inverse of [Batch.Snapshot], for a model with the same hash
// as the one that was played. The batch takes over the snapshot's memory.
func RestoreBatch(rules *Rules, saved BatchSnapshot) Batch {
	b := Batch{rules: rules, slots: make([]Slot, len(saved.Slots))}
	for i, s := range saved.Slots {
		episode := NewEpisode(rules.Model, s.Random)
		episode.state, episode.steps, episode.running = s.State, s.Steps, s.Running
		b.slots[i] = Slot{episode, s.Reward, s.Observation, s.FinalObservation, s.FinalState, s.Terminated, s.Truncated, s.Interrupted}
	}
	for _, h := range saved.Trails {
		restored := history{first: h.First, pending: h.History}
		if len(h.Current.States) > 0 {
			restored.beliefs = &filteredBeliefs{h.Current.Restore(), h.Final.Restore()}
		}
		b.histories = append(b.histories, restored)
	}
	if saved.Tallies != nil {
		b.tracker = &tracker{model: rules.Model, tallies: saved.Tallies, experiment: saved.Experiment, actions: saved.Actions}
	}
	return b
}

// Snapshot copies the belief.
func (b Belief) Snapshot() BeliefSnapshot {
	saved := BeliefSnapshot{States: slices.Clone(b.States), Probs: slices.Clone(b.Probs)}
	for _, p := range b.wide {
		saved.Mantissas = append(saved.Mantissas, p.mantissa)
		saved.Levels = append(saved.Levels, p.level)
	}
	return saved
}

// Restore is the inverse of [Belief.Snapshot]. The belief takes over the snapshot's memory.
func (saved BeliefSnapshot) Restore() Belief {
	b := Belief{States: saved.States, Probs: saved.Probs}
	for i, mantissa := range saved.Mantissas {
		b.wide = append(b.wide, wideProb{mantissa, saved.Levels[i]})
	}
	return b
}
