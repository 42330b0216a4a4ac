package envs

import "math"

// Bounds is an interval that holds a value. An end that is not known is infinite.
type Bounds struct {
	Lower float64 `json:"lower" nullable:"true" doc:"Null if it is infinite or unknown"`
	Upper float64 `json:"upper" nullable:"true" doc:"Null if it is infinite or unknown"`
}

// emptyBounds holds no number, so its hull with any interval is that interval.
var emptyBounds = Bounds{math.Inf(1), math.Inf(-1)}

// IsFinite reports whether both ends are numbers.
func (b Bounds) IsFinite() bool { return b.Upper-b.Lower < math.Inf(1) }

// Gap is the width of the interval. It is 0 if both ends are the same infinity.
func (b Bounds) Gap() float64 {
	if b.Upper == b.Lower {
		return 0
	}
	return b.Upper - b.Lower
}

// Middle is halfway between the bounds. It is not finite unless they are.
func (b Bounds) Middle() float64 {
	if !b.IsFinite() {
		return b.Lower + b.Upper
	}
	return b.Lower + float64(b.Gap()/2)
}

// Scale multiplies both ends by a weight that is not negative. Zero times infinity is zero.
func (b Bounds) Scale(weight float64) Bounds {
	times := func(end float64) float64 {
		if end == 0 || weight == 0 {
			return 0
		}
		return float64(end * weight)
	}
	return Bounds{times(b.Lower), times(b.Upper)}
}

// Hull is the narrowest interval that holds both.
func (b Bounds) Hull(other Bounds) Bounds {
	return Bounds{min(b.Lower, other.Lower), max(b.Upper, other.Upper)}
}

// Intersect is what two intervals that hold one value say together. Where rounding makes
// the ends cross, the upper one gives way.
func (b Bounds) Intersect(other Bounds) Bounds {
	lower := max(b.Lower, other.Lower)
	return Bounds{lower, max(min(b.Upper, other.Upper), lower)}
}

// WithZero widens the interval until it holds zero.
func (b Bounds) WithZero() Bounds { return b.Hull(Bounds{}) }

// include is Hull in place, for loops over a whole model: it skips the checks for NaN.
func (b *Bounds) include(lower, upper float64) {
	if lower < b.Lower {
		b.Lower = lower
	}
	if upper > b.Upper {
		b.Upper = upper
	}
}
