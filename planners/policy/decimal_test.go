package policy

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestValuesAreParsedAsStrconvDoes(t *testing.T) {
	const alphabet = "01234567890123456789012345678901234567890123456789....--    e+:/,\n\xff"
	random, accepted := rand.New(rand.NewPCG(1, 1)), 0
	for range 200_000 {
		text := make([]byte, random.IntN(30))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		var want []float64
		valid := true
		for field := range strings.FieldsSeq(string(text)) {
			value, err := strconv.ParseFloat(field, 64)
			want, valid = append(want, value), valid && err == nil
		}
		got, err := parseValues(text, 0)
		sameBits := func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }
		if valid != (err == nil) || valid && !slices.EqualFunc(got, want, sameBits) {
			t.Fatalf("%q gave %v, %v", text, got, err)
		}
		if short, _ := appendShortDecimals(nil, text); len(short) > 0 {
			accepted++
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d texts took the short way", accepted)
	}
}
