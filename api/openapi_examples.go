package api

import "encoding/json"

// exampleBodies are requests for the OpenAPI document, by operation. A test sends each.
var exampleBodies = map[string]json.RawMessage{
	"preview-env":           []byte(`{"source": "actions, discount = ['work'], 0.5\ndef start(p): return 0\ndef step(p, s, a): return outcome(s, 1)", "baseline": true}`),
	"create-instance":       []byte(`{"env": "tiger", "horizon": 20}`),
	"reset":                 []byte(`{"seed": 1}`),
	"step":                  []byte(`{"action": "listen"}`),
	"solve":                 []byte(`{"env": "tiger", "params": {"accuracy": 0.9}, "horizon": 20}`),
	"baseline":              []byte(`{"env": "frozen-lake"}`),
	"belief":                []byte(`{"env": "tiger", "steps": [{"action": "listen", "observation": 0}]}`),
	"likeliest":             []byte(`{"env": "tiger", "history": {"steps": [{"action": "listen", "observation": 0}]}}`),
	"trace":                 []byte(`{"env": "four-state"}`),
	"decide":                []byte(`{"env": "tiger", "horizon": 5, "belief": [0.85, 0.15]}`),
	"evaluate":              []byte(`{"env": "four-state", "policy": {"states": {"*": "right"}}}`),
	"explain":               []byte(`{"env": "tiger", "horizon": 5}`),
	"submit-experiment":     []byte(`{"envs": ["look-before-you-leap"], "agents": ["belief", "mls"], "episodes": 100}`),
	"list-experiment-cases": []byte(`{"envs": [{"env": "tiger", "sweep": {"accuracy": [0.6, 0.95]}}]}`),
	"compare-runs":          []byte(`{"groups": ["first-try"]}`),
	"tighten-run":           []byte(`{"timeout": "1s"}`),
}
