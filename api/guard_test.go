package api_test

import (
	"encoding/base64"
	"fmt"
	"net"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestOtherSitesAreForbidden(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.AllowedHosts = []string{"gym.test"} })
	for _, route := range []string{"GET /v1/envs/tiger", "POST " + s.Create(`{"env": "tiger"}`) + "/reset"} {
		for _, headers := range [][]string{
			{"Host", "other.test"}, {"Host", "localhost.other.test:8080"}, {"Host", "127.0.0.1.other.test"},
			{"Host", "other.test", "Origin", "http://other.test"},
			{"Origin", "http://other.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"},
		} {
			s.Call(route, nil, headers...).Fails(403, "forbidden")
		}
		for _, headers := range [][]string{
			{"Host", "LOCALHOST:9"}, {"Host", "[::1]:8080"}, {"Host", "gym.test"}, {"Origin", "https://gym.test"},
			{"Origin", s.URL, "Sec-Fetch-Site", "same-origin"}, {"Sec-Fetch-Site", "none"},
		} {
			s.OK(route, nil, headers...)
		}
	}
	s.Call("OPTIONS /v1/solve", nil, "Origin", "http://other.test").Fails(403, "forbidden")
}

func TestATokenIsRequiredAndNeverLogged(t *testing.T) {
	const token = "open-sesame"
	core, logs := observer.New(zap.DebugLevel)
	s := apitest.Start(t, func(c *api.Config) { c.Token, c.Logger = token, zap.New(core) })
	path := s.Create(`{"env": "tiger"}`)
	for _, route := range []string{"GET /v1/envs", "GET /metrics", "POST " + path + "/reset", "GET /" + token + "?token=" + token} {
		for _, wrong := range []string{"", "Bearer", "Bearer open", "Bearer " + token + "!", token} {
			s.Call(route, nil, "Authorization", wrong).Fails(401, "unauthorized", "BELIEFGYM_TOKEN")
		}
	}
	s.OK("GET /healthz", nil, "Authorization", "")
	s.OK("POST "+path+"/reset", nil, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(":"+token)))
	s.Call("GET /v1/envs/"+token, nil).Fails(404, "not_found")
	trajectory(s, path, "0")
	s.Stop()
	if logged := fmt.Sprint(logs.All()); strings.Contains(logged, token) || !strings.Contains(logged, "unauthorized") {
		t.Errorf("the log is %s", logged)
	}
	if lines := logs.FilterField(zap.String("route", "/v1/instances/:id/step")).Len(); lines > 0 {
		t.Errorf("steps wrote %d lines", lines)
	}
}

// publicListener is a loopback listener that reports an address which others could reach.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestNoServerListensBeyondLoopbackWithoutAToken(t *testing.T) {
	config := api.DefaultConfig()
	config.Store = storetest.OpenFile(t)
	server, err := api.New(config)
	envtest.OK(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	envtest.OK(t, err)
	if err := server.Serve(t.Context(), publicListener{listener}); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("got %v", err)
	}
}

func TestSteppingGoesOnWithoutTheDatabase(t *testing.T) {
	location := storetest.NewFile(t)
	s := apitest.Start(t, func(c *api.Config) { c.Store, c.Logger = storetest.Open(t, location), zap.NewNop() })
	s.OK("PUT /v1/envs/coin", coinFile(1))
	uploaded := s.Create(`{"env": "coin"}`)
	envtest.OK(t, s.Config.Store.Close())
	s.Call("PUT /v1/envs/coin", coinFile(2)).Fails(503, "storage_unavailable", location)
	s.Call("POST /v1/instances", `{"env": "coin"}`).Fails(503, "storage_unavailable")
	s.OK("GET /healthz", nil)
	for _, path := range []string{uploaded, s.Create(`{"env": "tiger"}`)} {
		s.OK("POST "+path+"/reset", nil)
		s.OK("POST "+path+"/step", `{"action": 0}`)
		s.OK("DELETE "+path, nil)
	}
}
