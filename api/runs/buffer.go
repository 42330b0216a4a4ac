package runs

import (
	"encoding/binary"
	"sync"

	"github.com/google/uuid"
)

// What a run keeps beside its curve and its totals.
const (
	KeptEpisodes       = 100_000   // the latest ones
	keptPairedEpisodes = 1_000_000 // the first ones of an experiment
)

// pageSize is how many episodes are stored together.
const pageSize = 1000

// buffer takes a run's episodes from the stepping path, and holds them until they are written.
type buffer struct {
	id, name      string
	scorer        *scorer
	markUnwritten func(*buffer) // asks for a write

	mu       sync.Mutex
	pending  *update
	started  int64 // the run's episodes that this server knows to have started
	lastSize int   // of the update before, which spares the next one growing
	deleted  bool

	writing sync.Mutex
	unsent  *update // one whose write has failed, and will be tried again as it is
}

// update is what was played between two writes. However much that is, its size is bounded.
type update struct {
	id             string
	started, steps int64
	ended          int64
	numbered       int                 // one more than the highest number of an experiment's episode
	curve          []*curvePage        // what to add to each page of the curve; nil for most
	latest         []episode           // a ring: the i-th episode to end is at i % KeptEpisodes
	paired         map[int32][]byte    // pages of an experiment's episodes, encoded, by page number
	actions        map[int]*actionPage // of the same episodes
	actionBytes    int
}

// open returns the update to add to. The buffer must be locked.
func (b *buffer) open() *update {
	if b.pending == nil {
		b.pending = &update{id: uuid.NewString(), latest: make([]episode, 0, b.lastSize)}
		b.markUnwritten(b)
	}
	return b.pending
}

// bin returns what will be added to a bin of the curve.
func (u *update) bin(index uint) *bin {
	page := index / binsPerPage
	if page >= uint(len(u.curve)) || u.curve[page] == nil {
		u.curve = append(u.curve, make([]*curvePage, max(int(page)+1-len(u.curve), 0))...)
		u.curve[page] = new(curvePage)
	}
	return &u.curve[page][index%binsPerPage]
}

// next makes room for one more episode.
func (u *update) next() *episode {
	u.ended++
	if u.ended <= KeptEpisodes {
		u.latest = append(u.latest, episode{})
	}
	return &u.latest[(u.ended-1)%KeptEpisodes]
}

// pair files an episode under its number in the experiment. The first to be played stands.
func (u *update) pair(e *episode) {
	if u.paired == nil {
		u.paired = map[int32][]byte{}
	}
	page := u.paired[e.number/pageSize]
	if page == nil {
		page = make([]byte, pageSize*episodeSize)
		u.paired[e.number/pageSize] = page
	}
	if place := page[e.number%pageSize*episodeSize:]; !played(place) {
		e.encode(place)
	}
}

// played reports whether a page's place holds an episode. One of an experiment has at least one step.
func played(place []byte) bool { return decodeEpisode(place).steps > 0 }

// encodeLatest gives the ring's episodes and their positions, the first to have ended first.
func (u *update) encodeLatest() (episodes, positions []byte) {
	episodes, positions = make([]byte, len(u.latest)*episodeSize), make([]byte, len(u.latest)*positionSize)
	for i := range u.latest {
		e := &u.latest[(u.ended-int64(len(u.latest)-i))%KeptEpisodes]
		e.encode(episodes[i*episodeSize:])
		binary.LittleEndian.PutUint64(positions[i*positionSize:], uint64(e.position))
	}
	return episodes, positions
}

func (b *buffer) pendingBytes() int64 {
	const episodeBytes = 64
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pending == nil {
		return 0
	}
	return int64(episodeBytes*cap(b.pending.latest) + pageSize*episodeSize*len(b.pending.paired) + b.pending.actionBytes)
}

// take hands over what has been recorded since the last call, or nil.
func (b *buffer) take() *update {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.pending
	if taken != nil {
		b.pending, b.lastSize = nil, len(taken.latest)
	}
	return taken
}

// skipTo moves the next position past the episodes that other servers have stored.
func (b *buffer) skipTo(stored int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pending != nil {
		stored += b.pending.started
	}
	b.started = max(b.started, stored)
}

// stop makes the buffer drop what it has, and all that comes.
func (b *buffer) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deleted, b.pending = true, nil
}
