package vec

const (
	tileWidth  = 16            // vectors in a tile: one cache line for each state
	groupWidth = 4 * tileWidth // the kernels score this many vectors in one pass

	// Smaller numbers are stored as zero, since subnormal floats are slow.
	smallestStored = 1e-18
)

// tiles holds vectors in single precision, state by state within each tile, so
// that one pass over a sparse belief scores a whole tile.
type tiles struct {
	states int
	count  int
	data   []float32 // [tile][state][vector within the tile]
}

// term is one state of a sparse belief, as the kernels read it.
type term struct {
	offset int32 // of the state within a tile
	weight float32
}

// Scratch is the working memory of one goroutine. Its zero value is ready.
type Scratch struct {
	terms  []term
	scores []float32
	// Work counts the cache lines that the kernels have read through this scratch.
	Work int
}

func (t *tiles) tileSize() int { return t.states * tileWidth }

// addColumn makes room for one more vector, whose entry for state s is then at
// index s*tileWidth of the result, and zero.
func (t *tiles) addColumn() []float32 {
	lane := t.count % tileWidth
	if lane == 0 {
		if size := len(t.data) + t.tileSize(); size > cap(t.data) {
			t.data = append(make([]float32, 0, size+len(t.data)/t.tileSize()/2*t.tileSize()), t.data...)
		}
		t.data = t.data[:len(t.data)+t.tileSize()]
	}
	t.count++
	return t.data[len(t.data)-t.tileSize()+lane:]
}

func narrow(x float64) float32 {
	if x < smallestStored && x > -smallestStored {
		return 0
	}
	return float32(x)
}

func paddedToGroups(count int) int { return (count + groupWidth - 1) / groupWidth * groupWidth }

// prepare returns room for the scores of a set of tiles, and counts the work.
func (s *Scratch) prepare(t *tiles) []float32 {
	const linesPerTile = 4 // what writing and searching a tile's scores counts as
	s.scores = Resized(s.scores, paddedToGroups(t.count))
	s.Work += (len(s.terms) + linesPerTile) * len(s.scores) / tileWidth
	return s.scores
}
