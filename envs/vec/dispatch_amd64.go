package vec

import "golang.org/x/sys/cpu"

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F
)

var (
	dots       = widest(dotsPlain, dotsAVX2, dotsAVX512)
	sawtooth   = widest(sawtoothPlain, sawtoothAVX2, sawtoothAVX512)
	combine    = widest(combinePlain, combineAVX2, combineAVX512)
	largest    = widest(largestPlain, largestAVX2, largestAVX2)
	firstAbove = widest(firstAbovePlain, firstAboveAVX2, firstAboveAVX2)
	columnMax  = widest(columnMaxPlain, columnMaxAVX2, columnMaxAVX2)
	eliminate  = widest(eliminatePlain, eliminateAVX2, eliminateAVX2)

	expectations = widest(expectationsPlain, expectationsAVX2, expectationsAVX512)
	clearances   = widest(clearancesPlain, clearancesAVX2, clearancesAVX512)
	firstAtLeast = widest(firstAtLeastPlain, firstAtLeastAVX2, firstAtLeastAVX2)
)

func widest[Kernel any](plain, avx2, avx512 Kernel) Kernel {
	switch {
	case hasAVX512:
		return avx512
	case hasAVX2:
		return avx2
	}
	return plain
}

// The tile kernels write four tiles at a time, so dst and gains are padded to that.

//go:noescape
func dotsAVX2(dst, tiles []float32, tileSize int, terms []term)

//go:noescape
func dotsAVX512(dst, tiles []float32, tileSize int, terms []term)

//go:noescape
func sawtoothAVX2(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32)

//go:noescape
func sawtoothAVX512(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32)

//go:noescape
func largestAVX2(scores []float32) float32

//go:noescape
func firstAboveAVX2(scores []float32, threshold float32) int

//go:noescape
func combineAVX2(dst, table []float64, rows []int32, weights []float64)

//go:noescape
func combineAVX512(dst, table []float64, rows []int32, weights []float64)

//go:noescape
func columnMaxAVX2(dst, table []float64)

//go:noescape
func eliminateAVX2(table, pivot, factors []float64)

//go:noescape
func expectationsAVX2(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func expectationsAVX512(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func clearancesAVX2(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func clearancesAVX512(scores, tiles []float64, width int, states []int32, numbers []float64) float64

//go:noescape
func firstAtLeastAVX2(scores []float64, floor float64) int
