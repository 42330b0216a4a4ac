package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

const rescueSoon = "--rescue-after=2s"

const crashExperiment = `{"envs": [{"env": "tiger", "horizon": 10}, "frozen-lake"], "agents": ["belief", "mls", "random"], "seed": 5, "episodes": %d}`

func startWorker(t *testing.T, location string) *daemon {
	return startDaemon(t, exec.Command("beliefgym", "worker", "--db", location, "--cores", "1", "--metrics", "127.0.0.1:0", rescueSoon))
}

func (d *daemon) submit(episodes int) (path string) {
	return "/v1/experiments/" + d.OK("POST /v1/experiments", fmt.Sprintf(crashExperiment, episodes)).Get("id").Str
}

// results waits for an experiment, and returns its results as compact JSON.
func (d *daemon) results(path string) string {
	d.t.Helper()
	var e envtest.JSON
	envtest.WaitFor(d.t, "the experiment ends", func() bool {
		e = d.OK("GET "+path, nil).Get("")
		return e.Get("finished").Exists()
	})
	if e.Get("status").Str != "done" || e.Get("progress.episodes_done").Int() != e.Get("progress.episodes").Int() {
		d.t.Fatal(e.Raw)
	}
	return envtest.WithoutTimes(compact(e.Get("results")))
}

func localResults(t *testing.T, episodes int) string {
	path := filepath.Join(t.TempDir(), "experiment.json")
	envtest.OK(t, os.WriteFile(path, fmt.Appendf(nil, crashExperiment, episodes), 0o600))
	output, err := exec.Command("beliefgym", "run", path, "--json").Output()
	envtest.OK(t, err)
	return envtest.WithoutTimes(compact(envtest.ParseJSON(output).Get("results")))
}

// killInMidRun kills a process that has counted some episodes and is playing others.
// If it was too quick for that, it tries again with more episodes.
func killInMidRun(t *testing.T, location string, start func() (server, victim *daemon)) (path string, episodes int) {
	db := storetest.Open(t, location)
	for episodes = 20_000; episodes < 10_000_000; episodes *= 2 {
		server, victim := start()
		path = server.submit(episodes)
		envtest.WaitFor(t, "episodes are counted", func() bool {
			return server.OK("GET "+path, nil).Get("progress.episodes_done").Int() > 0
		})
		victim.kill()
		var orphans int
		err := db.Read(t.Context(), func(tx *store.Tx) error {
			ctx, raw := tx.SQL()
			return raw.QueryRowContext(ctx, `
				SELECT count(*) FROM river_job JOIN experiment_ranges ON experiment = args->>'experiment'
				AND position = CAST(args->>'case' AS BIGINT) AND first_episode = CAST(args->>'from' AS BIGINT)
				WHERE state = 'running'`).Scan(&orphans)
		})
		envtest.OK(t, err)
		if orphans > 0 {
			return path, episodes
		}
	}
	t.Fatal("no process was caught in the middle of a job")
	return "", 0
}

func TestExperimentSurvivesAKilledServer(t *testing.T) {
	t.Parallel()
	location := storetest.NewFile(t)
	start := func() *daemon { return startServer(t, location, rescueSoon) }
	path, episodes := killInMidRun(t, location, func() (server, victim *daemon) {
		server = start()
		return server, server
	})
	server := start()
	if want, got := localResults(t, episodes), server.results(path); got != want {
		t.Errorf("after the crash:\n%s\nlocally:\n%s", got, want)
	}
}

func TestExperimentSurvivesAKilledWorkerAndFourAgreeWithOne(t *testing.T) {
	t.Parallel()
	location := storetest.StartPostgres(t).NewDatabase(t)
	server := startServer(t, location, rescueSoon, "--job-cores", "0")
	path, episodes := killInMidRun(t, location, func() (_, victim *daemon) { return server, startWorker(t, location) })

	workers := []*daemon{startWorker(t, location)}
	want := localResults(t, episodes)
	if got := server.results(path); got != want {
		t.Errorf("one worker, after the crash:\n%s\nlocally:\n%s", got, want)
	}
	if metrics := string(workers[0].OK("GET /metrics", nil).Body); strings.Contains(metrics, "beliefgym_jobs_rescued_total 0") {
		t.Errorf("no job was rescued:\n%s", metrics)
	}

	for range 3 {
		workers = append(workers, startWorker(t, location))
	}
	if got := server.results(server.submit(episodes)); got != want {
		t.Errorf("four workers:\n%s\nlocally:\n%s", got, want)
	}
	workers[0].terminate()
}

func compact(value envtest.JSON) string {
	return string(envtest.Must(json.Marshal(json.RawMessage(value.Raw))))
}
