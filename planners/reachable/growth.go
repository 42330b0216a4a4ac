package reachable

import "math"

// growth extrapolates the work of the layers to come. Beliefs that never merge multiply by a steady
// factor from layer to layer. Where they do merge, that factor falls toward 1.
type growth struct {
	horizon int
	trial   int   // the work that is done whatever the factor
	totals  []int // by layer: the work up to its end
}

const (
	layersAhead = 12
	mostWork    = 30 * workPerSecond // more than lists a graph that fits in memory
)

// mayEnd reports whether the listing may yet end, from the work done so far, and the share of the
// layer at some depth that it has covered. A large layer is judged before its end, by extrapolation.
func (g *growth) mayEnd(depth, worked int, covered float64) bool {
	before := 0
	if depth > 0 {
		before = g.totals[depth-1]
	}
	if covered < 1 && worked-before < g.trial {
		return true
	}
	total, done := before+int(float64(worked-before)/covered), depth+1
	g.totals = append(g.totals[:depth], total)
	if total < g.trial || done < 3 { // the first steps often spread out from a single start
		return true
	}
	ahead, factor := layersAhead, float64(total)/float64(before)
	if g.horizon > 0 {
		ahead = min(ahead, g.horizon-1-done)
	}
	return float64(total)*math.Pow(factor, float64(ahead)) < mostWork
}
