package vec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// The vectors differ by less than single precision can tell, as they do late in a solve.
func TestEnvelopeFindsTheBestWithinItsSlack(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var scratch vec.Scratch
	for range 400 {
		length, spread := 1+r.IntN(30), math.Pow(10, -float64(r.IntN(10)))
		var states []int32
		probs, total := make([]float64, length), 0.0
		for state := range length {
			states, probs[state] = append(states, int32(state)), math.Pow(r.Float64(), 12)
			total += probs[state]
		}
		for state := range probs {
			probs[state] /= total
		}
		var envelope vec.Envelope
		best := math.Inf(-1)
		for range 1 + r.IntN(150) {
			vector := make([]float64, length)
			for state := range vector {
				vector[state] = 300 + 100*spread*r.NormFloat64()
			}
			envelope.Add(vector)
			best = max(best, vec.SparseDot(vector, states, probs))
		}
		for _, slack := range []float64{0, 1e-6, 0.1} {
			if _, got := envelope.Best(states, probs, slack, &scratch); got < best-2*slack || got > best {
				t.Fatalf("with slack %v the best is %v, not %v", slack, best, got)
			}
		}
	}
}

func ExampleEnvelope() {
	var envelope vec.Envelope
	envelope.Add([]float64{0.1, 1.9})
	envelope.Add([]float64{0.9, 1.1})
	fmt.Println(envelope.Best([]int32{0, 1}, []float64{0.75, 0.25}, 0, new(vec.Scratch)))
	// Output: 1 0.9500000000000001
}
