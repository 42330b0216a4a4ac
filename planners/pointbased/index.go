package pointbased

import "math"

// Two ways of computing one belief differ by about this much in all.
const sameBelief = 4e-15

// beliefIndex finds what was stored for a belief that is the same but for rounding.
// Now and then it misses one, which only costs a second entry.
type beliefIndex[T any] struct{ entries map[uint64]indexed[T] }

type indexed[T any] struct {
	belief belief
	value  T
}

func (x *beliefIndex[T]) add(b belief, value T) {
	if x.entries == nil {
		x.entries = map[uint64]indexed[T]{}
	}
	x.entries[b.hash()] = indexed[T]{b, value}
}

func (x *beliefIndex[T]) find(b belief) (value T, found bool) {
	entry, found := x.entries[b.hash()]
	if !found || !b.same(entry.belief) {
		return value, false
	}
	return entry.value, true
}

func (b belief) same(other belief) bool {
	if b.block != other.block || len(b.states) != len(other.states) {
		return false
	}
	distance := 0.0
	for i, p := range b.probs {
		distance += math.Abs(p - other.probs[i])
		if distance > sameBelief || b.states[i] != other.states[i] {
			return false
		}
	}
	return true
}

// hash reads probabilities to about twelve places.
func (b belief) hash() uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(b.block.index)
	for i, state := range b.states {
		word := uint64(int64(b.probs[i]*0x1p40+0.5)) ^ uint64(state)<<42
		hash += (word ^ word>>21) * (word | 1) * odd
	}
	return hash
}
