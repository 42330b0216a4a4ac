package api_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestANameInAPathIsUnescapedOnce(t *testing.T) {
	server := apitest.Start(t)
	for escaped, name := range map[string]string{"a%20b": "a b", "a%3Ab%20c": "a:b c", "%2520": "%20", "%2520%3A": "%20:", "%c3%a9": "é"} {
		server.Create(map[string]any{"env": "four-state", "run": name})
		if got := server.OK("GET /v1/runs/"+escaped, nil).Get("name").Str; got != name {
			t.Errorf("%s: got %q, want %q", escaped, got, name)
		}
	}
}
