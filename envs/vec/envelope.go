package vec

import "math"

// Envelope finds, among vectors of one length, the one with the largest
// expectation under a belief. Single precision screens them, and double
// precision decides. Any number of goroutines may call Best at once.
type Envelope struct {
	tiles
	vectors   [][]float64
	magnitude float64 // of the largest entry
}

// A tile takes the room of eight vectors however few it holds, and a long horizon has
// thousands of small envelopes. So up to this many vectors are compared one by one.
const mostUntiled = 3

// NewEnvelope returns the envelope of some vectors, which must not change afterwards.
// The zero Envelope is ready too, and empty.
func NewEnvelope(vectors [][]float64) *Envelope {
	e := new(Envelope)
	if len(vectors) > mostUntiled {
		e.data = make([]float32, 0, (len(vectors)+tileWidth-1)/tileWidth*tileWidth*len(vectors[0]))
	}
	for _, vector := range vectors {
		e.Add(vector)
	}
	return e
}

// Add appends a vector, which must not change afterwards.
func (e *Envelope) Add(vector []float64) {
	e.vectors = append(e.vectors, vector)
	if len(e.vectors) > mostUntiled {
		for _, untiled := range e.vectors[e.count:] {
			e.tile(untiled)
		}
	}
}

func (e *Envelope) tile(vector []float64) {
	e.states = len(vector)
	column := e.addColumn()
	for state, x := range vector {
		column[state*tileWidth] = narrow(x)
		if math.Abs(x) > e.magnitude {
			e.magnitude = math.Abs(x)
		}
	}
}

// Bytes is the memory that the envelope holds beside the vectors themselves.
func (e *Envelope) Bytes() int { return 4*cap(e.data) + 24*cap(e.vectors) }

// Best returns the index and expectation of the best vector, of which there must
// be one; the first, if several tie. It may miss the best by twice the slack,
// which lets it overlook unlikely states.
func (e *Envelope) Best(states []int32, probs []float64, slack float64, scratch *Scratch) (index int, value float64) {
	if e.count == 0 {
		return e.bestUntiled(states, probs, scratch)
	}
	// The mass to overlook. Less than the least is lost in single precision anyway, and the most keeps a likely state.
	const leastOverlooked, mostOverlooked = 1e-9, 0.5
	unlikely := min(max(slack/(e.magnitude+slack+smallestStored), leastOverlooked), mostOverlooked) / float64(len(states))
	terms, kept, overlooked := Resized(scratch.terms, len(states)), 0, 0.0
	for i, state := range states {
		if uint(state) >= uint(e.states) {
			panic("vec: a belief has a state that the vectors lack")
		}
		terms[kept] = term{state * tileWidth, float32(probs[i])}
		if probs[i] >= unlikely {
			kept++
		} else {
			overlooked += probs[i]
		}
	}
	scratch.terms = terms[:max(kept, 1)]
	scores := scratch.prepare(&e.tiles)
	dots(scores, e.data, e.tileSize(), scratch.terms)
	scores = scores[:e.count]

	// Each of two scores can be wrong by its rounding, and by what it overlooked.
	doubt := 2*e.magnitude*(float64(kept+2)*0x1p-24+overlooked) + 2*smallestStored
	top := float64(largest(scores))
	threshold := math.Nextafter32(float32(top-max(doubt-2*slack, 0)), -math.MaxFloat32)
	value = math.Inf(-1)
	for i := FirstAbove(scores, 0, threshold); i < len(scores); i = FirstAbove(scores, i+1, threshold) {
		scratch.Work += 2 * len(states)
		if exact := SparseDot(e.vectors[i], states, probs); exact > value {
			index, value = i, exact
		}
		if doubt <= 2*slack {
			break
		}
	}
	return index, value
}

func (e *Envelope) bestUntiled(states []int32, probs []float64, scratch *Scratch) (index int, value float64) {
	value = SparseDot(e.vectors[0], states, probs)
	for i := 1; i < len(e.vectors); i++ {
		scratch.Work += 2 * len(states)
		if other := SparseDot(e.vectors[i], states, probs); other > value {
			index, value = i, other
		}
	}
	return index, value
}
