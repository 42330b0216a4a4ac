package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomFloats[F float32 | float64](r *rand.Rand, n int) []F {
	xs := make([]F, n)
	for i := range xs {
		xs[i] = F(r.Float64())
	}
	return xs
}

func requireClose[F float32 | float64](t *testing.T, kernel string, got, want []F, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s: entry %d of %d is %v, and the plain twin gives %v", kernel, i, len(want), got[i], want[i])
		}
	}
}

func TestKernelsMatchTheirPlainTwins(t *testing.T) {
	sets := []struct {
		name      string
		supported bool
		dots      func(dst, tiles []float32, tileSize int, terms []term)
		sawtooth  func(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32)
		combine   func(dst, table []float64, rows []int32, weights []float64)
	}{
		{"AVX2", hasAVX2, dotsAVX2, sawtoothAVX2, combineAVX2},
		{"AVX-512", hasAVX512, dotsAVX512, sawtoothAVX512, combineAVX512},
	}
	for _, set := range sets {
		t.Run(set.name, func(t *testing.T) {
			if !set.supported {
				t.Skip("this processor lacks the instructions")
			}
			r := rand.New(rand.NewPCG(1, 2))
			for range 300 {
				states, count := 1+r.IntN(40), tileWidth*(1+r.IntN(11))
				var terms []term
				var rows []int32
				for _, state := range r.Perm(states)[:1+r.IntN(states)] {
					terms, rows = append(terms, term{int32(state * tileWidth), r.Float32() + 0.01}), append(rows, int32(state))
				}
				tiles, gains := randomFloats[float32](r, states*count), randomFloats[float32](r, paddedToGroups(count))
				got, want := make([]float32, paddedToGroups(count)), make([]float32, count)
				set.dots(got, tiles, states*tileWidth, terms)
				dotsPlain(want, tiles, states*tileWidth, terms)
				requireClose(t, "dots", got, want, 1e-5)
				set.sawtooth(got, tiles, states*tileWidth, terms, gains, 3, 0.5)
				sawtoothPlain(want, tiles, states*tileWidth, terms, gains, 3, 0.5)
				requireClose(t, "sawtooth", got, want, 1e-4)

				width := RowMultiple * (1 + r.IntN(20))
				table, weights := randomFloats[float64](r, states*width), randomFloats[float64](r, len(rows))
				gotRow, wantRow := make([]float64, width), make([]float64, width)
				set.combine(gotRow, table, rows, weights)
				combinePlain(wantRow, table, rows, weights)
				requireClose(t, "combine", gotRow, wantRow, 1e-13)
			}
		})
	}
}

func TestSmallKernelsMatchTheirPlainTwins(t *testing.T) {
	if !hasAVX2 {
		t.Skip("this processor lacks AVX2")
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		scores := randomFloats[float32](r, 1+r.IntN(70))
		if got, want := largestAVX2(scores), largestPlain(scores); got != want {
			t.Fatalf("the largest of %v is %v, not %v", scores, want, got)
		}
		scores[r.IntN(len(scores))] = float32(math.NaN())
		threshold := 1 - r.Float32()/8
		if got, want := firstAboveAVX2(scores, threshold), firstAbovePlain(scores, threshold); got != want {
			t.Fatalf("the first of %v above %v is at %d, not %d", scores, threshold, want, got)
		}

		rows, width := 1+r.IntN(9), RowMultiple*(1+r.IntN(5))
		table, got, want := randomFloats[float64](r, rows*width), make([]float64, width), make([]float64, width)
		columnMaxAVX2(got, table)
		columnMaxPlain(want, table)
		requireClose(t, "columnMax", got, want, 0)
		twin, factors := slices.Clone(table), randomFloats[float64](r, rows)
		eliminateAVX2(table, want, factors)
		eliminatePlain(twin, want, factors)
		requireClose(t, "eliminate", table, twin, 1e-15)
	}
}
