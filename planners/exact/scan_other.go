//go:build !amd64

package exact

func expectations(scores, tiles []float64, width int, states []int32, weights []float64) float64 {
	return expectationsPlain(scores, tiles, width, states, weights)
}

func clearances(scores, tiles []float64, width int, states []int32, floors []float64) float64 {
	return clearancesPlain(scores, tiles, width, states, floors)
}

func firstAtLeast(scores []float64, floor float64) int { return firstAtLeastPlain(scores, floor) }
