package api_test

import (
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestAnUnboundedPOMDPIsRefusedButStillSteps(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	const tiger = `{"env": "tiger", "discount": 1}`
	for route, body := range map[string]string{
		"solve": tiger, "baseline": tiger, "decide": tiger, "experiments": `{"envs": [` + tiger + `]}`,
		"instances": `{"env": "tiger", "discount": 1, "run": "never"}`,
		"evaluate":  `{"env": "tiger", "discount": 1, "policy": {"observations": {"*": "listen"}}}`,
	} {
		s.Call("POST /v1/"+route, body).Fails(422, "unsolvable", "unbounded", "horizon", "discount")
	}
	instance := s.Create(tiger)
	s.OK("POST "+instance+"/reset", nil)
	wantFields(t, s.OK("POST "+instance+"/step", `{"action": "listen"}`), map[string]string{"reward": "-1"})
}

func TestAnUndiscountedPOMDPHasABaselineAndDecisions(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.OK("PUT /v1/envs/pit", envtest.Pit)
	baseline := s.OK("POST /v1/baseline", `{"env": "pit"}`)
	wantFigures(t, baseline, map[string]float64{"optimal.lower": -2, "optimal_seeing_rewards.upper": -2, "fully_observed": -1})
	wantFields(t, baseline, map[string]string{"random": "null"})
	wantFields(t, s.OK("POST /v1/decide", `{"env": "pit"}`), map[string]string{
		"agents.#.action": `["look","look","go-left"]`, "agents.2.loss": "null", "actions.0.upper": "null", "actions.2.best": "true",
	})
	s.Call("POST /v1/decide", `{"env": "pit", "belief": [0.5, 0, 0.5]}`).Fails(422, "unsolvable", "unbounded below")

	// Waiting first loses nothing, but always waiting would.
	s.OK("PUT /v1/envs/doors", envtest.Doors)
	decision := s.OK("POST /v1/decide", `{"env": "doors", "belief": [0.3, 0.7]}`)
	wantFields(t, decision, map[string]string{"agents.#.action": `["open-right","wait","open-right"]`, "actions.#.best": "[true,false,true]"})
	envtest.Near(t, "the belief's value", decision.Get("value").Num, 0.7, 1e-6)
}

func TestAnActionAfterWhichNothingIsSafeHasNoValue(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.OK("PUT /v1/envs/fog", `{"discount": 1, "states": ["clear", "left", "right", "pit"], "actions": 2, "observations": 1,
		"start": "clear", "rewards": {"*": -1}, "observe": {"*": {"*": 0}},
		"transitions": [[{"next": [0, 0.5, 0.5, 0]}, {"terminated": true, "reward": -4}],
			[{"terminated": true}, "pit"], ["pit", {"terminated": true}], [{}, {}]]}`)
	decision := s.OK("POST /v1/decide", `{"env": "fog"}`)
	wantFields(t, decision, map[string]string{"agents.#.index": "[1,0,0]", "actions.0.upper": "null", "actions.1.best": "true"})
	envtest.Near(t, "the belief's value", decision.Get("upper").Num, -5, 1e-6)
}

func TestAnInfiniteEndSurvivesTheQueueAndARestart(t *testing.T) {
	envtest.Heavy(t)
	t.Parallel()
	s := apitest.Start(t)
	s.OK("PUT /v1/envs/pit", envtest.Pit)
	path, _ := finishExperiment(t, s, `{"envs": ["pit"], "agents": ["belief", "mls"], "episodes": 10}`)
	s = s.Restart()
	wantFields(t, s.OK("GET "+path, nil), map[string]string{"results.0.agents.1.ci95.0": "null", "results.0.pairs.0.ci95.1": "null"})
	for format, want := range map[string]string{"txt": "[-Inf, ", "csv": ",-Inf,", "tex": `\infty`, "svg": "<svg"} {
		if report := string(s.OK("GET "+path+"/report?format="+format, nil).Body); !strings.Contains(report, want) || strings.Contains(report, "NaN") {
			t.Errorf("the %s report lacks %s: %s", format, want, report)
		}
	}
	wantFields(t, s.OK("GET /openapi.json", nil), map[string]string{
		"components.schemas.Bounds.properties.lower.type": `["number","null"]`, "components.schemas.Pair.properties.ci95.items.type": `["number","null"]`,
	})
}
