package envs_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs"
)

func TestSuggestFindsTyposAndParts(t *testing.T) {
	known := []string{"horizon", "include_policy", "frozen-lake"}
	for word, want := range map[string]string{
		"Horizn": ` (did you mean "horizon"?)`,
		"policy": ` (did you mean "include_policy"?)`,
		"lake":   ` (did you mean "frozen-lake"?)`,
		"zon":    "",
		"":       "",
	} {
		if got := envs.Suggest(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
