package vec

import "math"

// ScanLanes is the number of vectors in a tile of the scans, which work in double
// precision: four AVX-512 registers of them. Tiles are laid out as [tile][state][lane],
// each with width states. A scan fills one score for every lane of every tile, and
// returns the largest. For speed, it trusts that the states lie below width.
const ScanLanes = 32

// Expectations scores each vector by the sum of weights[i] × its value in states[i].
func Expectations(scores, tiles []float64, width int, states []int32, weights []float64) float64 {
	checkScan(scores, tiles, width)
	return expectations(scores, tiles, width, states, weights[:len(states)])
}

// Clearances scores each vector by the least of its value in states[i] less floors[i].
func Clearances(scores, tiles []float64, width int, states []int32, floors []float64) float64 {
	checkScan(scores, tiles, width)
	return clearances(scores, tiles, width, states, floors[:len(states)])
}

// FirstAtLeast returns the index of the first score that reaches a floor, or
// len(scores). That length must be a multiple of [ScanLanes].
func FirstAtLeast(scores []float64, floor float64) int {
	if len(scores)%ScanLanes != 0 {
		panic("vec: FirstAtLeast was given part of a tile")
	}
	return firstAtLeast(scores, floor)
}

func checkScan(scores, tiles []float64, width int) {
	if len(scores)%ScanLanes != 0 || len(tiles) != len(scores)*width {
		panic("vec: a scan was given mismatched lengths")
	}
}

func expectationsPlain(scores, tiles []float64, width int, states []int32, weights []float64) float64 {
	best := math.Inf(-1)
	for lane := 0; lane < len(scores); lane += 4 {
		tile := tiles[lane/ScanLanes*ScanLanes*width+lane%ScanLanes:]
		var a, b, c, d float64
		for i, state := range states {
			v, weight := (*[4]float64)(tile[int(state)*ScanLanes:]), weights[i]
			a, b, c, d = a+weight*v[0], b+weight*v[1], c+weight*v[2], d+weight*v[3]
		}
		*(*[4]float64)(scores[lane:]) = [4]float64{a, b, c, d}
		if a > best || b > best || c > best || d > best {
			best = max(a, b, c, d)
		}
	}
	return best
}

func clearancesPlain(scores, tiles []float64, width int, states []int32, floors []float64) float64 {
	best := math.Inf(-1)
	for lane := 0; lane < len(scores); lane += 4 {
		tile := tiles[lane/ScanLanes*ScanLanes*width+lane%ScanLanes:]
		a, b, c, d := math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)
		for i, state := range states {
			v, floor := (*[4]float64)(tile[int(state)*ScanLanes:]), floors[i]
			a, b, c, d = min(a, v[0]-floor), min(b, v[1]-floor), min(c, v[2]-floor), min(d, v[3]-floor)
		}
		*(*[4]float64)(scores[lane:]) = [4]float64{a, b, c, d}
		best = max(best, a, b, c, d)
	}
	return best
}

func firstAtLeastPlain(scores []float64, floor float64) int {
	for i, score := range scores {
		if score >= floor {
			return i
		}
	}
	return len(scores)
}
