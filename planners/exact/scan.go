package exact

import "math"

// The plain twins of the kernels. Each fills one score for every lane of the
// tiles, whose layout [set] describes, and returns the largest.

// expectationsPlain scores a vector by the sum of weights[i] × its value in states[i].
func expectationsPlain(scores, tiles []float64, width int, states []int32, weights []float64) float64 {
	best := math.Inf(-1)
	for lane := 0; lane < len(scores); lane += 4 {
		tile := tiles[lane/tileLanes*tileLanes*width+lane%tileLanes:]
		var a, b, c, d float64
		for i, state := range states {
			v, weight := (*[4]float64)(tile[int(state)*tileLanes:]), weights[i]
			a, b, c, d = a+weight*v[0], b+weight*v[1], c+weight*v[2], d+weight*v[3]
		}
		*(*[4]float64)(scores[lane:]) = [4]float64{a, b, c, d}
		if a > best || b > best || c > best || d > best {
			best = max(a, b, c, d)
		}
	}
	return best
}

// clearancesPlain scores a vector by the least of its value in states[i] less floors[i].
func clearancesPlain(scores, tiles []float64, width int, states []int32, floors []float64) float64 {
	best := math.Inf(-1)
	for lane := 0; lane < len(scores); lane += 4 {
		tile := tiles[lane/tileLanes*tileLanes*width+lane%tileLanes:]
		a, b, c, d := math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)
		for i, state := range states {
			v, floor := (*[4]float64)(tile[int(state)*tileLanes:]), floors[i]
			a, b, c, d = min(a, v[0]-floor), min(b, v[1]-floor), min(c, v[2]-floor), min(d, v[3]-floor)
		}
		*(*[4]float64)(scores[lane:]) = [4]float64{a, b, c, d}
		best = max(best, a, b, c, d)
	}
	return best
}

// firstAtLeastPlain returns len(scores) if no score reaches the floor.
func firstAtLeastPlain(scores []float64, floor float64) int {
	for i, score := range scores {
		if score >= floor {
			return i
		}
	}
	return len(scores)
}
