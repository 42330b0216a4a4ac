package main

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

const (
	queueExperiment = `{"envs": [{"env": "tiger", "horizon": 50}, "frozen-lake"], "agents": ["belief", "qmdp", "mls", "random"], "seed": 1}`
	queueSweep      = `{"envs": [{"env": "tiger", "horizon": 3, "sweep": {"accuracy": {"from": 0.5, "to": 0.9995, "step": 0.0005}}}], "agents": ["belief", "qmdp"]}`
	queueLength     = 10 * time.Second // of the local run
)

// queueTrial runs one experiment in different ways, each through the run command.
type queueTrial struct {
	*bench
	file     string
	episodes int
	results  string // of the local run, which every other must repeat
}

func benchQueue(b *bench) {
	t := &queueTrial{bench: b, file: filepath.Join(b.scratch, "queue.json")}
	check(os.WriteFile(t.file, []byte(queueExperiment), 0o600))
	t.calibrate()
	local := t.experiment()
	t.results = resultsOf(local)
	header("Four agents on two problems, "+figure(float64(t.episodes))+" episodes", "Time", "Against", "Ratio")
	row("Locally", duration(local.wall), "", "")
	if b.wants("sqlite") {
		queued := t.onSQLite()
		row("Through a server on SQLite", duration(queued), "locally", times(queued.Seconds()/local.wall.Seconds())+" the time")
	}
	if b.wants("postgres") {
		t.onPostgres(local.wall)
	}
	if b.wants("sweep") {
		benchQueuedSweep(b)
	}
}

func benchQueuedSweep(b *bench) {
	t := &queueTrial{bench: b, file: filepath.Join(b.scratch, "sweep.json"), episodes: 100}
	check(os.WriteFile(t.file, []byte(queueSweep), 0o600))
	local := t.experiment()
	t.results = resultsOf(local)
	queued := t.onSQLite()
	header("A sweep of 1,000 tiny problems", "Time", "Against", "Ratio")
	row("Locally", duration(local.wall), "", "")
	row("Through a server on SQLite", duration(queued), "locally", times(queued.Seconds()/local.wall.Seconds())+" the time")
}

func resultsOf(run finished) string {
	return envtest.WithoutTimes(string(strictjson.Parse(run.stdout).Get("results").Raw))
}

// calibrate finds the number of episodes that takes this machine queueLength.
func (t *queueTrial) calibrate() {
	for t.episodes = 10_000; ; t.episodes *= 3 {
		if wall := t.experiment().wall; wall > queueLength/10 {
			t.episodes = int(float64(t.episodes) * queueLength.Seconds() / wall.Seconds())
			return
		}
	}
}

func (t *queueTrial) experiment(flags ...string) finished {
	done := t.run(t.binary, append([]string{"run", t.file, "--json", "--episodes", strconv.Itoa(t.episodes)}, flags...)...)
	if t.results != "" && resultsOf(done) != t.results {
		failf("the queue's figures differ from the local ones")
	}
	return done
}

func (t *queueTrial) onSQLite() time.Duration {
	s := t.serve()
	defer s.kill()
	return t.experiment("--server", s.url).wall
}

func (t *queueTrial) onPostgres(local time.Duration) {
	if !storetest.HasPostgres() {
		failf("PostgreSQL %w", errAbsent)
	}
	postgres := must(storetest.NewPostgres(t.ctx))
	defer postgres.Close()
	one := t.onWorkers(postgres, 1)
	row("One single-core worker on PostgreSQL", duration(one), "", "")
	two := t.onWorkers(postgres, 2)
	row("Two single-core workers", duration(two), "one worker", times(one.Seconds()/two.Seconds())+" the speed")
	row("", "", "locally", times(two.Seconds()/local.Seconds())+" the time")
}

func (t *queueTrial) onWorkers(postgres *storetest.Postgres, workers int) time.Duration {
	location := must(postgres.CreateDatabase(t.ctx))
	s := t.serve("--db", location, "--job-cores", "0")
	defer s.kill()
	for range workers {
		worker := listening(t.command(t.binary, "worker", "--db", location, "--cores", "1", "--log-level", "error"))
		defer worker.kill()
	}
	return t.experiment("--server", s.url).wall
}
