package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// places is how many decimals a table's values have.
type places int

// placesFor shows about four digits of the optimum or, if that is nearly zero, of the means.
func placesFor(results ...experiment.Result) places {
	const nearlyZero = 1e-5
	var optimum, mean float64
	for _, r := range results {
		optimum = max(optimum, math.Abs(r.Baseline.Lower), math.Abs(r.Baseline.Upper))
		for _, agent := range r.Agents {
			mean = max(mean, math.Abs(agent.Mean))
		}
	}
	if optimum < nearlyZero {
		optimum = mean
	}
	if optimum == 0 {
		return 2
	}
	return places(min(max(3-math.Floor(math.Log10(optimum)), 2), 12))
}

func (p places) number(x float64) string {
	const huge = 1e15 // as a bound that is not known yet is
	if math.Abs(x) >= huge {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	text := strconv.FormatFloat(x, 'f', int(p), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func (p places) unit() float64 { return math.Pow10(-int(p)) }

// interval rounds outward, so that it still holds what it held. One far narrower
// than the last digit is written as a number.
func (p places) interval(i experiment.Interval) string {
	const slack = 1e-3 // of the last digit: a solver's tolerance should not show as a whole digit
	if p.negligible(i) {
		return p.number((i[0] + i[1]) / 2)
	}
	lower, upper := math.Floor(i[0]/p.unit()+slack), math.Ceil(i[1]/p.unit()-slack)
	return fmt.Sprintf("[%s, %s]", p.number(lower*p.unit()), p.number(upper*p.unit()))
}

func (p places) confidence(i experiment.Interval, computed bool) string {
	if computed && p.negligible(i) {
		return "exact"
	}
	return p.interval(i)
}

func (p places) negligible(i experiment.Interval) bool { return i.Width() < p.unit()/10 }

func (p places) bounds(b policy.Bounds) string {
	return p.interval(experiment.Interval{b.Lower, b.Upper})
}

// estimate writes a mean with the distance to the farther end of its interval.
func (p places) estimate(mean float64, i experiment.Interval) string {
	if p.negligible(i) {
		return p.number(mean)
	}
	return p.number(mean) + " ± " + p.number(math.Ceil(max(mean-i[0], i[1]-mean)/p.unit())*p.unit())
}

// percent never rounds a share to all or none.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share < 1-1e-9 && share > 0.999:
		return ">99.9%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}
