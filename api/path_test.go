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

func TestARepeatedOrEmptyQueryParameterIsRefused(t *testing.T) {
	server := apitest.Start(t)
	server.Call("GET /v1/envs/tiger?horizon=3&horizon=5", nil).Fails(422, "invalid_request", "horizon", "2 times")
	server.Call("GET /v1/instances?limit=", nil).Fails(422, "invalid_request", "limit", "no value")
	server.OK("GET /v1/envs/tiger?param=accuracy=0.7&param=listen_reward=-2", nil)
}
