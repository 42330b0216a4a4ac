package runs_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

func TestARunKeepsTheActionsOfAllItsEpisodesOrOfNone(t *testing.T) {
	s := storetest.OpenFile(t)
	service, source := start(t, s), sourceOf(t, "mine", problem.Problem{Env: "tiger", Horizon: 2})
	source.ExperimentSeed, source.ShowsState = new(uint64(3)), true
	p := newPlayer(t, service, source, 600)
	for action := range 2 { // the second write adds to the first's page
		p.play(2, func(s *envs.Slot) int { return action + s.Steps() })
		envtest.OK(t, service.Flush(t.Context()))
	}
	read := func() experiment.Recording {
		return envtest.Must(runs.Recordings(s)(t.Context(), "mine", source.Model, 3, 5000))
	}
	r := read()
	if len(r.Actions) != 1200 || string(r.Actions[599]) != "\x00\x01" || string(r.Actions[600]) != "\x01\x02" || r.Saw != experiment.SawState {
		t.Fatalf("%d episodes have actions, and the agent saw %q", len(r.Actions), r.Saw)
	}
	envtest.OK(t, s.Write(t.Context(), func(tx *store.Tx) error { return tx.DropBlocks(envtest.Must(tx.Run("mine")).ID, "actions", 1000) }))
	if r = read(); len(r.Outcomes) != 1200 || r.Actions != nil {
		t.Errorf("a run that began without actions has %d episodes, and %d with actions", len(r.Outcomes), len(r.Actions))
	}
}
