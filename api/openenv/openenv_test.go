package openenv_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// The real OpenEnv client plays in api/python/tests. These tests cover what it never sends.

type client struct {
	t      *testing.T
	socket *websocket.Conn
}

func dial(t *testing.T, url string, header http.Header) (*websocket.Conn, int) {
	t.Helper()
	socket, response, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial does
	if response == nil {
		t.Fatal(err)
	}
	if socket != nil {
		t.Cleanup(func() { _ = socket.CloseNow() })
	}
	return socket, response.StatusCode
}

func connect(t *testing.T, server *apitest.Server, path string) client {
	t.Helper()
	socket, status := dial(t, server.URL+"/openenv/"+path, nil)
	if socket == nil {
		t.Fatalf("%s: status %d", path, status)
	}
	return client{t, socket}
}

func (c client) exchange(text string) envtest.JSON {
	c.t.Helper()
	envtest.OK(c.t, c.socket.Write(c.t.Context(), websocket.MessageText, []byte(text)))
	_, reply, err := c.socket.Read(c.t.Context())
	envtest.OK(c.t, err)
	return envtest.ParseJSON(reply)
}

func (c client) call(kind, data string) envtest.JSON {
	c.t.Helper()
	reply := c.exchange(fmt.Sprintf(`{"type": %q, "data": %s}`, kind, data))
	if reply.Get("type").Str == "error" {
		c.t.Fatalf("%s %s: %s", kind, data, reply)
	}
	return reply.Get("data")
}

func (c client) fails(text, code, words string) {
	c.t.Helper()
	if data := c.exchange(text).Get("data"); data.Get("code").Str != code || !strings.Contains(data.Get("message").Str, words) {
		c.t.Errorf("%s: want %s with %q, got %s", text, code, words, data)
	}
}

func (c client) wantClosed() {
	c.t.Helper()
	if _, text, err := c.socket.Read(c.t.Context()); err == nil {
		c.t.Errorf("want a closed socket, got %s", text)
	}
}

func live(server *apitest.Server) int64 {
	return server.OK("GET /v1/instances", nil).Get("total").Int()
}

func TestASeedGivesTheEpisodeOfTheNativeRoutes(t *testing.T) {
	server := apitest.Start(t)
	for path, seed := range map[string]string{"tiger": "0", "tiger/ws": "18446744073709551615"} {
		c, native := connect(t, server, path), server.Create(`{"env": "tiger", "horizon": 30}`)
		c.call("reset", `{"horizon": 30, "seed": `+seed+`}`)
		server.OK("POST "+native+"/reset", `{"seed": `+seed+`}`)
		for step := range 30 {
			action := fmt.Sprintf(`{"action": %d}`, step%3)
			got, want := c.call("step", action), server.OK("POST "+native+"/step", action)
			if got.Get("observation.observation").Raw != want.Get("observation").Raw || got.Get("reward").Num != want.Get("reward").Num ||
				got.Get("done").Bool() != (step == 29) {
				t.Fatalf("step %d: got %s, want %s", step, got, want.Body)
			}
		}
	}
}

func TestNoReplyHoldsAHiddenState(t *testing.T) {
	c := connect(t, apitest.Start(t), "tiger")
	for _, test := range [][3]string{
		{"state", `{}`, `{"episode_id":null,"step_count":0}`},
		{"reset", `{"episode_id": "a", "params": {"accuracy": 1}, "start": [1, 0]}`,
			`{"observation":{"observation":2,"name":"start","terminated":false,"truncated":false,"info":{}},"reward":null,"done":false}`},
		{"step", `{"action": "listen", "metadata": {"by": "a typed client"}}`,
			`{"observation":{"observation":0,"name":"hear-left","terminated":false,"truncated":false,"info":{}},"reward":-1,"done":false}`},
		{"state", `null`, `{"episode_id":"a","step_count":1}`},
	} {
		if got := c.call(test[0], test[1]).Raw; got != test[2] {
			t.Errorf("%s: got %s, want %s", test[0], got, test[2])
		}
	}
}

func TestAMistakeLeavesTheEpisodeAsItWas(t *testing.T) {
	c := connect(t, apitest.Start(t), "tiger")
	c.fails(`{"type": "step", "data": {"action": 0}}`, "EXECUTION_ERROR", "reset it first")
	c.call("reset", `{"horizon": 2}`)
	c.call("step", `{"action": 0}`)
	c.fails(`{"type": `, "INVALID_JSON", "not JSON")
	c.fails(`{"type": "jump"}`, "UNKNOWN_TYPE", "reset, step")
	for text, words := range map[string]string{
		`[]`:                           "an object",
		`{"type": "step", "data": 1}`:  "an object",
		`{"type": "step", "data": {}}`: "action is missing",
		`{"type": "step", "data": {"action": "lisen"}}`:     "listen",
		`{"type": "step", "data": {"action": 0, "seq": 1}}`: "unknown field",
		`{"type": "reset", "data": {"seed": -1}}`:           "a seed",
		`{"type": "reset", "data": {"episode_id": 7}}`:      "episode_id",
		`{"type": "reset", "data": {"horizn": 7}}`:          "horizon",
		`{"type": "reset", "data": {"observe": "beliefs"}}`: "observe",
		`{"type": "reset", "data": {"discount": 1e999}}`:    "1e999",
		`{"type": "reset", "data": {"num_envs": 2}}`:        "num_envs",
	} {
		c.fails(text, "VALIDATION_ERROR", words)
	}
	if last := c.call("step", `{"action": 0}`); !last.Get("observation.truncated").Bool() {
		t.Errorf("want the second and last step, got %s", last)
	}
}

func TestOptionsHoldUntilAResetGivesOthers(t *testing.T) {
	server := apitest.Start(t)
	c := connect(t, server, "tiger")
	for _, test := range [][2]string{{`{"observe": "belief"}`, "[0.5,0.5]"}, {`{"seed": 1}`, "[0.5,0.5]"}, {`{"horizon": 3}`, "2"}} {
		if got := c.call("reset", test[0]).Get("observation.observation").Raw; got != test[1] || live(server) != 1 {
			t.Errorf("%s: got %s with %d instances, want %s with one", test[0], got, live(server), test[1])
		}
	}
}

func TestAnInstanceEndsWithItsSocket(t *testing.T) {
	server := apitest.Start(t)
	closing, dropped, stopped := connect(t, server, "taxi"), connect(t, server, "taxi"), connect(t, server, "taxi")
	for _, c := range []client{closing, dropped, stopped} {
		c.call("reset", `{}`)
	}
	envtest.OK(t, closing.socket.Write(t.Context(), websocket.MessageText, []byte(`{"type": "close"}`)))
	closing.wantClosed()
	_ = dropped.socket.CloseNow()
	envtest.WaitFor(t, "two instances to end", func() bool { return live(server) == 1 })
	if saved := live(server.Restart()); saved != 0 {
		t.Errorf("%d instances were saved that no one can reach", saved)
	}
	stopped.wantClosed()
}

func TestAResetReplacesAnInstanceThatIsGone(t *testing.T) {
	server := apitest.Start(t)
	c := connect(t, server, "tiger")
	c.call("reset", `{"horizon": 1}`)
	server.OK("DELETE /v1/instances/"+server.OK("GET /v1/instances", nil).Get("instances.0.id").Str, nil)
	c.call("reset", `{}`)
	if step := c.call("step", `{"action": 0}`); !step.Get("done").Bool() {
		t.Errorf("the horizon was lost: %s", step)
	}
}

func TestASessionThatCannotStartIsToldWhy(t *testing.T) {
	server := apitest.Start(t, func(config *api.Config) { config.Instances.Count = 1 })
	unknown := connect(t, server, "tigre")
	unknown.fails(`{"type": "reset"}`, "FACTORY_ERROR", "tiger")
	unknown.wantClosed()
	server.Create(`{"env": "tiger"}`)
	crowded := connect(t, server, "tiger")
	crowded.fails(`{"type": "reset"}`, "CAPACITY_REACHED", "--max-instances")
	crowded.wantClosed()
	server.Call("GET /openenv/tigre/health", nil).Fails(http.StatusNotFound, "not_found", "tiger")
	server.Call("GET /openenv/tiger/ws", nil).Fails(http.StatusUnprocessableEntity, "invalid_request", "WebSocket")
}

func TestTheTokenAndOriginRulesApply(t *testing.T) {
	server := apitest.Start(t, func(config *api.Config) { config.Token = "secret" })
	for want, header := range map[int]http.Header{
		http.StatusUnauthorized:       {},
		http.StatusForbidden:          {"Authorization": {"Bearer secret"}, "Origin": {"https://other.example"}},
		http.StatusSwitchingProtocols: {"Authorization": {"Bearer secret"}, "Origin": {server.URL}},
	} {
		if _, got := dial(t, server.URL+"/openenv/tiger/ws", header); got != want {
			t.Errorf("%v: got %d, want %d", header, got, want)
		}
	}
}

func TestToolsReachASessionOnlyWhileItsSocketIsOpen(t *testing.T) {
	server := apitest.Start(t)
	const reset = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "reset", "session_id": "mine"}}`
	c := connect(t, server, "tiger/ws?session_id=mine")
	if _, status := dial(t, server.URL+"/openenv/tiger/ws?session_id=mine", nil); status != http.StatusUnprocessableEntity {
		t.Errorf("a second socket got %d", status)
	}
	server.OK("POST /openenv/tiger/mcp", reset).Get("result.structuredContent.observation")
	c.call("reset", `{"observe": "state"}`)
	server.OK("POST /openenv/tiger/mcp", reset).Get("result.isError")
	_ = c.socket.CloseNow()
	envtest.WaitFor(t, "the instance to end", func() bool { return live(server) == 0 })
	server.OK("POST /openenv/tiger/mcp", reset).Get("error")
}
