package experiment

import (
	"os"
	"reflect"
	"testing"

	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// The file has a prepared case in format 1, the tally of its first 25 episodes, and the figures of all 40.
func TestAStoredCaseIsFinished(t *testing.T) {
	var stored struct {
		Prepared []byte
		Tally    Tally
		Agents   []AgentResult
	}
	envtest.OK(t, strictjson.Trusted(envtest.Must(os.ReadFile("testdata/stored-1.json")), &stored))
	engine := localEngine()
	p := envtest.Must(engine.Restore(t.Context(), stored.Prepared))
	envtest.OK(t, stored.Tally.Merge(envtest.Must(engine.Simulate(t.Context(), p, 25, 40, Watch{}))))
	for i, got := range envtest.Must(engine.Summarise(t.Context(), p, &stored.Tally)).Agents {
		want := stored.Agents[i]
		if got.Method != want.Method || got.Terminated != want.Terminated || !reflect.DeepEqual(got.CostlyDecisions, want.CostlyDecisions) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		envtest.Near(t, got.Agent, got.Mean, want.Mean, 1e-9)
		envtest.Near(t, "the plain mean of "+got.Agent, got.PlainMean, want.PlainMean, 1e-9)
	}
}
