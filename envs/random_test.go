package envs_test

import (
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
)

// The draws are those of default_rng(SeedSequence(seed, spawn_key=key)).random(1000) in NumPy 2.4.6.
func TestRandomEqualsNumPy(t *testing.T) {
	for i, c := range []struct {
		random      envs.Random
		first, last float64
	}{
		{envs.NewRandom(0), 0.6369616873214543, 0.3800078966332565},
		{envs.NewRandom(42), 0.7739560485559633, 0.2808963859641551},
		{envs.NewRandom(1 << 32), 0.8897387912781343, 0.7757357271853084},
		{envs.NewRandom(math.MaxUint64), 0.6800266789616931, 0.9280707770676813},
		{envs.NewRandom(1<<40+1, 4000000000), 0.000745246448317527, 0.5116302238476734},
		{envs.EpisodeRandom(0, 0), 0.9429375528828794, 0.057016785873447384},
		{envs.EpisodeRandom(7, 3), 0.9823227993863488, 0.884146250622364},
		{envs.AgentRandom(7, 3), 0.84588954125817, 0.9399299182554124},
	} {
		first, last := c.random.Float64(), 0.0
		for range 999 {
			last = c.random.Float64()
		}
		if first != c.first || last != c.last {
			t.Errorf("case %d drew %v and %v, want %v and %v", i, first, last, c.first, c.last)
		}
	}
}

func TestNeighbouringExperimentsShareNoStream(t *testing.T) {
	seen := map[envs.Random]bool{}
	for seed := range uint64(10) {
		for k := range 100 {
			seen[envs.EpisodeRandom(seed, k)], seen[envs.AgentRandom(seed, k)] = true, true
		}
	}
	if len(seen) != 2000 {
		t.Errorf("2000 streams were only %d distinct ones", len(seen))
	}
}
