package vec

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestScansMatchTheirPlainTwins(t *testing.T) {
	type kernel func(scores, tiles []float64, width int, states []int32, numbers []float64) float64
	for name, c := range map[string]struct {
		available   bool
		fast, plain kernel
	}{
		"expectations AVX2":    {hasAVX2, expectationsAVX2, expectationsPlain},
		"expectations AVX-512": {hasAVX512, expectationsAVX512, expectationsPlain},
		"clearances AVX2":      {hasAVX2, clearancesAVX2, clearancesPlain},
		"clearances AVX-512":   {hasAVX512, clearancesAVX512, clearancesPlain},
	} {
		t.Run(name, func(t *testing.T) {
			if !c.available {
				t.Skip("this processor lacks the instructions")
			}
			random := rand.New(rand.NewPCG(7, 8))
			for range 200 {
				lanes, width := ScanLanes*(1+random.IntN(5)), 1+random.IntN(12)
				tiles := randomFloats[float64](random, lanes*width)
				var states []int32
				var numbers []float64
				for _, state := range random.Perm(width)[:1+random.IntN(width)] {
					states, numbers = append(states, int32(state)), append(numbers, random.NormFloat64())
				}
				got, want := make([]float64, lanes), make([]float64, lanes)
				best := c.fast(got, tiles, width, states, numbers)
				plainBest := c.plain(want, tiles, width, states, numbers)
				if !floats.EqualApprox(got, want, 1e-14) || best != floats.Max(got) || plainBest != floats.Max(want) {
					t.Fatalf("got %v with best %v, want %v with %v", got, best, want, plainBest)
				}
				for _, floor := range []float64{best, got[random.IntN(len(got))], math.Inf(1)} {
					if got, want := firstAtLeastAVX2(got, floor), firstAtLeastPlain(got, floor); got != want {
						t.Fatalf("the first score of at least %v is number %d, got %d", floor, want, got)
					}
				}
			}
		})
	}
}
