// Package apitest runs a real server on loopback for a test, and calls it.
package apitest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Server is a listening server, with a client for it.
type Server struct {
	URL    string
	Config api.Config
	Client *http.Client
	// Stop shuts the server down as SIGTERM does. The end of the test also calls it.
	Stop func()

	tb testing.TB
}

// Start serves on a free port. Unless an option sets a store, it is a new SQLite file.
func Start(tb testing.TB, options ...func(*api.Config)) *Server {
	tb.Helper()
	config := api.DefaultConfig()
	config.Logger = zaptest.NewLogger(tb, zaptest.Level(zap.WarnLevel))
	for _, option := range options {
		option(&config)
	}
	if config.Store == nil {
		config.Store = storetest.OpenFile(tb)
	}
	server, err := api.New(config)
	envtest.OK(tb, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	envtest.OK(tb, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener) }()
	s := &Server{URL: "http://" + listener.Addr().String(), Config: config, Client: &http.Client{Transport: &http.Transport{}}, tb: tb}
	s.Stop = sync.OnceFunc(func() {
		s.Client.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			tb.Error(err)
		}
	})
	tb.Cleanup(s.Stop)
	return s
}

// At calls a server that runs in a process of its own.
func At(tb testing.TB, url string) *Server {
	return &Server{URL: url, Client: http.DefaultClient, tb: tb}
}

// Restart stops the server and starts another, on another port, with the same database.
func (s *Server) Restart() *Server {
	s.tb.Helper()
	s.Stop()
	return Start(s.tb, func(config *api.Config) { *config = s.Config })
}

// Reply is what a server answered.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	tb testing.TB
}

// Call sends a request with the server's token. The route is a method and a path, as in
// "GET /healthz". The body is nil, a string, bytes, or a value to send as JSON. Headers
// come as pairs of a name and a value.
func (s *Server) Call(route string, body any, headers ...string) Reply {
	s.tb.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.tb.Context(), method, s.URL+path, bytes.NewReader(s.encode(body)))
	envtest.OK(s.tb, err)
	if s.Config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Config.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client.Do(request)
	envtest.OK(s.tb, err)
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	envtest.OK(s.tb, err)
	return Reply{response.StatusCode, response.Header, received, s.tb}
}

func (s *Server) encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	encoded, err := json.Marshal(body)
	envtest.OK(s.tb, err)
	return encoded
}

// OK is Call for a request that must succeed.
func (s *Server) OK(route string, body any, headers ...string) Reply {
	s.tb.Helper()
	reply := s.Call(route, body, headers...)
	if reply.Status >= http.StatusMultipleChoices {
		s.tb.Fatalf("%s: %d %s", route, reply.Status, reply.Body)
	}
	return reply
}

// Create makes an instance and returns its path.
func (s *Server) Create(request any) string {
	s.tb.Helper()
	return "/v1/instances/" + s.OK("POST /v1/instances", request).Get("id").String()
}

// Get reads a value of the reply's JSON by a path as in [envtest.JSON.Get], and fails the test if it is absent.
func (r Reply) Get(path string) envtest.JSON {
	r.tb.Helper()
	value := envtest.ParseJSON(r.Body).Get(path)
	if !value.Exists() {
		r.tb.Fatalf("no %s in %d %.2000s", path, r.Status, r.Body)
	}
	return value
}

// Decode reads the reply's JSON.
func (r Reply) Decode(into any) {
	r.tb.Helper()
	if err := strictjson.Trusted(r.Body, into); err != nil {
		r.tb.Fatalf("%v in %.2000s", err, r.Body)
	}
}

// Fails checks that the reply is a problem document with a status, a code, and some words in its detail.
func (r Reply) Fails(status int, code string, words ...string) {
	r.tb.Helper()
	matches := r.Status == status && r.Header.Get("Content-Type") == "application/problem+json" &&
		envtest.ParseJSON(r.Body).Get("code").Str == code
	for _, word := range words {
		matches = matches && strings.Contains(envtest.ParseJSON(r.Body).Get("detail").Str, word)
	}
	if !matches {
		r.tb.Errorf("want %d %s with %q, got %d %.2000s", status, code, words, r.Status, r.Body)
	}
}
