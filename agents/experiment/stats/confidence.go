package stats

import "math"

// An event that is expected this many times is missed by 2.5% of samples: it is ln 40.
const missableEvents = 3.69

// Allowance is what is known about a quantity beyond what a sample shows. Prepared cases are
// stored with these field names.
type Allowance struct {
	Extremes Interval // holds the observations that rare events are known to give
	Jump     float64  // how far from the mean any other rare event could put one
	Support  Interval // holds the true mean of the observations
	Bias     Interval // holds the wanted quantity less that mean
}

// Minus is the allowance for the difference of two quantities.
func (a Allowance) Minus(b Allowance) Allowance {
	return Allowance{a.Extremes.Minus(b.Extremes), max(a.Jump, b.Jump), a.Support.Minus(b.Support), a.Bias.Minus(b.Bias)}
}

// CI95 is a 95% confidence interval for the mean.
func (m Moments) CI95(a Allowance) Interval {
	student := math.Inf(1)
	if m.Count > 1 {
		student = studentMargin(m.Variance/m.Count, m.Count-1)
	}
	margin := func(farthest, room float64) float64 {
		missed := missableEvents / m.Count * max(farthest, min(a.Jump, room))
		return min(math.Hypot(student, missed), max(room, 0))
	}
	farthest := a.Extremes.Hull(m.Range)
	return Interval{
		m.Mean - margin(m.Mean-farthest[0], m.Mean-a.Support[0]) + a.Bias[0],
		m.Mean + margin(farthest[1]-m.Mean, a.Support[1]-m.Mean) + a.Bias[1],
	}
}

// SizeForWidth projects from a pilot sample the size at which [Moments.CI95] is at most
// some width. The answer is at least least, and is above most if no size up to that will do.
func (m Moments) SizeForWidth(a Allowance, width float64, least, most int) int {
	const (
		caution = 1.25 // a pilot may have underrated the variance by this factor
		missed  = 3    // and have met this many rare events too few
		growth  = 1.02
	)
	a.Support = Unknown() // the mean may yet move away from a limit
	rare := max(m.Mean-a.Extremes[0], a.Extremes[1]-m.Mean, 0)
	m.Variance = caution*m.Variance + missed*rare*rare/m.Count
	m.Count = float64(least)
	for m.Count <= float64(most) && m.CI95(a).Width() > width {
		m.Count = math.Ceil(m.Count * growth)
	}
	return int(m.Count)
}
