package exact

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

const (
	tileLanes = vec.ScanLanes
	// Wider sets have no tiles: they are few, and one tile would take too long to fill.
	widestTiled = 4096
)

// plan is how a vector's value is earned: an action, then one vector of the
// previous stage for each observation.
type plan struct {
	action int
	links  []link
}

type link struct{ observation, vector int32 }

// set is a list of alpha vectors over the states of one block, kept in two layouts.
type set struct {
	width  int
	plans  []plan
	values []float64 // vector by vector
	// tiles holds tileLanes vectors at a time, state by state, so that a sparse belief
	// scores them all in one pass. Unused lanes repeat the tile's first vector.
	tiles []float64
}

func newSet(width, capacity int) *set {
	s := &set{width: width, plans: make([]plan, 0, capacity), values: make([]float64, 0, capacity*width)}
	if width <= widestTiled {
		s.tiles = make([]float64, 0, wholeTiles(capacity)*width)
	}
	return s
}

func wholeTiles(vectors int) (lanes int) { return (vectors + tileLanes - 1) / tileLanes * tileLanes }

func (s *set) len() int { return len(s.plans) }

func (s *set) vector(i int) []float64 { return s.values[i*s.width : (i+1)*s.width] }

func (s *set) add(values []float64, p plan) {
	lane := s.len() % tileLanes
	s.plans, s.values = append(s.plans, p), append(s.values, values...)
	if s.width > widestTiled {
		return
	}
	if lane == 0 {
		s.tiles = slices.Grow(s.tiles, tileLanes*s.width)[:len(s.tiles)+tileLanes*s.width]
	}
	tile := s.tiles[len(s.tiles)-tileLanes*s.width:]
	for state, value := range values {
		lanes := tile[state*tileLanes:][:tileLanes]
		lanes[lane] = value
		if lane == 0 {
			for i := range lanes {
				lanes[i] = value
			}
		}
	}
}

// setBytes is the memory of a set, with room for its slices to grow and be collected.
func setBytes(vectors, width int) int64 {
	const planBytes, floatBytes, growth = 96, 8, 2
	lanes := vectors
	if width <= widestTiled {
		lanes += wholeTiles(vectors)
	}
	return growth * (int64(vectors)*planBytes + int64(lanes)*int64(width)*floatBytes)
}

func (s *set) bytes() int64 { return setBytes(s.len(), s.width) }

// single is the set of one vector.
func single(values []float64, p plan) *set {
	s := newSet(len(values), 1)
	s.add(values, p)
	return s
}

// point is a sparse belief over the states of a block.
type point struct {
	states []int32
	probs  []float64
}

func (p point) dot(values []float64) float64 {
	sum := 0.0
	for i, state := range p.states {
		sum += p.probs[i] * values[state]
	}
	return sum
}

// scanner finds the best vector of a set. It holds scratch space for one goroutine.
type scanner struct{ scores []float64 }

// score leaves every vector's expectation in scores, and returns the largest.
func (sc *scanner) score(s *set, at point) float64 {
	if s.width > widestTiled {
		return sc.scoreRows(s, at.dot)
	}
	sc.scores = vec.Resized(sc.scores, wholeTiles(s.len()))
	return vec.Expectations(sc.scores, s.tiles, s.width, at.states, at.probs)
}

func (sc *scanner) scoreRows(s *set, score func(values []float64) float64) float64 {
	sc.scores = vec.Resized(sc.scores, wholeTiles(s.len()))
	for i := range sc.scores {
		sc.scores[i] = math.Inf(-1)
		if i < s.len() {
			sc.scores[i] = score(s.vector(i))
		}
	}
	return slices.Max(sc.scores)
}

// best returns the first vector with the largest expectation.
func (sc *scanner) best(s *set, at point) (index int, value float64) {
	value = sc.score(s, at)
	return vec.FirstAtLeast(sc.scores, value), value
}

// closest returns the vector that some values, one for each of the given states,
// exceed by least. The lead is negative if that vector is above them everywhere.
func (sc *scanner) closest(s *set, states []int32, values []float64) (index int, lead float64) {
	var clearance float64
	if s.width > widestTiled {
		clearance = sc.scoreRows(s, func(vector []float64) float64 {
			least := math.Inf(1)
			for i, state := range states {
				least = min(least, vector[state]-values[i])
			}
			return least
		})
	} else {
		sc.scores = vec.Resized(sc.scores, wholeTiles(s.len()))
		clearance = vec.Clearances(sc.scores, s.tiles, s.width, states, values)
	}
	return vec.FirstAtLeast(sc.scores, clearance), -clearance
}
