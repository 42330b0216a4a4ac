package envs

import (
	"encoding/binary"
	"math"
)

// Belief is a sparse distribution over states.
type Belief struct {
	States []int32 // rising
	Probs  []float64

	// wide repeats Probs with a wider range, and is empty unless one of them is
	// close to underflow. Later evidence can then still revive that state.
	wide []wideProb
}

// Certain returns the belief that is sure of one state.
func Certain(state int) Belief { return Belief{States: []int32{int32(state)}, Probs: []float64{1}} }

// Set makes b a copy of another belief, reusing b's memory.
func (b *Belief) Set(other Belief) {
	b.States = append(b.States[:0], other.States...)
	b.Probs = append(b.Probs[:0], other.Probs...)
	b.wide = append(b.wide[:0], other.wide...)
}

func (b *Belief) clear() { b.States, b.Probs, b.wide = b.States[:0], b.Probs[:0], b.wide[:0] }

// AppendKey appends bytes that two beliefs share only if they are the same, once the lowest bits
// of each probability are rounded away. No key is the beginning of another.
func (b Belief) AppendKey(key []byte, ignoredBits int) []byte {
	key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(len(b.States))), uint64(len(b.wide)))
	for i, state := range b.States {
		key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(key, uint32(state)), RoundedBits(b.Probs[i], ignoredBits))
	}
	for _, w := range b.wide {
		key = binary.LittleEndian.AppendUint64(binary.AppendVarint(key, int64(w.level)), RoundedBits(w.mantissa, ignoredBits))
	}
	return key
}

// RoundedBits is a probability without its lowest bits, as a number that keeps their order.
func RoundedBits(prob float64, ignoredBits int) uint64 {
	return (math.Float64bits(prob) + 1<<ignoredBits>>1) >> ignoredBits
}

// Dense returns one probability for each of a number of states.
func (b Belief) Dense(states int) []float64 {
	dense := make([]float64, states)
	for i, state := range b.States {
		dense[state] = b.Probs[i]
	}
	return dense
}

// Draw samples a state.
func (b Belief) Draw(random *Random) int {
	u := random.Float64()
	for i, p := range b.Probs {
		u -= p
		if u < 0 {
			return int(b.States[i])
		}
	}
	return b.MostLikely()
}

// MostLikely returns the likeliest state; of several within rounding, the lowest.
func (b Belief) MostLikely() int {
	const tie = 1e-12
	best := 0
	for i, p := range b.Probs {
		if p > b.Probs[best]+tie {
			best = i
		}
	}
	return int(b.States[best])
}

// ExpectedReward is what an action pays on average under a belief.
func (m *Model) ExpectedReward(b Belief, action int) float64 {
	sum := 0.0
	for i, state := range b.States {
		sum += b.Probs[i] * m.Reward(int(state), action)
	}
	return sum
}
