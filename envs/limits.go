package envs

import (
	"cmp"
	"math"
)

// Limits bounds the size of a model. A zero field takes its default.
type Limits struct {
	States  int // also bounds the actions and the observations
	Entries int // non-zero transition and observation probabilities
}

// The default limits, and the longest horizon.
const (
	DefaultMaxStates  = 4_000_000
	DefaultMaxEntries = 100_000_000
	MaxHorizon        = 10_000_000
)

// CheckCount refuses too many states, actions or observations. Counts are
// floats so that callers can multiply sizes without overflow.
func (l Limits) CheckCount(things string, count float64) error {
	if limit := min(cmp.Or(l.States, DefaultMaxStates), math.MaxInt32); count > float64(limit) {
		return Errorf(LimitExceeded, "%.0f %s exceed the limit of %d (--max-states)", count, things, limit)
	}
	return nil
}

// CheckEntries refuses too many non-zero entries. Call it before allocating them.
func (l Limits) CheckEntries(count float64) error {
	if limit := l.MaxEntries(); count > float64(limit) {
		return Errorf(LimitExceeded, "%.0f non-zero entries exceed the limit of %d (--max-entries)", count, limit)
	}
	return nil
}

// MaxEntries is the limit on entries that is in force.
func (l Limits) MaxEntries() int {
	const addressable = math.MaxInt32 / 2 // a transition packs a sensor and a flag in 32 bits
	return min(cmp.Or(l.Entries, DefaultMaxEntries), addressable)
}
