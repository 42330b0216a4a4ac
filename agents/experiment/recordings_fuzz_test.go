package experiment

import (
	"encoding/binary"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// FuzzPackedRecording wants a named error, or a result whose interval holds its mean.
func FuzzPackedRecording(f *testing.F) {
	listening := packedOutcome{Return: -2, Discounted: -1.95, Steps: 2}
	outcomes := envtest.Must(binary.Append(nil, binary.LittleEndian, []packedOutcome{listening, listening}))
	f.Add(outcomes, []byte{0, 0, 0, 0}, 2)
	f.Add(outcomes, []byte{0, 0}, 1)
	engine := engineOf(envtest.With(f, envtest.BuiltIn(f, "tiger", nil), envs.Changes{Horizon: new(2)}))
	f.Fuzz(func(t *testing.T, outcomes, actions []byte, kept int) {
		c := caseOn("tiger", "run:mine", 0)
		c.Recordings = map[string]PackedRecording{"mine": {Saw: SawRewards, Outcomes: outcomes, KeptSteps: kept, Actions: actions}}
		result, err := engine.Run(t.Context(), c, Watch{})
		if err != nil {
			if envs.CodeOf(err) == "" {
				t.Fatalf("the error has no code: %v", err)
			}
			return
		}
		if mine := result.Agents[0]; !(mine.CI95[0] <= mine.Mean && mine.Mean <= mine.CI95[1]) {
			t.Fatalf("got %v in %v", mine.Mean, mine.CI95)
		}
	})
}
