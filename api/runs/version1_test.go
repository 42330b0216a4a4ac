package runs_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// Format 1 measured this run from an optimum of 1, although it observed its rewards.
func TestARunOfFormat1IsMeasuredFromTheRightOptimumAndGoesOn(t *testing.T) {
	const header = `{"format": 1, "problem": {"env": "tiger", "observe_reward": true}, "model_hash": %q, "kind": "pomdp",
		"baseline": {"optimal": {"lower": 1, "upper": 1}, "optimal_seeing_rewards": {"lower": 1.5, "upper": 1.5}},
		"totals": {"episodes": 2, "endings": [0, 2, 0], "steps": 4, "total": 3, "discounted": 3, "regret": -1},
		"curve": {"before": 1, "open": {"episodes": 1, "endings": [0, 1, 0], "steps": 2, "total": 2, "discounted": 2, "regret": -1}}}`
	s, source := storetest.OpenFile(t), sourceOf(t, "old", problem.Problem{Env: "tiger", Horizon: 1, ObserveReward: true})
	counts := envtest.Must(binary.Append(nil, binary.LittleEndian, []int64{1, 0, 1, 0, 2}))
	firstBin := envtest.Must(binary.Append(counts, binary.LittleEndian, []float64{1, 1, 0, 0, 0}))
	envtest.OK(t, s.Write(t.Context(), func(tx *store.Tx) error {
		envtest.OK(t, tx.AddRun(store.Run{ID: "id", Name: "old", Header: fmt.Appendf(nil, header, source.Model.Hash())}))
		return tx.PutBlock("id", "curve", store.Block{Stop: 1, Data: firstBin})
	}))
	service := start(t, s)
	for _, want := range []string{"1.5 0 [0.5 -0.5]", "1.5 0.8333 [0.5 -0.5 2.5]"} {
		run, regrets := envtest.Must(service.Get(t.Context(), "old", runs.Query{})), []float64{}
		for _, point := range run.Curve {
			regrets = append(regrets, *point.Regret)
		}
		if got := fmt.Sprintf("%v %.4g %v", run.Baseline.Optimal.Lower, *run.Totals.Regret, regrets); got != want {
			t.Errorf("the optimum, the mean regret and the curve are %s, want %s", got, want)
		}
		newPlayer(t, service, source, 1).play(1, always(0))
	}
}
