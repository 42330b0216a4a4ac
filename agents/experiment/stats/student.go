package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Student is the 95% t interval of a mean. Of one value, or with a NaN, it is [Unknown].
func Student(values []float64) Interval {
	mean, variance := stat.MeanVariance(values, nil)
	n := float64(len(values))
	return tInterval(mean, variance/n, n-1)
}

// Welch is the 95% interval of the mean of a less that of b, whose variances may differ.
func Welch(a, b []float64) Interval {
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	nA, nB := float64(len(a)), float64(len(b))
	variance := varianceA/nA + varianceB/nB
	share := varianceA / nA / variance
	return tInterval(meanA-meanB, variance, 1/(share*share/(nA-1)+(1-share)*(1-share)/(nB-1)))
}

func tInterval(mean, variance, freedom float64) Interval {
	switch {
	case math.IsNaN(variance) || math.IsInf(variance, 0):
		return Unknown()
	case variance <= 0:
		return Point(mean)
	}
	margin := studentMargin(variance, freedom)
	return Interval{mean - margin, mean + margin}
}

// studentMargin is half the width of the 95% t interval of a mean that has some variance.
func studentMargin(variance, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(variance)
}
