package api_test

import (
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestTheDocumentsExamplesWork(t *testing.T) {
	s := apitest.Start(t)
	instance := s.Create(`{"env": "tiger", "horizon": 2, "run": "first-try"}`)
	s.OK("POST "+instance+"/reset", nil)
	s.OK("POST "+instance+"/step", `{"action": "listen"}`)
	s.OK("POST "+instance+"/step", `{"action": "listen"}`)
	s.OK("POST "+instance+"/reset", nil)
	fill := strings.NewReplacer("/v1/instances/{id}", instance, "{name}", "first-try", "{env}", "tiger")
	sent := 0
	for path, methods := range s.OK("GET /openapi.json", nil).Get("paths").Map() {
		if example := methods.Get("post.requestBody.content.application/json.example"); example.Exists() {
			s.OK("POST "+fill.Replace(path), example.Raw)
			sent++
		}
		if strings.HasPrefix(path, "/openenv/") && methods.Get("get.responses.200").Exists() {
			s.OK("GET "+fill.Replace(path), nil)
		}
	}
	program := s.OK("GET /openapi.json", nil).Get("paths./v1/envs/{name}/source.get.parameters.0.schema.examples.0").Str
	s.OK("GET /v1/envs/"+program+"/source", nil)
	if sent != 16 {
		t.Errorf("%d examples were found", sent)
	}
}
