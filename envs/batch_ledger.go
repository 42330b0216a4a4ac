package envs

// Ending says how a recorded episode stopped.
type Ending uint8

// The ways in which an episode stops. One that both terminates and reaches its
// last step has Terminated.
const (
	Terminated Ending = iota
	Truncated
	Abandoned // cut off by a reset, or by the end of its batch
)

// Record is the account of one episode.
type Record struct {
	Episode    int // its number in the experiment that the batch follows, or -1
	Steps      int
	State      int // in which it stopped
	Return     float64
	Discounted float64
	Regret     float64 // the discounted sum of [Recorder.Loss]
	Ending     Ending
}

// Recorder is told of a batch's episodes. Its functions run on the stepping path,
// and from several goroutines if batches share it.
type Recorder struct {
	// Loss is what an action gives up, V*(s) - Q*(s,a), with some steps remaining
	// (0 if the problem is endless). It may be nil.
	Loss func(state, action, remaining int) float64
	// Losses, if set, stands in for Loss: by the steps remaining, then by state*actions + action.
	Losses [][]float64
	// Ended gets the episodes that one reset or step ended. It must not keep the slice.
	Ended func([]Record)
}

// Tally is the running account of a slot's episode.
type Tally struct {
	Episode                    int
	Return, Discounted, Regret float64
	Weight                     float64 // of the next reward
}

// Experiment is a place in the sequence of an experiment's episodes.
type Experiment struct {
	Seed uint64
	Next int
}

// ledger numbers a batch's episodes and keeps their accounts.
type ledger struct {
	model      *Model
	experiment *Experiment
	recorder   *Recorder
	tallies    []Tally
	ended      []Record
}

func (b *Batch) openLedger() *ledger {
	if b.ledger == nil {
		b.ledger = &ledger{model: b.rules.Model, tallies: make([]Tally, len(b.slots))}
	}
	return b.ledger
}

// RecordTo sends the batch's episodes to a recorder. Call it before the first
// reset, or on restoring a batch that was recorded.
func (b *Batch) RecordTo(recorder *Recorder) { b.openLedger().recorder = recorder }

// Follow makes the batch play an experiment's episodes: the k-th to start draws
// from [EpisodeRandom](seed, k). Call it before the first reset.
func (b *Batch) Follow(seed uint64) { b.openLedger().experiment = &Experiment{Seed: seed} }

// Abandon records the episodes that are under way as cut off, and stops recording.
func (b *Batch) Abandon() {
	if b.ledger == nil {
		return
	}
	for i := range b.slots {
		if slot := &b.slots[i]; slot.Running() && slot.Steps() > 0 {
			b.ledger.end(i, &slot.episode, Abandoned)
		}
	}
	b.ledger.report()
	b.ledger.recorder = nil
}

// begin opens the account of an episode that is about to be reset.
func (l *ledger) begin(i int, episode *Episode) {
	untouched := episode.running && episode.steps == 0
	// Resetting an untouched episode is quitting only if that can draw a better start.
	if episode.running && (!untouched || l.experiment == nil && l.model.showsItsStart()) {
		l.end(i, episode, Abandoned)
	}
	number := -1
	if l.experiment != nil {
		number = l.tallies[i].Episode
		if !untouched {
			number = l.experiment.Next
			l.experiment.Next++
		}
		episode.Random = EpisodeRandom(l.experiment.Seed, number)
	}
	l.tallies[i] = Tally{Episode: number, Weight: 1}
}

func (m *Model) showsItsStart() bool {
	return len(m.start.States) > 1 && (m.IsMDP() || m.HasFirstObservation())
}

// charge enters what the actions about to be taken give up, in a loop of its own that
// the processor can run far ahead in. It returns no tallies if nothing is recorded.
func (l *ledger) charge(slots []Slot, actions []int32) (tallies []Tally, discount float64) {
	if l == nil || l.recorder == nil {
		return nil, 0
	}
	if l.recorder.Losses != nil {
		l.chargeFromTable(slots, actions)
	} else if loss := l.recorder.Loss; loss != nil {
		for i := range slots {
			if episode, tally := &slots[i].episode, &l.tallies[i]; episode.running {
				tally.Regret += tally.Weight * loss(episode.State(), int(actions[i]), l.model.Remaining(episode.Steps()))
			}
		}
	}
	if !l.model.HasDiscount() {
		return l.tallies, 1
	}
	return l.tallies, l.model.Discount
}

// chargeFromTable also charges a slot that is about to be reset, which is quicker
// than telling it apart: the reset clears its tally.
func (l *ledger) chargeFromTable(slots []Slot, actions []int32) {
	losses := l.recorder.Losses
	tallies := l.tallies[:len(slots)]
	horizon := l.model.Horizon
	width := l.model.Actions.size
	for i, action := range actions[:len(slots)] {
		if episode := &slots[i].episode; uint(action) < uint(width) {
			tallies[i].Regret += tallies[i].Weight * losses[max(horizon-episode.Steps(), 0)][episode.State()*width+int(action)]
		}
	}
}

func (t *Tally) earn(reward, discount float64) {
	t.Return += reward
	t.Discounted += t.Weight * reward
	t.Weight *= discount
}

func (l *ledger) finish(i int, slot *Slot) {
	ending := Truncated
	if slot.Terminated {
		ending = Terminated
	}
	l.end(i, &slot.episode, ending)
}

func (l *ledger) end(i int, episode *Episode, ending Ending) {
	if l.recorder != nil {
		l.ended = append(l.ended, Record{}) // filled in place: copying one that was just built stalls the processor
		r, t := &l.ended[len(l.ended)-1], &l.tallies[i]
		r.Episode, r.Steps, r.State, r.Ending = t.Episode, episode.Steps(), episode.State(), ending
		r.Return, r.Discounted, r.Regret = t.Return, t.Discounted, t.Regret
	}
}

// report hands over the episodes that have ended. A nil ledger has none.
func (l *ledger) report() {
	if l != nil && len(l.ended) > 0 {
		l.recorder.Ended(l.ended)
		l.ended = l.ended[:0]
	}
}
