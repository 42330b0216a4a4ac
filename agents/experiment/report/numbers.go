package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
)

// resolution is how many decimals a table's values have, unless they need more to show.
type resolution int

// The fewest significant digits of an exact figure, and of any other.
const exactDigits, estimateDigits = 3, 2

// resolutionFor shows about four digits of the optimum or, if that may be zero, of the means.
func resolutionFor(results ...experiment.Result) resolution {
	var optimum, mean float64
	for _, r := range results {
		if r.Baseline.IsFinite() && (r.Baseline.Lower > 0 || r.Baseline.Upper < 0) {
			optimum = max(optimum, math.Abs(r.Baseline.Lower), math.Abs(r.Baseline.Upper))
		}
		for _, agent := range r.Agents {
			mean = max(mean, math.Abs(agent.Mean))
		}
	}
	if optimum == 0 {
		optimum = mean
	}
	if optimum == 0 {
		return 2
	}
	return resolution(max(3-exponent(optimum), 2))
}

func (p resolution) unit() float64 { return math.Pow10(-int(p)) }

// digits is how many significant ones a number gets.
func (p resolution) digits(x float64, fewest int) int { return max(exponent(x)+1+int(p), fewest) }

// write uses an exponent where decimals would be long, or would suggest digits that it lacks.
func (p resolution) write(x float64, digits int, side rounding) string {
	const mostDecimals, mostDigits, hugeDigits = 8, 15, 7
	switch {
	case math.IsInf(x, 0):
		return fmt.Sprint(x)
	case x == 0 && p > mostDecimals:
		return "0"
	case x == 0:
		return strconv.FormatFloat(0, 'f', int(p), 64)
	case digits > mostDigits:
		digits = hugeDigits
	}
	decimals := digits - 1 - exponent(x)
	if decimals < 0 || decimals > mostDecimals {
		return strconv.FormatFloat(round(x, digits, side), 'e', digits-1, 64)
	}
	return strconv.FormatFloat(round(x, digits, side), 'f', decimals, 64)
}

func (p resolution) rounded(x float64, side rounding) string {
	return p.write(x, p.digits(x, estimateDigits), side)
}

func (p resolution) number(x float64) string { return p.rounded(x, nearest) }

// exact writes a value with no digit that its interval leaves open. It reports false
// if not even the first is certain, unless the value may be zero.
func (p resolution) exact(i stats.Interval) (text string, known bool) {
	if !i.IsFinite() {
		return "", false
	}
	if i.Holds(0) {
		return p.number(0), true
	}
	middle := i.Middle()
	digits := min(p.digits(middle, exactDigits), certainDigits(middle, i))
	return p.write(middle, max(digits, 1), nearest), digits > 0
}

// point writes an interval as one number if it is as narrow as an exact value's, or
// as the difference of two, of which the other has the given size.
func (p resolution) point(i stats.Interval, size float64) (text string, narrow bool) {
	const exactShare = 5e-6 // which leaves room for the sum of two exact values' widths
	if math.IsInf(size, 0) {
		size = 0
	}
	if !i.IsFinite() || i.Width() > exactShare*max(math.Abs(i[0]), math.Abs(i[1]), math.Abs(size), p.unit()) {
		return "", false
	}
	return p.exact(i)
}

// interval rounds outward, so that it still holds what it held.
func (p resolution) interval(i stats.Interval) string {
	return fmt.Sprintf("[%s, %s]", p.rounded(i[0], down), p.rounded(i[1], up))
}

// withInterval gives the two cells of a figure and its interval.
func (p resolution) withInterval(x float64, i stats.Interval, computed bool) (figure, interval string) {
	if text, known := p.exact(i); computed && known {
		return text, "exact"
	}
	return p.number(x), p.interval(i)
}

// bounds writes those on a value or, given the size of another, on their difference.
func (p resolution) bounds(b envs.Bounds, size float64) string {
	i := stats.Between(b)
	if text, narrow := p.point(i, size); narrow {
		return text
	}
	return p.interval(i)
}

// estimate writes a mean, with a margin that reaches both ends of its interval from the mean as written.
func (p resolution) estimate(mean float64, i stats.Interval) string {
	if text, narrow := p.point(i, 0); narrow {
		return text
	}
	text := p.number(mean)
	written, _ := strconv.ParseFloat(text, 64)
	return text + " ± " + p.rounded(max(written-i[0], i[1]-written), up)
}
