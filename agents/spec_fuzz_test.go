package agents_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// FuzzSpec reads a text in both forms. It wants a named error, or a spec that a stored request keeps.
func FuzzSpec(f *testing.F) {
	for _, seed := range []string{
		"pomcp:depth=5:exploration=0.5:rollout=qmdp", "best:nodes=2:deterministic:timeout=1s", "belief:assume.accuracy=0.9:assume.horizon=3", "run:mine",
		`{"name": "dual-mode", "label": "a", "threshold": 0, "assume": {"params": {"accuracy": "3/4"}}}`, `{"name": "policy:p", "policy": [0, 1]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(spec agents.Spec, err error) {
			if err != nil {
				if envs.CodeOf(err) == "" {
					t.Fatalf("the error has no code: %v", err)
				}
				return
			}
			var again agents.Spec
			stored := envtest.Must(strictjson.Marshal(spec))
			if err := strictjson.Decode(stored, &again); err != nil || string([]rune(again.String())) != string([]rune(spec.String())) {
				t.Fatalf("%q was stored as %s, and became %q: %v", spec, stored, again, err)
			}
		}
		check(agents.ParseSpec(text))
		var spec agents.Spec
		err := strictjson.Decode([]byte(text), &spec)
		check(spec, err)
	})
}
