package envs

import "math/bits"

// Random is NumPy's default generator: PCG64 (XSL-RR 128/64) seeded through
// SeedSequence. Its fields are its whole state, so a copy replays it.
type Random struct {
	StateHigh, StateLow         uint64
	IncrementHigh, IncrementLow uint64
}

// NewRandom equals numpy.random.default_rng(SeedSequence(seed, spawn_key=spawnKey)).
// Different keys give unrelated streams of one seed.
func NewRandom(seed uint64, spawnKey ...uint32) Random {
	words := seedSequence(seed, spawnKey)
	r := Random{IncrementHigh: words[2]<<1 | words[3]>>63, IncrementLow: words[3]<<1 | 1}
	r.Uint64()
	var carry uint64
	r.StateLow, carry = bits.Add64(r.StateLow, words[1], 0)
	r.StateHigh += words[0] + carry
	r.Uint64()
	return r
}

// EpisodeRandom is the stream that drives episode k of an experiment, for every agent.
func EpisodeRandom(seed uint64, k int) Random { return NewRandom(seed, uint32(k)) }

// AgentRandom is the stream from which an agent draws in episode k of an experiment.
func AgentRandom(seed uint64, k int) Random { return NewRandom(seed, uint32(k), 0) }

// Uint64 returns the next 64 random bits.
func (r *Random) Uint64() uint64 {
	const multiplierHigh, multiplierLow = 0x2360ed051fc65da4, 0x4385df649fccf645
	high, low := bits.Mul64(r.StateLow, multiplierLow)
	high += r.StateHigh*multiplierLow + r.StateLow*multiplierHigh
	low, carry := bits.Add64(low, r.IncrementLow, 0)
	high += r.IncrementHigh + carry
	r.StateHigh, r.StateLow = high, low
	return bits.RotateLeft64(high^low, -int(high>>58))
}

// Float64 returns a uniform number in [0, 1).
func (r *Random) Float64() float64 { return float64(int64(r.Uint64()>>11)) * 0x1p-53 }

// IntN returns a uniform integer in [0, n), with a bias below n / 2^64.
func (r *Random) IntN(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// seedHash is the multiplicative hash of SeedSequence, whose constant moves on
// with every use.
type seedHash struct{ constant, multiplier uint32 }

func (h *seedHash) of(word uint32) uint32 {
	word ^= h.constant
	h.constant *= h.multiplier
	word *= h.constant
	return word ^ word>>16
}

func seedSequence(seed uint64, spawnKey []uint32) (words [4]uint64) {
	mix := func(x, y uint32) uint32 {
		mixed := 0xca01f9dd*x - 0x4973f715*y
		return mixed ^ mixed>>16
	}
	in := seedHash{0x43b0d7e5, 0x931e8875}
	pool := [4]uint32{uint32(seed), uint32(seed >> 32)}
	for i := range pool {
		pool[i] = in.of(pool[i])
	}
	for from := range pool {
		for to := range pool {
			if from != to {
				pool[to] = mix(pool[to], in.of(pool[from]))
			}
		}
	}
	for _, word := range spawnKey {
		for to := range pool {
			pool[to] = mix(pool[to], in.of(word))
		}
	}
	out := seedHash{0x8b51f9dd, 0x58f38ded}
	for i := range 2 * len(words) {
		words[i/2] |= uint64(out.of(pool[i%len(pool)])) << (32 * (i % 2))
	}
	return words
}
