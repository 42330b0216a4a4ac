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

// Record is how one episode went.
type Record struct {
	Slot       int
	Episode    int // its number in the experiment that the batch follows, or -1
	Steps      int
	State      int // in which it stopped
	Return     float64
	Discounted float64
	Regret     float64 // the discounted sum of [Recorder.Loss], or of a grader's losses
	Ending     Ending

	// A [Grader] sets the rest.
	Graded     bool
	StartValue float64 // less Regret, it has the mean of the discounted return
	Rest       Bounds  // holds the mean discounted losses of the steps that were abandoned
}

// Progress is what one reset or step did. An episode starts with its first step, so one
// that is abandoned after no steps ends without having started.
type Progress struct {
	Steps   int
	Started []int32 // slots, in the order of their resets
	Ended   []Record
	Actions [][]byte // by slot, if it follows an experiment: its latest episode's first [KeptActions], packed
}

// Recorder is told of a batch's episodes. Its functions run on the stepping path.
type Recorder struct {
	// Loss is what an action gives up, V*(s) - Q*(s,a), with some steps remaining
	// (0 if the problem has no horizon). It may be nil.
	Loss func(state, action, remaining int) float64
	// Losses, if set, stands in for Loss: by the steps remaining, then by state*actions + action.
	Losses [][]float64
	// Report must not keep the slices that it is given.
	Report func(Progress)
}

// Tally is the sums so far of a slot's episode.
type Tally struct {
	Episode                    int
	Return, Discounted, Regret float64
	Weight                     float64 // of the next reward
}

// Experiment is a place in the sequence of an experiment's episodes.
type Experiment struct {
	Seed  uint64
	Next  int
	Again []int // earlier episodes that were lost, and come first
}

func (e *Experiment) take() (number int) {
	if len(e.Again) > 0 {
		number, e.Again = e.Again[0], e.Again[1:]
		return number
	}
	e.Next++
	return e.Next - 1
}

// tracker numbers a batch's episodes and sums their rewards and losses.
type tracker struct {
	model      *Model
	experiment *Experiment
	recorder   *Recorder
	tallies    []Tally
	unplayed   []int32 // slots that have been reset and have taken no step since
	ended      []Record
	actions    [][]byte // by slot; nil unless an experiment's episodes are recorded
}

func (b *Batch) track() *tracker {
	if b.tracker == nil {
		b.tracker = &tracker{model: b.rules.Model, tallies: make([]Tally, len(b.slots))}
	}
	return b.tracker
}

// RecordTo sends the batch's episodes to a recorder. Call it before the first
// reset, or on restoring a batch that was recorded.
func (b *Batch) RecordTo(recorder *Recorder) {
	t := b.track()
	t.recorder, t.unplayed = recorder, nil
	for i := range b.slots {
		if slot := &b.slots[i]; slot.Running() && slot.Steps() == 0 {
			t.unplayed = append(t.unplayed, int32(i))
		}
	}
}

// Follow makes the batch play an experiment's episodes: the k-th to start draws
// from [EpisodeRandom](seed, k). Call it before the first reset.
func (b *Batch) Follow(seed uint64) { b.FollowFrom(Experiment{Seed: seed}) }

// FollowFrom is Follow from a later place in the experiment.
func (b *Batch) FollowFrom(place Experiment) { b.track().experiment = &place }

// Abandon records the episodes that are under way as cut off, and stops recording.
func (b *Batch) Abandon() {
	if b.tracker == nil {
		return
	}
	for i := range b.slots {
		if slot := &b.slots[i]; slot.Running() && slot.Steps() > 0 {
			b.tracker.end(i, &slot.episode, Abandoned)
		}
	}
	b.report(0, 0)
	b.tracker.recorder = nil
}

// begin clears the tally of an episode that is about to be reset.
func (t *tracker) begin(i int, episode *Episode) {
	untouched := episode.running && episode.steps == 0
	// Resetting an untouched episode is quitting only if that can draw a better start.
	if episode.running && (!untouched || t.experiment == nil && t.model.showsItsStart()) {
		t.end(i, episode, Abandoned)
	}
	if !untouched && t.recorder != nil {
		t.unplayed = append(t.unplayed, int32(i))
	}
	number := -1
	if t.experiment != nil {
		number = t.tallies[i].Episode
		if !untouched {
			number = t.experiment.take()
		}
		episode.Random = EpisodeRandom(t.experiment.Seed, number)
	}
	t.tallies[i] = Tally{Episode: number, Weight: 1}
}

func (m *Model) showsItsStart() bool {
	return len(m.start.States) > 1 && (m.IsMDP() || m.HasFirstObservation())
}

// addRegret adds what the actions about to be taken give up, in a loop of its own that
// the processor can run far ahead in. It returns no tallies if nothing is recorded.
func (t *tracker) addRegret(slots []Slot, actions []int32) (tallies []Tally, discount float64) {
	if t == nil || t.recorder == nil {
		return nil, 0
	}
	if t.recorder.Losses != nil {
		t.addRegretFromTable(slots, actions)
	} else if loss := t.recorder.Loss; loss != nil {
		for i := range slots {
			if episode, tally := &slots[i].episode, &t.tallies[i]; episode.running {
				tally.Regret += tally.Weight * loss(episode.State(), int(actions[i]), t.model.Remaining(episode.Steps()))
			}
		}
	}
	if !t.model.HasDiscount() {
		return t.tallies, 1
	}
	return t.tallies, t.model.Discount
}

// addRegretFromTable also adds to a slot that is about to be reset, which is quicker
// than telling it apart: the reset clears its tally.
func (t *tracker) addRegretFromTable(slots []Slot, actions []int32) {
	losses := t.recorder.Losses
	tallies := t.tallies[:len(slots)]
	horizon := t.model.Horizon
	width := t.model.Actions.size
	for i, action := range actions[:len(slots)] {
		if episode := &slots[i].episode; uint(action) < uint(width) {
			tallies[i].Regret += tallies[i].Weight * losses[max(horizon-episode.Steps(), 0)][episode.State()*width+int(action)]
		}
	}
}

func (t *Tally) addReward(reward, discount float64) {
	t.Return += reward
	t.Discounted += t.Weight * reward
	t.Weight *= discount
}

func (t *tracker) finish(i int, slot *Slot) {
	ending := Truncated
	if slot.Terminated {
		ending = Terminated
	}
	t.end(i, &slot.episode, ending)
}

func (t *tracker) end(i int, episode *Episode, ending Ending) {
	if t.recorder != nil {
		t.ended = append(t.ended, Record{}) // filled in place: copying one that was just built stalls the processor
		r, tally := &t.ended[len(t.ended)-1], &t.tallies[i]
		r.Slot, r.Episode, r.Steps, r.State, r.Ending = i, tally.Episode, episode.Steps(), episode.State(), ending
		r.Return, r.Discounted, r.Regret = tally.Return, tally.Discounted, tally.Regret
	}
}

func (t *tracker) unplayedCount() int {
	if t == nil {
		return 0
	}
	return len(t.unplayed)
}

// report tells the recorder of a call that took some steps, and started the episodes
// that come first among the unplayed.
func (t *tracker) report(steps, started int) {
	if t == nil || t.recorder == nil || steps == 0 && len(t.ended) == 0 {
		return
	}
	t.recorder.Report(Progress{Steps: steps, Started: t.unplayed[:started], Ended: t.ended, Actions: t.actions})
	t.unplayed, t.ended = append(t.unplayed[:0], t.unplayed[started:]...), t.ended[:0]
}
