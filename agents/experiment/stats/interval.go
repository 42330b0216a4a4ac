package stats

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// Interval is a lower and an upper end, which JSON holds as a list. Unlike [envs.Bounds], it
// need not be certain to hold its value.
type Interval [2]float64

// Empty holds no number, so its hull with any interval is that interval.
func Empty() Interval { return Interval{math.Inf(1), math.Inf(-1)} }

// Unknown holds every number.
func Unknown() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Between holds what some bounds do.
func Between(b envs.Bounds) Interval { return Interval{b.Lower, b.Upper} }

// Point holds one number.
func Point(x float64) Interval { return Interval{x, x} }

// Width is the distance between the ends.
func (i Interval) Width() float64 { return i[1] - i[0] }

// IsFinite reports whether both ends are numbers.
func (i Interval) IsFinite() bool { return i.Width() < math.Inf(1) }

// Middle is halfway between the ends.
func (i Interval) Middle() float64 { return (i[0] + i[1]) / 2 }

// Holds reports whether a number is between the ends, or is one of them.
func (i Interval) Holds(x float64) bool { return i[0] <= x && x <= i[1] }

// Clamp is the nearest number that the interval holds.
func (i Interval) Clamp(x float64) float64 { return min(max(x, i[0]), i[1]) }

// Minus holds every difference of a number in i and a number in other. Nothing is known of
// the difference of two infinities.
func (i Interval) Minus(other Interval) Interval {
	difference := Interval{i[0] - other[1], i[1] - other[0]}
	if math.IsNaN(difference[0]) || math.IsNaN(difference[1]) {
		return Unknown()
	}
	return difference
}

// Hull is the narrowest interval that holds both.
func (i Interval) Hull(other Interval) Interval {
	return Interval{min(i[0], other[0]), max(i[1], other[1])}
}
