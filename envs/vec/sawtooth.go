package vec

// Sawtooth screens the points of a sawtooth upper bound (Hauskrecht 2000). Each
// point is a belief with a gain: how far below the plane of the corners its value lies.
type Sawtooth struct {
	tiles
	gains []float32
}

// Add appends a point with no gain yet, over a given number of states.
func (s *Sawtooth) Add(length int, states []int32, probs []float64) {
	s.states = length
	if s.count == len(s.gains) {
		s.gains = append(s.gains, make([]float32, groupWidth)...)
	}
	column := s.addColumn()
	for i, state := range states {
		column[state*tileWidth] = narrow(probs[i])
	}
}

// SetGain sets the gain of the point with an index.
func (s *Sawtooth) SetGain(index int, gain float64) { s.gains[index] = narrow(gain) }

// Bytes is the memory that the points take.
func (s *Sawtooth) Bytes() int { return 4 * (cap(s.data) + cap(s.gains)) }

// Scores estimates what each point alone would take off the value of a belief:
// its gain, times the largest multiple of it that fits under the belief. Mass that
// a point has on other states than the given ones costs penalty for each unit.
// Scores that are not positive, NaN included, mean nothing to gain.
func (s *Sawtooth) Scores(states []int32, probs []float64, penalty float64, scratch *Scratch) []float32 {
	const whole = 1 - 1e-5 // what a sum of 1 can come to in single precision
	if s.count == 0 || len(states) == 0 {
		return nil
	}
	scratch.terms = Resized(scratch.terms, len(states))
	for i, state := range states {
		if uint(state) >= uint(s.states) {
			panic("vec: a belief has a state that the points lack")
		}
		scratch.terms[i] = term{state * tileWidth, 1 / float32(probs[i]+smallestStored)}
	}
	scores := scratch.prepare(&s.tiles)
	sawtooth(scores, s.data, s.tileSize(), scratch.terms, s.gains, whole, float32(penalty))
	return scores[:s.count]
}
