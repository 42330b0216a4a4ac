package exact

import "golang.org/x/sys/cpu"

func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func hasAVX512() bool { return cpu.X86.HasAVX512F && hasAVX2() }

func expectations(scores, tiles []float64, width int, states []int32, weights []float64) float64 {
	switch {
	case hasAVX512():
		return expectationsAVX512(scores, tiles, width, states, weights)
	case hasAVX2():
		return expectationsAVX2(scores, tiles, width, states, weights)
	}
	return expectationsPlain(scores, tiles, width, states, weights)
}

func clearances(scores, tiles []float64, width int, states []int32, floors []float64) float64 {
	switch {
	case hasAVX512():
		return clearancesAVX512(scores, tiles, width, states, floors)
	case hasAVX2():
		return clearancesAVX2(scores, tiles, width, states, floors)
	}
	return clearancesPlain(scores, tiles, width, states, floors)
}

func firstAtLeast(scores []float64, floor float64) int {
	if hasAVX2() {
		return firstAtLeastAVX2(scores, floor)
	}
	return firstAtLeastPlain(scores, floor)
}

//go:noescape
func expectationsAVX512(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func expectationsAVX2(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func clearancesAVX512(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func clearancesAVX2(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func firstAtLeastAVX2(scores []float64, floor float64) int
