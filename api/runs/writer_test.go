package runs_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

func TestARunThatCannotBeWrittenHoldsUpNoOther(t *testing.T) {
	db := storetest.OpenFile(t)
	service, names := start(t, db), []string{"broken", "a", "b", "c", "d"}
	var players []*player
	for _, name := range names {
		players = append(players, newPlayer(t, service, sourceOf(t, name, problem.Problem{Env: "cliff-walking", Horizon: 1}), 10))
	}
	envtest.OK(t, db.Write(t.Context(), func(tx *store.Tx) error {
		ctx, raw := tx.SQL()
		_, err := raw.ExecContext(ctx, `CREATE TRIGGER refuse BEFORE UPDATE ON runs WHEN old.name = 'broken' BEGIN SELECT RAISE(ABORT, 'refused'); END`)
		return err
	}))
	for _, p := range players {
		p.play(3, always(0))
	}
	for _, err := range []error{service.Flush(t.Context()), service.FlushAgents(t.Context(), []agents.Spec{{Name: "run:broken"}})} {
		if envs.CodeOf(err) != store.Fault {
			t.Errorf("writing the broken run gave %v", err)
		}
	}
	colleague := start(t, db)
	for _, name := range names[1:] {
		if got := get(t, colleague, name).Totals.Episodes; got != 30 {
			t.Errorf("%d episodes of %s were stored, want 30", got, name)
		}
	}
	envtest.OK(t, service.FlushAgents(t.Context(), []agents.Spec{{Name: "qmdp"}, {Name: "run:a"}}))
	if run := get(t, service, "broken"); run.Totals.Episodes != 30 || len(run.Episodes) != 30 {
		t.Errorf("the broken run shows %d episodes, want 30", run.Totals.Episodes)
	}
}
