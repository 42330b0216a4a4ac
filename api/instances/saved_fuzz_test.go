package instances_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// FuzzSavedRow starts a registry on a damaged row, which must be restored or else stay saved.
func FuzzSavedRow(f *testing.F) {
	r := newRegistry()
	step(r, started(f, r, `{"env": "tiger", "num_envs": 2, "seed": 1, "observe": "belief"}`), `{"action": [0, 1], "seq": 1}`)
	f.Add(envtest.Must(r.Save())[0].State)
	db := storetest.Open(f, storetest.NewFile(f))
	f.Fuzz(func(t *testing.T, state []byte) {
		row := store.Instance{ID: "row", State: append([]byte{}, state...)}
		envtest.OK(t, db.SaveInstances(t.Context(), "", []store.Instance{row}))
		restored := registryOn(db).List(uuid.Nil, 10).Total > 0
		if stayed := db.TakeInstance(t.Context(), store.InstanceKey{ID: row.ID}) == nil; stayed == restored {
			t.Errorf("restored: %v, stayed saved: %v", restored, stayed)
		}
	})
}
