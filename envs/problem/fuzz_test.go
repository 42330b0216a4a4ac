package problem_test

import (
	"encoding/json"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// FuzzOptions gives a text to each option and parameter. It wants a named error, or a
// problem whose JSON gives the same model.
func FuzzOptions(f *testing.F) {
	for _, seed := range []string{"1/3", "3", "none", "true", "0.25, 0.75", "r0c0,1", "S.#/.-+", `["SF", "HG"]`} {
		f.Add(seed)
	}
	load := problem.NewLoader(envs.Limits{States: 100}, nil)
	f.Fuzz(func(t *testing.T, text string) {
		check := func(p problem.Problem, err error) {
			var m *envs.Model
			if err == nil {
				m, err = load(t.Context(), p)
			}
			if err != nil {
				if envs.CodeOf(err) == "" {
					t.Fatalf("an error has no code: %v", err)
				}
				return
			}
			stored := string(envtest.Must(json.Marshal(p)))
			if again, err := load(t.Context(), decode[problem.Problem](t, stored)); err != nil || again.Hash() != m.Hash() {
				t.Fatalf("%s gives another model: %v", stored, err)
			}
		}
		for _, name := range []string{"tiger", "grid", "frozen-lake"} {
			for _, option := range problem.Options() {
				p := problem.Problem{Env: name}
				err := option.Parse(&p, text)
				check(p, err)
			}
			env, _ := catalog.Lookup(name)
			for _, param := range env.Params {
				check(problem.Problem{Env: name, Params: map[string]any{param.Name: text}}, nil)
			}
		}
	})
}
