package agents

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// A value is exact if it is known to within this share of itself.
	exactShare = 2e-6
	// TiedShare is the relative difference below which two values differ only by rounding.
	TiedShare = 1e-12
	// Values this close, as a share of the finest reward, are tied: no comparison could tell them apart.
	tiedShareOfReward = 1e-9
)

// FirstBest returns the lowest index whose score is within the tolerance of the
// highest, or differs from it only by rounding.
func FirstBest(scores []float64, tolerance float64) int {
	tied := leastTied(scores, tolerance)
	for i, score := range scores {
		if score >= tied {
			return i
		}
	}
	return 0
}

// leastTied is the lowest score that counts as tied with the highest.
func leastTied(scores []float64, tolerance float64) float64 {
	highest := math.Inf(-1)
	for _, score := range scores {
		if score > highest {
			highest = score
		}
	}
	return highest - tolerance - TiedShare*math.Abs(highest)
}

// TieTolerance is the difference below which two of a model's values are equal.
func TieTolerance(m *envs.Model) float64 { return tiedShareOfReward * m.FinestReward() }

// tiePrecision is a precision at which a solve's error cannot hide a tie.
func tiePrecision(m *envs.Model) float64 { return min(TieTolerance(m)/10, policy.DefaultPrecision) }

// exactWidth is how narrow bounds of this size must be for their value to be called
// exact. No share of zero is wide enough, so near it the finest reward gives the size.
func exactWidth(m *envs.Model, b envs.Bounds) float64 {
	const nearZero = 1e-3
	return exactShare * max(math.Abs(b.Lower), math.Abs(b.Upper), nearZero*m.FinestReward())
}

// ExactPrecision is a precision at which a value of any size is exact.
func ExactPrecision(m *envs.Model) float64 {
	return min(exactWidth(m, envs.Bounds{})/2, policy.DefaultPrecision/100)
}

// IsExact reports whether bounds are narrow enough for their value to be called exact.
func IsExact(m *envs.Model, b envs.Bounds) bool { return b.IsFinite() && b.Gap() <= exactWidth(m, b) }
