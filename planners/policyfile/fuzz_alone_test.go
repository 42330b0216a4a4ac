package policyfile_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// FuzzReadAlone wants a named error, or a policy that survives being saved and can be played.
func FuzzReadAlone(f *testing.F) {
	tiger, mdp := envtest.BuiltIn(f, "tiger", nil), envtest.BuiltIn(f, "four-state", nil)
	for text, m := range map[string]*envs.Model{
		`{"stages": [[0, 0, 0, 0], {"*": 0}]}`:                                envtest.With(f, mdp, envs.Changes{Horizon: new(2)}),
		`{"nodes": [{"on": {"*": [{"action": 0, "next": 0, "prob": 1}]}}]}`:   tiger,
		`{"start": {"*": "a"}, "nodes": {"a": {"action": 0, "next": "a"}}}`:   tiger,
		`{"windows": [{"observations": ["start"], "action": [0.5, 0.5, 0]}]}`: tiger,
		`{"vectors": [[{"actions": [0, 1], "values": [[1, 2], [3, 0]]}]]}`:    tiger,
	} {
		f.Add(envtest.Must(policyfile.Marshal(envtest.Must(policyfile.Read([]byte(text), m)), m)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		limits := envs.Limits{States: 1000, Entries: 100_000}
		p, m, err := policyfile.ReadAlone(data, limits)
		if err == nil {
			saved := envtest.Must(policyfile.Marshal(p, m))
			again, itsModel, err := policyfile.ReadAlone(saved, limits)
			if err != nil || string(envtest.Must(policyfile.Marshal(again, itsModel))) != string(saved) {
				t.Fatalf("the policy changed when it was saved as %s: %v", saved, err)
			}
		}
		var player *policy.Player
		if err == nil {
			player, err = policy.NewPlayer(m, p.In(m), 0)
		}
		if err == nil {
			_, err = player.Begin(t.Context(), m.Starts()[0].Observation)
		}
		if err == nil {
			_, err = player.Step(t.Context(), 0)
		}
		if err != nil && envs.CodeOf(err) == "" {
			t.Fatalf("the error has no code: %v", err)
		}
	})
}
