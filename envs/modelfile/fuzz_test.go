package modelfile_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

func FuzzCassandra(f *testing.F) {
	fuzzReader(f, sample(f, "tiger.pomdp"),
		"values: cost states: 3 actions: a b start exclude: 1 T: * : * reset T: a : 0 0 1 0 R: b 1 2 3 4 5 6 7 8 9",
		written(f, read(f, sample(f, "factored.pomdpx")), modelfile.POMDP))
}

func FuzzPOMDPX(f *testing.F) {
	fuzzReader(f, sample(f, "tiger.pomdpx"), sample(f, "factored.pomdpx"))
}

func FuzzJSON(f *testing.F) {
	fuzzReader(f, sample(f, "tiger.json"), hosted, written(f, read(f, sample(f, "factored.pomdpx")), modelfile.JSON),
		`{"discount":1,"horizon":2,"states":2,"actions":2,"terminal":{"1":3},"advice":[[0],[]],"transitions":[[[[1,1,2,true]],null],null]}`)
}

// fuzzReader checks that any input gives a named error, or a model that survives export.
func fuzzReader(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := modelfile.Read(data, envs.Limits{States: 30, Entries: 1000})
		if err != nil {
			if code := envs.CodeOf(err); code != envs.InvalidModel && code != envs.LimitExceeded {
				t.Fatalf("got the code %q: %v", code, err)
			}
			return
		}
		least, most := m.RewardBounds().Lower, m.RewardBounds().Upper
		want, tolerance := envtest.ExhaustiveValue(m, 1), 1e-9*max(1, -least, most)
		for _, format := range []modelfile.Format{modelfile.JSON, modelfile.POMDP, modelfile.POMDPX} {
			var out bytes.Buffer
			if format != modelfile.JSON && m.Horizon > 10 || modelfile.Write(&out, m, format) != nil {
				continue
			}
			if got := envtest.ExhaustiveValue(read(t, out.String()), 1); !(math.Abs(got-want) <= tolerance) {
				t.Fatalf("%s changes the value from %v to %v", format, want, got)
			}
		}
	})
}
