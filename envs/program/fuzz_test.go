package program_test

import (
	"testing"
	"time"

	"go.starlark.net/syntax"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/program"
)

// FuzzProgram wants a named error or a model, and from the child process the same as from this one.
func FuzzProgram(f *testing.F) {
	f.Add(tiger)
	f.Add(oneStep(`return [outcome((1, None), 2, True, 0.5, "é"), outcome(s, prob = 0.5, observation = {"y": uniform([0, 1.5])})]`) +
		"params = {'a': param(1, 'b', 0, 2), 'c': [{}]}\ndef first_observation(p, s): return p.a\ndef render(p, s): return str(s)\n")
	f.Add(oneStep(`return outcome(dict(s, x = sum([True, 1])))`) + "horizon = 3\ndef offered(p, s): return actions\n")
	limits := envs.Limits{States: 50, ProgramTime: 400 * time.Millisecond, ProgramMemory: 128 << 20}
	f.Fuzz(func(t *testing.T, source string) {
		_, malformed := new(syntax.FileOptions).Parse("", source, 0) // then nothing runs, and a process is spared
		m, err := program.Program{Source: []byte(source), Trusted: malformed != nil}.Build(t.Context(), nil, limits)
		if code := envs.CodeOf(err); code == envs.LimitExceeded {
			return
		} else if err != nil && code != envs.InvalidModel {
			t.Fatalf("got the code %q: %v", code, err)
		}
		own, ownErr := program.Program{Source: []byte(source), Trusted: true}.Build(t.Context(), nil, limits)
		if err == nil && ownErr == nil && m.Hash() == own.Hash() || err != nil && ownErr != nil && err.Error() == ownErr.Error() {
			return
		}
		t.Errorf("the two processes differ, with the errors %v and %v", err, ownErr)
	})
}
