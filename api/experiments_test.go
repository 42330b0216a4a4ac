package api_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

const (
	tigerSweep = `{"name": "two discounts", "envs": [{"env": "tiger", "horizon": 4, "sweep": {"discount": [0.5, 1]}}],
		"agents": ["belief", "mls"], "episodes": 300, "seed": 7}`
	longExperiment = `{"envs": [{"env": "tiger", "horizon": 20}], "agents": ["random"], "episodes": 1000000000}`
)

func submitExperiment(s *apitest.Server, request any) (path string) {
	return "/v1/experiments/" + s.OK("POST /v1/experiments", request).Get("id").Str
}

// lastEvent reads an experiment's events to their end.
func lastEvent(t *testing.T, s *apitest.Server, path string) (name string, data envtest.JSON) {
	t.Helper()
	events := strings.Split(strings.TrimSuffix(string(s.OK("GET "+path+"/events", nil).Body), "\n\n"), "\n\n")
	name, text, _ := strings.Cut(strings.TrimPrefix(events[len(events)-1], "event: "), "\ndata: ")
	return name, envtest.ParseJSON(text)
}

func finishExperiment(t *testing.T, s *apitest.Server, request any) (path string, whole envtest.JSON) {
	t.Helper()
	path = submitExperiment(s, request)
	name, whole := lastEvent(t, s, path)
	if name != "end" || whole.Get("status").Str != "done" {
		t.Fatalf("%s: %s", name, whole.Raw)
	}
	return path, whole
}

func TestExperimentIsFollowedAndDownloaded(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	path, whole := finishExperiment(t, s, tigerSweep)
	s = s.Restart()
	if got := s.OK("GET "+path, nil); got.Get("results").Raw != whole.Get("results").Raw || got.Get("progress.episodes_done").Int() != 600 {
		t.Errorf("after a restart: %s", got.Body)
	}

	for format, start := range map[string]string{
		"json": `"results"`, "txt": "belief", "md": "|", "tex": `\begin`, "csv": "env,discount,agent", "svg": "<svg", "png": "\x89PNG", "pdf": "%PDF",
	} {
		if got := s.OK("GET "+path+"/report?format="+format, nil); !bytes.Contains(got.Body, []byte(start)) {
			t.Errorf("%s: %.200q", format, got.Body)
		}
	}

	rows, err := csv.NewReader(bytes.NewReader(s.OK("GET "+path+"/episodes", nil).Body)).ReadAll()
	if err != nil || len(rows) != 1+2*2*300 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	sum := 0.0
	for _, row := range rows {
		if row[1] == "0.5" && row[2] == "mls" {
			discounted, _ := strconv.ParseFloat(row[5], 64)
			sum += discounted
		}
	}
	if want := whole.Get("results.0.agents.1.plain_mean").Num; math.Abs(sum/300-want) > 1e-9 {
		t.Errorf("the episodes average %v, and the result says %v", sum/300, want)
	}

	var again map[string]any
	envtest.OK(t, strictjson.Decode([]byte(whole.Get("request").Raw), &again))
	policies := map[string]json.RawMessage{}
	for i, hash := range whole.Get("results.#.model_hash").Array() {
		policies[hash.Str] = s.OK(fmt.Sprintf("GET %s/policies/%d", path, i), nil).Body
	}
	again["policies"] = policies
	_, repeated := finishExperiment(t, s, again)
	for _, field := range []string{"results.#.agents.#.plain_mean", "results.#.policies.0.hash"} {
		if got, want := repeated.Get(field).Raw, whole.Get(field).Raw; got != want {
			t.Errorf("with the downloaded policies %s is %s, not %s", field, got, want)
		}
	}
	s.Call("GET "+path+"/policies/2", nil).Fails(404, "not_found", "no case 2")

	if page := s.OK("GET /v1/experiments?offset=1&limit=1", nil); page.Get("total").Int() != 2 || page.Get("experiments.0.id").Str != whole.Get("id").Str {
		t.Errorf("page = %s", page.Body)
	}
	if got := s.OK("POST "+path+"/cancel", nil).Get("status").Str; got != "done" {
		t.Errorf("a late cancel made it %s", got)
	}
	s.OK("DELETE "+path, nil)
	for _, route := range []string{"GET @", "DELETE @", "POST @/cancel", "GET @/events", "GET @/report", "GET @/episodes", "GET @/policies/0"} {
		s.Call(strings.Replace(route, "@", path, 1), nil).Fails(404, "not_found")
	}
}

func TestBadExperimentsAreRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Call("POST /v1/experiments", `{"envs": ["tiger", "tigre"]}`).Fails(404, "not_found", `did you mean "tiger"`)
	s.Call("POST /v1/experiments", `{"envs": ["tiger"], "agents": ["run:nobody"]}`).Fails(404, "not_found", "nobody")
	s.Call("POST /v1/experiments", `{"envs": ["tiger"], "timeout": "100h"}`).Fails(422, "limit_exceeded", "--max-timeout")
	for request, word := range map[string]string{
		`{"envs": ["tiger"], "agents": ["qmpd"]}`:                  "qmdp",
		`{"envs": ["tiger"], "episode": 5}`:                        "episodes",
		`{"envs": ["tiger"], "agents": ["policy:/etc/passwd"]}`:    "does not open",
		`{"envs": [{"env": "tiger", "params": {"hearing": 0.9}}]}`: "hearing",
		`{"envs": []}`: "envs",
	} {
		s.Call("POST /v1/experiments", request).Fails(422, "invalid_request", word)
	}
	if list := s.OK("GET /v1/experiments", nil); list.Get("experiments").Raw != "[]" {
		t.Errorf("%s", list.Body)
	}
}

func TestRunningExperimentIsLimitedCancelledAndDeleted(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, func(c *api.Config) { c.Jobs.Cores, c.Jobs.MaxQueued = 1, 1 })
	accepted := s.Call("POST /v1/experiments", longExperiment)
	path := accepted.Header.Get("Location")
	if accepted.Status != http.StatusAccepted || accepted.Get("status").Str != "queued" {
		t.Fatalf("%d %s", accepted.Status, accepted.Body)
	}
	s.Call("POST /v1/experiments", tigerSweep).Fails(429, "at_capacity", "--max-queued")
	s.Call("GET "+path+"/report", nil).Fails(409, "not_finished")
	s.OK("POST "+path+"/cancel", nil)
	if name, data := lastEvent(t, s, path); name != "end" || data.Get("status").Str != "cancelled" || data.Get("results").Exists() {
		t.Errorf("%s: %s", name, data.Raw)
	}

	path = submitExperiment(s, longExperiment)
	response, err := s.Client.Get(s.URL + path + "/events")
	envtest.OK(t, err)
	defer response.Body.Close()
	var names []string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if name, found := strings.CutPrefix(lines.Text(), "event: "); found {
			if names = append(names, name); len(names) == 1 { // it arrived while the stream was open
				s.OK("DELETE "+path, nil)
			}
		}
	}
	if len(names) < 2 || names[0] != "progress" || names[len(names)-1] != "failure" {
		t.Errorf("events: %v", names)
	}
	if metrics := string(s.OK("GET /metrics", nil).Body); !strings.Contains(metrics, "\nbeliefgym_experiments_unfinished 0\n") {
		t.Error(metrics)
	}
}

func TestRecordedRunJoinsAQueuedExperiment(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	instance := s.Create(`{"env": "tiger", "horizon": 1, "run": "listener", "experiment_seed": 3}`)
	for range 5 {
		s.OK("POST "+instance+"/reset", nil)
		s.OK("POST "+instance+"/step", `{"action": "listen"}`)
	}
	const request = `{"envs": [{"env": "tiger", "horizon": 1}], "agents": ["belief", "run:listener"], "seed": 3, "episodes": %d}`
	s.Call("POST /v1/experiments", fmt.Sprintf(request, 6)).Fails(422, "invalid_request", "fewer than the 6")
	if _, whole := finishExperiment(t, s, fmt.Sprintf(request, 5)); whole.Get("results.0.agents.1.plain_mean").Num != -1 {
		t.Error(whole.Raw)
	}
}
