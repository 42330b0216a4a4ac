package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// The official Python client and OpenEnv's play in api/python/tests.

type agent struct {
	*apitest.Server
	t     *testing.T
	query string
}

func (a agent) try(tool, arguments string) envtest.JSON {
	a.t.Helper()
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`
	return a.OK("POST /mcp?"+a.query, fmt.Sprintf(call, tool, arguments)).Get("result")
}

func (a agent) call(tool, arguments string) envtest.JSON {
	a.t.Helper()
	result := a.try(tool, arguments)
	if result.Get("isError").Bool() {
		a.t.Fatalf("%s %s: %s", tool, arguments, result)
	}
	return result.Get("structuredContent")
}

func (a agent) fails(tool, arguments, words string) {
	a.t.Helper()
	if result := a.try(tool, arguments); !result.Get("isError").Bool() || !strings.Contains(result.Get("content.0.text").Str, words) {
		a.t.Errorf("%s %s: want an error with %q, got %s", tool, arguments, words, result)
	}
}

func (a agent) reset() string { return a.call("reset", `{}`).Get("episode").Str }

func (a agent) live() int64 { return a.OK("GET /v1/instances", nil).Get("total").Int() }

func move(episode, action string) string {
	return fmt.Sprintf(`{"episode": %q, "action": %s}`, episode, action)
}

func TestTheSDKsClientPlays(t *testing.T) {
	transport := &sdk.StreamableClientTransport{Endpoint: apitest.Start(t).URL + "/mcp"}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	envtest.OK(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "reset", Arguments: map[string]string{"env": "taxi"}})
	if err != nil || !strings.Contains(result.Content[0].(*sdk.TextContent).Text, "You drive a taxi") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAnAgentCannotChangeWhatTheURLFixes(t *testing.T) {
	a := agent{apitest.Start(t), t, "env=tiger&horizon=1"}
	for _, option := range []string{"seed", "start", "params", "reveal_state", "reveal_regret", "observe", "run", "horizon"} {
		a.fails("reset", `{"`+option+`": 1}`, option)
	}
	a.fails("reset", `{"env": "taxi"}`, `the only environment here is "tiger"`)
	if got := a.call("list_environments", `null`).Raw; got != `{"environments":["tiger"]}` {
		t.Errorf("got %s", got)
	}
	revealing := a.Create(`{"env": "tiger", "observe": "state"}`)
	a.OK("POST "+revealing+"/reset", nil)
	a.fails("step", move(strings.TrimPrefix(revealing, "/v1/instances/"), "0"), "no episode")
}

func TestARefusalQuotesNothingOfTheSetting(t *testing.T) {
	core, log := observer.New(zap.WarnLevel)
	server := apitest.Start(t, func(config *api.Config) { config.Logger = zap.New(core) })
	server.Create(`{"env": "four-state", "start_at": ["s2"], "run": "taken.four-state"}`)
	for query, secret := range map[string]string{"run=taken": "s2", "start_at=tiger-left": "tiger-left", "param=accuracy=1": "accuracy"} {
		result := agent{server, t, query}.try("reset", `{"env": "four-state"}`)
		if logged := fmt.Sprint(log.TakeAll()[0].ContextMap()); !result.Get("isError").Bool() || strings.Contains(result.Raw, secret) || !strings.Contains(logged, secret) {
			t.Errorf("%s: the agent got %s, and the log %s", query, result, logged)
		}
	}
}

func TestAMistakeSaysWhatToDoAndCostsNoStep(t *testing.T) {
	a := agent{apitest.Start(t), t, "horizon=1"}
	a.fails("reset", `{}`, "list_environments")
	a.fails("reset", `{"env": "tigre"}`, "list_environments")
	agent{a.Server, t, "env=tigre"}.fails("reset", `{}`, `the URL names "tigre"`)
	episode := a.call("reset", `{"env": "four-state"}`).Get("episode").Str
	a.fails("step", move(episode, `"rihgt"`), `"right" "stay" "left"`)
	a.fails("step", move(episode, `"left"`), "not offered")
	a.fails("step", move(episode, `null`), "action is missing")
	a.fails("step", move(episode[1:], `"stay"`), "exactly as reset returned it")
	want := `{"episode":"` + episode + `","observation":"State: s1\nThe episode has ended.","reward":-0.04,"terminated":false,"truncated":true}`
	if got := a.call("step", move(episode, `"stay"`)).Raw; got != want || a.live() != 0 {
		t.Errorf("got %s with %d instances, want %s with none", got, a.live(), want)
	}
	a.fails("step", move(episode, `"stay"`), "call reset")
}

func TestANumberNamesAnAction(t *testing.T) {
	a := agent{apitest.Start(t), t, "env=bets"}
	a.OK("PUT /v1/envs/bets", "actions = [1, 2]\ndiscount = 0.5\ndef start(p): return 0\ndef step(p, s, a): return outcome(s, reward = a)")
	if got := a.call("step", move(a.reset(), "1")).Get("reward").Num; got != 1 {
		t.Errorf("the action 1 paid %v", got)
	}
}

func TestAnEpisodeThatIsLeftExpiresAsAbandoned(t *testing.T) {
	a := agent{apitest.Start(t, func(config *api.Config) { config.Instances.IdleTimeout = time.Second }), t, "env=four-state&run=left"}
	episode := a.reset()
	a.call("step", move(episode, `"stay"`))
	envtest.WaitFor(t, "the instance to expire", func() bool { return a.live() == 0 })
	a.fails("step", move(episode, `"stay"`), "call reset")
	if run := a.OK("GET /v1/runs/left", nil); run.Get("totals.abandoned").Int() != 1 {
		t.Errorf("got %s", run.Body)
	}
}

func TestAnExperimentsEpisodesComeInOrderAcrossARestart(t *testing.T) {
	a := agent{apitest.Start(t), t, "env=taxi&horizon=2&run=paired&experiment_seed=7"}
	const native = `{"env": "taxi", "horizon": 2, "experiment_seed": 7, "observe": "text"}`
	twin := a.Create(native)
	for range 3 {
		a.reset() // a second try gets the same start
		first := a.call("reset", `{}`)
		if want := a.OK("POST "+twin+"/reset", nil).Get("observation").Str; first.Get("observation").Str != want {
			t.Fatalf("got %s, want %q", first, want)
		}
		for range 2 {
			a.call("step", move(first.Get("episode").Str, `"north"`))
			a.OK("POST "+twin+"/step", `{"action": "north"}`)
		}
		a.Server = a.Restart()
	}
	if got := a.OK("GET /v1/runs/paired", nil).Get("episodes.2.experiment_episode").Int(); got != 2 {
		t.Errorf("the third episode is number %d", got)
	}
	a.OK("DELETE /v1/runs/paired", nil)
	a.reset()
	a.OK("GET /v1/runs/paired", nil)
}

func TestTheGuardsAndLimitsApply(t *testing.T) {
	server := apitest.Start(t, func(config *api.Config) { config.Token, config.Instances.Count = "secret", 1 })
	const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`
	for _, route := range []string{"POST /mcp", "POST /openenv/tiger/mcp"} {
		server.OK(route, ping).Get("result")
		server.Call(route, ping, "Authorization", "").Fails(http.StatusUnauthorized, "unauthorized")
		server.Call(route, ping, "Origin", "https://other.example").Fails(http.StatusForbidden, "forbidden")
		server.Call(route, ping, "Host", "other.example").Fails(http.StatusForbidden, "forbidden")
		server.Call(route, "["+ping+"]").Fails(http.StatusBadRequest, "malformed_request")
		server.Call(route, "{"+strings.Repeat(" ", 1<<18)+"}").Fails(http.StatusRequestEntityTooLarge, "body_too_large")
	}
	for query, words := range map[string]string{
		"seed=1": "experiment_seed", "experiment_seed=1": "needs a run", "group=g": "needs a run", "reveal_state=true": "unknown", "horizon=soon": "horizon",
	} {
		server.Call("POST /mcp?"+query, ping).Fails(http.StatusUnprocessableEntity, "invalid_request", words)
	}
	server.Call("GET /mcp", nil).Fails(http.StatusMethodNotAllowed, "method_not_allowed")
	a := agent{server, t, "env=tiger"}
	a.reset()
	a.fails("reset", `{}`, "--max-instances")
}
