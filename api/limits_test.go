package api_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

func TestEachRefusalNamesItsLimitAndFlag(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) {
		c.MaxUpload, c.MaxBody = 2<<20, 1<<10
		c.Instances.Count, c.Instances.Width, c.Instances.Reply, c.Instances.Memory = 3, 100_000, 2<<20, 2<<20
		c.Solves.MaxTimeout = planners.Duration(time.Second)
	})
	s.Call("PUT /v1/envs/big", make([]byte, 2<<20+1), "Expect", "100-continue").Fails(413, "body_too_large", "2.0 MiB", "--max-upload")
	s.Call("POST /v1/solve", strings.Repeat(" ", 2000)).Fails(413, "body_too_large", "--max-body")
	s.Call("PUT /v1/envs/big", strings.Replace(coinFile(1), "heads tails", "2000000000", 1)).Fails(422, "limit_exceeded", "--max-states")
	s.Call("PUT /v1/envs/big", strings.Replace(coinFile(1), "heads tails", "400000", 1)).Fails(422, "limit_exceeded", "--max-entries")
	for request, flag := range map[string]string{
		`{"env": "garnet", "params": {"states": 1000000000}}`:    "--max-states",
		`{"env": "tiger", "num_envs": 100001}`:                   "--max-batch",
		`{"env": "tiger", "num_envs": 9223372036854775807}`:      "--max-batch",
		`{"env": "taxi", "num_envs": 1000, "observe": "belief"}`: "--max-reply",
		`{"env": "taxi", "num_envs": 50000}`:                     "--max-instance-memory",
	} {
		s.Call("POST /v1/instances", request).Fails(422, "limit_exceeded", flag)
	}
	wide := s.Create(`{"env": "taxi", "num_envs": 10000}`)
	s.Call("POST "+wide+"/clone", nil).Fails(429, "at_capacity", "--max-instance-memory")
	s.Create(`{"env": "tiger"}`)
	s.Create(`{"env": "tiger"}`)
	s.Call("POST /v1/instances", `{"env": "tiger"}`).Fails(429, "at_capacity", "3 instances", "--max-instances")

	s.OK("DELETE "+wide, nil)
	wide = s.Create(`{"env": "four-state", "run": "its solves shrink to the limit"}`)
	s.Call("POST /v1/solve", `{"env": "tiger", "timeout": 2}`).Fails(422, "limit_exceeded", "--max-timeout")
	s.Call("GET "+wide+"/baseline?timeout=2s", nil).Fails(422, "limit_exceeded", "--max-timeout")
	s.Call("POST /v1/evaluate", `{`+alwaysListen+`, "episodes": 100000000}`).
		Fails(422, "limit_exceeded", "--max-timeout")
}

// send makes a request whose body is a stream, and so has no declared length.
func send(ctx context.Context, s *apitest.Server, route string, body io.Reader) (status int, reply []byte, err error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, io.NopCloser(body))
	if err != nil {
		return 0, nil, err
	}
	response, err := s.Client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

func TestLargeUploadsOfUnknownLengthTakeTurnsWithinTheLimit(t *testing.T) {
	const limit = 3 << 20
	s := apitest.Start(t, func(c *api.Config) { c.MaxUpload, c.ClientTimeout = limit, time.Minute })
	var uploads sync.WaitGroup
	for size, want := range map[int]int{200: 201, 1<<20 + 1: 201, 2 << 20: 201, limit: 201, limit + 1: 413} {
		uploads.Go(func() {
			file := strings.Repeat(" ", size-len(coinFile(1))) + coinFile(1)
			if status, reply, err := send(t.Context(), s, fmt.Sprint("PUT /v1/envs/coin", size), strings.NewReader(file)); status != want {
				t.Errorf("%d bytes got %d %s %v, want %d", size, status, reply, err, want)
			}
		})
	}
	uploads.Wait()
}

func TestHangingUpCancelsASolve(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Cores, c.Solves.Solves, c.Solves.Queue = 1, 1, 1 })
	ctx, hangUp := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for _, request := range []string{slowSolve, strings.Replace(slowSolve, "0.999", "0.998", 1)} {
		clients.Go(func() { _, _, _ = send(ctx, s, "POST /v1/solve", strings.NewReader(request)) })
	}
	envtest.WaitFor(t, "a full queue", func() bool { return metric(t, s, "solves_running") == 1 && metric(t, s, "solves_queued") == 1 })
	s.Call("POST /v1/solve", strings.Replace(slowSolve, "0.999", "0.997", 1)).Fails(429, "at_capacity", "--max-queued-solves")
	hangUp()
	clients.Wait()
	envtest.WaitFor(t, "the solves to stop", func() bool {
		return metric(t, s, `solves_total{stop_reason="cancelled"}`) > 0 && metric(t, s, "solves_running") == 0
	})
}

func TestASolveAtItsMemoryLimitReturnsItsBounds(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Solves.Memory = 1 << 20 })
	reply := s.OK("POST /v1/solve", slowSolve)
	if wantJSON(t, reply, "stop_reason", `"memory_limit"`); reply.Get("lower").Num > reply.Get("upper").Num {
		t.Errorf("got %s", reply.Body)
	}
}

func TestStoppingLetsASolveInFlightReply(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Cores, c.ShutdownTimeout = 1, 50*time.Millisecond })
	replies := make(chan apitest.Reply)
	go func() { replies <- s.Call("POST /v1/solve", slowSolve) }()
	envtest.WaitFor(t, "the solve", func() bool { return metric(t, s, "solves_running") == 1 })
	s.Stop()
	wantJSON(t, <-replies, "[converged,stop_reason]", `[false,"cancelled"]`)
}

func dial(t *testing.T, s *apitest.Server, text string) net.Conn {
	t.Helper()
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	envtest.OK(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	_ = connection.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(connection, text); err != nil {
		t.Fatal(err)
	}
	return connection
}

func TestSlowClientsTimeOutButSlowSolvesDoNot(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Cores, c.ClientTimeout = 1, 500*time.Millisecond })
	silent, halfHeaders := dial(t, s, ""), dial(t, s, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n")
	halfBody := dial(t, s, "POST /v1/solve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{")
	unreadBody := dial(t, s, "GET /healthz HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{")
	dial(t, s, "GET /v1/envs/garnet/model?param=states=20000 HTTP/1.1\r\nHost: localhost\r\n\r\n") // and never reads

	wantJSON(t, s.OK("POST /v1/solve", strings.Replace(slowSolve, "5m", "1s", 1)), "stop_reason", `"timeout"`)
	for _, connection := range []net.Conn{silent, halfHeaders} {
		if _, err := io.ReadAll(connection); err != nil {
			t.Errorf("a stalled connection stayed open: %v", err)
		}
	}
	if reply, _ := io.ReadAll(halfBody); !strings.Contains(string(reply), `"code":"request_timeout"`) {
		t.Errorf("a stalled body got %s", reply)
	}
	if reply, _ := io.ReadAll(unreadBody); !strings.HasPrefix(string(reply), "HTTP/1.1 200") {
		t.Errorf("a stalled body that nothing reads got %q", reply)
	}
	envtest.WaitFor(t, "the export to give up", func() bool {
		return metric(t, s, `requests_total{route="/v1/envs/:name/model",status="200"}`) == 1
	})
}

// A client that has asked for 100 Continue need not wait for it.
func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.MaxUpload = 1 << 20 })
	file := make([]byte, 16<<20)
	for range 50 {
		s.Call("PUT /v1/envs/big", file, "Expect", "100-continue").Fails(413, "body_too_large")
		s.Call("PUT /v1/envs/tiger", file, "Expect", "100-continue").Fails(409, "built_in")
	}
}

func TestStreamsOutliveTheClientTimeout(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Jobs.Cores, c.ClientTimeout = 0, 500*time.Millisecond })
	path := submitExperiment(s, longExperiment) // nothing runs it, so its stream stays silent
	events := dial(t, s, "GET "+path+"/events HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
	socket, _, err := websocket.Dial(t.Context(), s.URL+"/openenv/tiger", nil) //nolint:bodyclose // Dial does
	envtest.OK(t, err)
	defer socket.CloseNow() //nolint:errcheck // the test is over

	for range 2 {
		envtest.Must(io.ReadAll(dial(t, s, ""))) // returns once a time-out has passed
	}
	envtest.Must(0, socket.Write(t.Context(), websocket.MessageText, []byte(`{"type": "state"}`)))
	if _, reply, err := socket.Read(t.Context()); envtest.ParseJSON(reply).Get("type").Str != "state" {
		t.Errorf("the WebSocket gave %s, %v", reply, err)
	}
	s.OK("POST "+path+"/cancel", nil)
	if stream, err := io.ReadAll(events); !strings.Contains(string(stream), "event: end") || !strings.HasSuffix(string(stream), "0\r\n\r\n") {
		t.Errorf("the event stream gave %s, %v", stream, err)
	}
}
