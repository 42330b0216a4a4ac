package reachable

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// Two beliefs are merged if they have the same states, and no probability differs by more than
// this share of itself. A share, since at discount 1 even an unlikely state can decide the value.
const mostDrift = 0x1p-44

const (
	none = -1
	odd  = 0x9e3779b97f4a7c15 // spreads the bits of what it multiplies
)

// Index numbers beliefs, and merges those that differ only by rounding. Any number of goroutines
// may read it while none adds to it.
type Index struct {
	beliefs  []belief
	slots    []int32             // open addressing: a belief's number, counted from 1
	supports map[uint64]*support // by hash
	chunk    []float64           // holds the latest probabilities
	drift    float64             // the most by which merged beliefs differed
}

type belief struct {
	*support
	probs []float64
	hash  uint64
}

// support is the states of some beliefs.
type support struct {
	states  []int32
	beliefs int
	steps   []*step // by action, once compiled
}

// NewIndex returns an empty index.
func NewIndex() *Index { return &Index{supports: map[uint64]*support{}} }

// At is the belief that has a number. It must not be changed.
func (x *Index) At(number int32) envs.Belief {
	return envs.Belief{States: x.beliefs[number].states, Probs: x.beliefs[number].probs}
}

// Find gives the number of a belief, if it has one.
func (x *Index) Find(b envs.Belief) (number int32, found bool) {
	number, _ = x.find(b, hashOf(b))
	return number, number != none
}

// Add numbers a belief, and returns the bytes that this has taken.
func (x *Index) Add(b envs.Belief) (number int32, bytes int) {
	hash := hashOf(b)
	number, drift := x.find(b, hash)
	if x.drift = max(x.drift, drift); number == none {
		number = int32(len(x.beliefs))
		bytes = x.insert(b, hash)
	}
	return number, bytes
}

// hashOf reads each probability to about nine digits. Two beliefs that could be merged may
// still hash apart, which only costs a second node.
func hashOf(b envs.Belief) (hash uint64) {
	const dropped = 22 // bits
	for i, state := range b.States {
		word := (math.Float64bits(b.Probs[i])+odd>>(64-dropped))>>dropped ^ uint64(state)<<40
		hash += (word ^ word>>29) * (word | 1) * odd
	}
	return hash ^ hash>>32
}

// find returns the belief that another can be merged with, or none, and how far apart they are.
func (x *Index) find(b envs.Belief, hash uint64) (node int32, drift float64) {
	for slot := hash; len(x.slots) > 0; slot++ {
		if node = x.slots[slot%uint64(len(x.slots))] - 1; node == none {
			break
		}
		if known := &x.beliefs[node]; known.hash == hash && slices.Equal(known.states, b.States) {
			if drift = driftBetween(known.probs, b.Probs); drift <= mostDrift {
				return node, drift
			}
		}
	}
	return none, 0
}

func driftBetween(known, probs []float64) (drift float64) {
	for i, p := range known {
		if apart := math.Abs(p - probs[i]); apart > drift*p {
			drift = apart / p
		}
	}
	return drift
}

// insert copies a belief, and returns the bytes that it takes.
func (x *Index) insert(b envs.Belief, hash uint64) (bytes int) {
	const overhead = 100 // with room for the slices to grow
	shared := x.supportOf(b.States)
	if shared.beliefs++; shared.beliefs == 1 {
		bytes = overhead + 4*len(b.States)
	}
	x.beliefs = append(x.beliefs, belief{shared, x.store(b.Probs), hash})
	unplaced := len(x.beliefs) - 1
	if 2*len(x.beliefs) > len(x.slots) {
		x.slots, unplaced = make([]int32, max(2*len(x.slots), 64)), 0
	}
	for ; unplaced < len(x.beliefs); unplaced++ {
		slot, size := x.beliefs[unplaced].hash, uint64(len(x.slots))
		for x.slots[slot%size] != 0 {
			slot++
		}
		x.slots[slot%size] = int32(unplaced + 1)
	}
	return bytes + overhead + 8*len(b.Probs)
}

func (x *Index) supportOf(states []int32) *support {
	hash := uint64(0)
	for _, state := range states {
		hash = (hash + uint64(state) + 1) * odd
	}
	if known := x.supports[hash]; known == nil || !slices.Equal(known.states, states) {
		x.supports[hash] = &support{states: slices.Clone(states)}
	}
	return x.supports[hash]
}

// store copies probabilities, allocating for many beliefs at once.
func (x *Index) store(probs []float64) []float64 {
	const largestChunk = 1 << 19
	if len(probs) > cap(x.chunk)-len(x.chunk) {
		x.chunk = make([]float64, 0, max(min(2*cap(x.chunk), largestChunk), 4*len(probs)))
	}
	x.chunk = append(x.chunk, probs...)
	return x.chunk[len(x.chunk)-len(probs):]
}
