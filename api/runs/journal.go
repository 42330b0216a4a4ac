package runs

import (
	"slices"
	"sync"

	"github.com/beliefgym/beliefgym/envs"
)

// What a run keeps beside its curve and its totals.
const (
	KeptEpisodes       = 100_000   // the latest ones
	KeptPairedEpisodes = 1_000_000 // the first ones of an experiment
)

// pageSize is how many episodes are stored together.
const pageSize = 1000

// journal takes a run's episodes from the stepping path, and holds them until they are written.
type journal struct {
	id, name string
	scorer   *scorer
	wake     func(*journal) // asks for a write

	mu       sync.Mutex
	pending  *batch
	before   int64 // the episodes that this process knows to precede pending
	lastSize int   // of the batch before, which spares the next one growing
	deleted  bool

	writing sync.Mutex
	unsent  *batch // one whose write has failed, and will be tried again as it is
}

// batch is the episodes between two writes. However many they are, its size is bounded.
type batch struct {
	id     string
	count  int64
	curve  curve
	latest []episode        // a ring: episode i of the batch is at i % KeptEpisodes
	paired map[int32][]byte // pages of an experiment's episodes, encoded, by page number
}

// ended is the [envs.Recorder]'s function, and never waits for the database.
func (j *journal) ended(records []envs.Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.deleted {
		return
	}
	if j.pending == nil {
		j.pending = &batch{curve: curve{Before: j.before}, latest: make([]episode, 0, j.lastSize)}
		j.wake(j)
	}
	b := j.pending
	for i := range records {
		e := b.next()
		j.scorer.score(e, &records[i])
		b.curve.Open.add(e)
		b.curve.closeIfFull()
		if e.number >= 0 && e.number < KeptPairedEpisodes {
			b.pair(e)
		}
	}
}

// next makes room for one more episode.
func (b *batch) next() *episode {
	b.count++
	if b.count <= KeptEpisodes {
		b.latest = append(b.latest, episode{})
	}
	return &b.latest[(b.count-1)%KeptEpisodes]
}

// pair files an episode under its number in the experiment. The first to be played stands.
func (b *batch) pair(e *episode) {
	if b.paired == nil {
		b.paired = map[int32][]byte{}
	}
	page := b.paired[e.number/pageSize]
	if page == nil {
		page = make([]byte, pageSize*episodeSize)
		b.paired[e.number/pageSize] = page
	}
	if place := page[e.number%pageSize*episodeSize:]; !played(place) {
		e.encode(place)
	}
}

// played reports whether a page's place holds an episode. One of an experiment has at least one step.
func played(place []byte) bool { return decodeEpisode(place).steps > 0 }

// encodeLatest gives the ring's episodes, oldest first.
func (b *batch) encodeLatest() []byte {
	data := make([]byte, len(b.latest)*episodeSize)
	oldest := int(b.count % int64(len(b.latest)))
	for i := range b.latest {
		b.latest[(oldest+i)%len(b.latest)].encode(data[i*episodeSize:])
	}
	return data
}

func (b *batch) bins() []bin { return append(slices.Clone(b.curve.closed), b.curve.Open) }

// take hands over what has been recorded since the last call, or nil.
func (j *journal) take() *batch {
	j.mu.Lock()
	defer j.mu.Unlock()
	taken := j.pending
	if taken != nil {
		j.pending, j.before, j.lastSize = nil, j.before+taken.count, len(taken.latest)
	}
	return taken
}

// stop makes the journal drop what it has, and all that comes.
func (j *journal) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.deleted, j.pending = true, nil
}
