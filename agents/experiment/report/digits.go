package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/agents/experiment/stats"
)

// rounding is the side on which a written number may differ from the true one.
type rounding float64

const down, nearest, up rounding = -1, 0, 1

// exponent is the power of ten of a number's first digit, and 0 for zero.
func exponent(x float64) int {
	_, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	e, _ := strconv.Atoi(power)
	return e
}

// round keeps some significant digits.
func round(x float64, digits int, side rounding) float64 {
	const mostDigits = 15 // that a float holds
	if digits > mostDigits || math.IsInf(x, 0) {
		return x
	}
	keep := func(x float64) float64 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
		return rounded
	}
	rounded := keep(x)
	if (rounded-x)*float64(side) < 0 {
		rounded = keep(rounded + float64(side)*math.Pow10(exponent(x)-digits+1))
	}
	return rounded + 0 // which turns -0 into 0
}

// Below writes a lower bound in some significant digits, so that it still holds.
func Below(x float64, digits int) string { return significant(x, digits, down) }

// Above writes an upper bound in some significant digits, so that it still holds.
func Above(x float64, digits int) string { return significant(x, digits, up) }

// Certain writes a value in at most some significant digits, and none that its interval leaves open.
func Certain(x float64, i stats.Interval, digits int) string {
	return significant(x, max(min(digits, certainDigits(x, i)), 1), nearest)
}

func significant(x float64, digits int, side rounding) string {
	return strconv.FormatFloat(round(x, digits, side), 'g', digits, 64)
}

// certainDigits counts the digits of a value whose unit is more than its interval's width.
func certainDigits(x float64, i stats.Interval) int {
	if i.Width() <= 0 {
		return math.MaxInt
	}
	return exponent(x) - exponent(i.Width())
}

// Percent never rounds a share to all or none.
func Percent(share float64) string {
	const rounding = 1e-12 // of a sum of probabilities
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share < 1-rounding && share > 0.999:
		return ">99.9%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}
