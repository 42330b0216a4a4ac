package runs

import (
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
)

// Recorder records batches into one run, or each of their environments into its own.
type Recorder struct {
	buffers []*buffer // nil for a run that has been deleted
	perEnv  bool
	created time.Time
}

// CreatedAfter reports whether the run is younger than something whose age is known to the millisecond.
func (r *Recorder) CreatedAfter(t time.Time) bool {
	return r.created.Truncate(time.Millisecond).After(t)
}

// Recording is what one batch has yet to tell its run. An episode joins the run's sample
// only when the batch has finished all that started before it or with it, since the long
// ones would otherwise be missing. So a batch that stops, in whatever way, leaves out
// everything from its oldest unfinished episode on.
//
// It is saved with its instance, so its fields keep their names and meanings.
type Recording struct {
	Run     string      // the id, or the ids of the runs in PerEnv
	PerEnv  []Recording // of each environment, if it is a run of its own; the other fields are then unused
	Slots   []slotEpisode
	Cohorts []cohort // those that are not in the sample yet, oldest first
	First   int64    // the number of Cohorts[0]
	Reports int64
	Waiting bool // for an episode, which counts as a gap in GapBin
	GapBin  uint
	// Repeats is how many of the next episodes to start were cut off by a crash before. They are
	// the long ones among episodes that the crash left out of the sample, so they stay out too.
	Repeats int
}

// slotEpisode is the place in the run of the episode that a slot plays.
type slotEpisode struct {
	Position int64
	Cohort   int64 // its number, or leftOut
}

const leftOut = -1

// cohort is the episodes of one bin that a batch started on one step.
type cohort struct {
	Report     int64
	Bin        uint
	Unfinished int
	Finished   sample
}

// Once a long episode holds up this many cohorts, later steps share one for each bin.
const mostCohorts = 1024

// Footprint estimates the most bytes that the recording of a batch holds.
func Footprint(m *envs.Model, width int) int64 {
	const recordingBytes, slotBytes, cohortBytes = 200, 24, 64
	return int64(recordingBytes + slotBytes*width + cohortBytes*min((width-1)*min(m.MaxSteps(), mostCohorts)+1, mostCohorts))
}

// Attach records a batch from now on, and returns its recording, which changes as the
// batch plays. A restored batch brings the one that was saved with it, if any. It goes
// on unrecorded if that belongs to a run that has since been deleted.
func (r *Recorder) Attach(batch *envs.Batch, recording *Recording) *Recording {
	if recording == nil {
		recording = r.newRecording(len(batch.Slots()))
		if played := progressSoFar(batch); played.Steps > 0 {
			recording.report(r.first(), played)
		}
	}
	if r = r.Among(recording.Run); r != nil {
		batch.RecordTo(r.first().scorer.recorder(r.reporter(batch.Slots(), recording)))
	}
	return recording
}

func progressSoFar(batch *envs.Batch) (p envs.Progress) {
	for i, slot := range batch.Slots() {
		if slot.Running() && slot.Steps() > 0 {
			p.Steps, p.Started = p.Steps+slot.Steps(), append(p.Started, int32(i))
		}
	}
	return p
}

// report runs on the stepping path, and never waits for the database.
func (r *Recording) report(b *buffer, p envs.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deleted {
		return
	}
	u := b.open()
	u.steps += int64(p.Steps)
	r.Reports++
	for _, slot := range p.Started {
		r.start(b, int(slot))
	}
	oldestAbandoned := -1
	for i := range p.Ended {
		record := &p.Ended[i]
		if record.Steps == 0 {
			r.start(b, record.Slot)
		}
		e, slot := u.next(), r.Slots[record.Slot]
		b.scorer.score(e, record)
		e.position = slot.Position
		u.bin(binOf(e.position)).add(e)
		u.numbered = max(u.numbered, record.Episode+1)
		if e.number >= 0 && e.number < keptPairedEpisodes {
			u.pair(e)
			u.keepActions(record, p.Actions)
		}
		switch at := int(slot.Cohort - r.First); {
		case slot.Cohort == leftOut:
		case e.ending != envs.Abandoned:
			r.Cohorts[at].Unfinished--
			r.Cohorts[at].Finished.add(e)
		case oldestAbandoned < 0 || at < oldestAbandoned:
			oldestAbandoned = at
		}
	}
	if oldestAbandoned >= 0 {
		r.leaveOutFrom(u, oldestAbandoned)
	}
	r.sampleFinished(u)
}

// start gives a slot's episode the run's next position.
func (r *Recording) start(b *buffer, slot int) {
	r.Slots[slot] = slotEpisode{Position: b.started, Cohort: leftOut}
	if r.Repeats > 0 {
		r.Repeats--
	} else {
		r.Slots[slot].Cohort = r.joinCohort(binOf(b.started))
	}
	b.started++
	b.pending.started++
}

// joinCohort adds an episode that starts now, and returns its cohort's number.
func (r *Recording) joinCohort(bin uint) int64 {
	last := len(r.Cohorts) - 1
	if last < 0 || r.Cohorts[last].Bin != bin || r.Cohorts[last].Report != r.Reports && len(r.Cohorts) < mostCohorts {
		r.Cohorts = append(r.Cohorts, cohort{Report: r.Reports, Bin: bin})
		last++
	}
	r.Cohorts[last].Unfinished++
	return r.First + int64(last)
}

// firstOfStep finds the first cohort that started on the same step as a given one.
func (r *Recording) firstOfStep(at int) int {
	for at > 0 && r.Cohorts[at-1].Report == r.Cohorts[at].Report {
		at--
	}
	return at
}

// leaveOutFrom gives up the episodes that started with an abandoned one or after it.
func (r *Recording) leaveOutFrom(u *update, abandoned int) {
	u.bin(r.Cohorts[abandoned].Bin).Gaps++
	r.Cohorts = r.Cohorts[:r.firstOfStep(abandoned)]
	for i := range r.Slots {
		if r.Slots[i].Cohort >= r.First+int64(len(r.Cohorts)) {
			r.Slots[i].Cohort = leftOut
		}
	}
}

// sampleFinished moves into the sample what started before the oldest unfinished episode.
func (r *Recording) sampleFinished(u *update) {
	if r.Waiting {
		u.bin(r.GapBin).Gaps--
	}
	ready := len(r.Cohorts)
	oldest := slices.IndexFunc(r.Cohorts, func(c cohort) bool { return c.Unfinished > 0 })
	if r.Waiting = oldest >= 0; r.Waiting {
		ready, r.GapBin = r.firstOfStep(oldest), r.Cohorts[oldest].Bin
		u.bin(r.GapBin).Gaps++
	}
	for _, c := range r.Cohorts[:ready] {
		u.bin(c.Bin).Sample.merge(c.Finished)
	}
	r.Cohorts, r.First = slices.Delete(r.Cohorts, 0, ready), r.First+int64(ready)
}
