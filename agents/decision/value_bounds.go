package decision

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// ValueBounds is an interval that certainly holds an optimal value. All its figures are -Inf
// for an action that is not on offer, or that risks losing without end.
type ValueBounds struct {
	Value float64 // what the best policy found is taken to earn, within the interval
	envs.Bounds
}

func exactly(value float64) ValueBounds {
	return ValueBounds{value, envs.Bounds{Lower: value, Upper: value}}
}

func between(bounds envs.Bounds) ValueBounds { return ValueBounds{bounds.Lower, bounds} }

// IsWithin reports whether the interval is no wider than a precision.
func (v ValueBounds) IsWithin(precision float64) bool {
	return v.Lower == v.Upper || v.Gap() <= precision
}

// intersect is what two intervals for one value prove together.
func (v ValueBounds) intersect(other ValueBounds) ValueBounds {
	if other.Lower > v.Lower {
		v.Value, v.Lower = other.Value, other.Lower
	}
	v.Upper = max(min(v.Upper, other.Upper), v.Lower)
	v.Value = min(v.Value, v.Upper)
	return v
}

// weightedSum adds up weighted intervals, and allows for its own rounding.
type weightedSum struct {
	sum   ValueBounds
	size  float64 // of the terms
	terms int
}

func (s *weightedSum) add(weight float64, v ValueBounds) {
	if weight == 0 { // which would turn an infinity into NaN
		return
	}
	s.sum.Value += weight * v.Value
	s.sum.Lower += weight * v.Lower
	s.sum.Upper += weight * v.Upper
	s.terms++
	if !math.IsInf(v.Value, 0) {
		s.size += weight * math.Abs(v.Value)
	}
}

func (s *weightedSum) total() ValueBounds {
	const roundoff, stepsBefore = 0x1p-52, 8 // the terms were rounded too
	if math.IsNaN(s.sum.Upper) {             // nothing that is unknown makes up for an infinite loss
		return exactly(math.Inf(-1))
	}
	rounding := roundoff * float64(s.terms+stepsBefore) * s.size
	return ValueBounds{s.sum.Value, envs.Bounds{Lower: s.sum.Lower - rounding, Upper: s.sum.Upper + rounding}}
}
