package runs

import (
	"encoding/binary"
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// episode is one scored episode.
type episode struct {
	total, discounted float64
	regret            float64
	below, above      float64 // how far the unplayed rest of it could move its regret
	steps             int32
	number            int32 // in the experiment that it belongs to, or -1
	ending            envs.Ending
}

// episodeSize is the length of a stored episode: its fields in order, little-endian.
const episodeSize = 5*8 + 2*4 + 1

func (e *episode) encode(data []byte) {
	for i, x := range [...]float64{e.total, e.discounted, e.regret, e.below, e.above} {
		binary.LittleEndian.PutUint64(data[8*i:], math.Float64bits(x))
	}
	binary.LittleEndian.PutUint32(data[40:], uint32(e.steps))
	binary.LittleEndian.PutUint32(data[44:], uint32(e.number))
	data[48] = byte(e.ending)
}

func decodeEpisode(data []byte) (e episode) {
	for i, x := range [...]*float64{&e.total, &e.discounted, &e.regret, &e.below, &e.above} {
		*x = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	e.steps, e.number = int32(binary.LittleEndian.Uint32(data[40:])), int32(binary.LittleEndian.Uint32(data[44:]))
	e.ending = envs.Ending(data[48])
	return e
}

// bin is the sums over some consecutive episodes. It is stored as its fields in
// order, little-endian, and in an account as JSON.
type bin struct {
	Episodes   int64    `json:"episodes"`
	Endings    [3]int64 `json:"endings"` // by envs.Ending
	Steps      int64    `json:"steps"`
	Total      float64  `json:"total"`
	Discounted float64  `json:"discounted"`
	Regret     float64  `json:"regret"`
	Below      float64  `json:"below"`
	Above      float64  `json:"above"`
}

func (b *bin) add(e *episode) {
	b.Episodes++
	b.Endings[e.ending]++
	b.Steps += int64(e.steps)
	b.Total += e.total
	b.Discounted += e.discounted
	b.Regret += e.regret
	b.Below += e.below
	b.Above += e.above
}

func (b *bin) merge(other bin) {
	b.Episodes += other.Episodes
	for ending, count := range other.Endings {
		b.Endings[ending] += count
	}
	b.Steps += other.Steps
	b.Total += other.Total
	b.Discounted += other.Discounted
	b.Regret += other.Regret
	b.Below += other.Below
	b.Above += other.Above
}

// curveDetail sets how a curve coarsens: a bin closes when it holds this fraction
// of the episodes before it. So n episodes make about 256 ln(n / 94) bins, early
// learning keeps its detail, and a closed bin never changes.
const curveDetail = 256

// curve is the growing end of a learning curve.
type curve struct {
	Before int64 `json:"before"` // episodes that precede Open
	Open   bin   `json:"open"`
	closed []bin // those that are not stored yet
}

func (c *curve) closeIfFull() {
	if c.Open.Episodes*curveDetail > c.Before {
		c.Before += c.Open.Episodes
		c.closed, c.Open = append(c.closed, c.Open), bin{}
	}
}
