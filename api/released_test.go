package api_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// Each release that changes a stored format adds a database, and none is ever replaced:
//
//	go test ./api -run ReleasedDatabases -write-database v2
var writeDatabase = flag.String("write-database", "", "write testdata/databases/`NAME`.db.gz before testing")

const databaseFolder = "testdata/databases"

// stairs pays 1, 2 and 4 on its three steps, whatever is done, and shows where it is.
const stairs = `discount: 0.5
values: reward
states: low middle high
actions: climb
observations: low middle high
start: low
T: climb : low : middle 1
T: climb : middle : high 1
T: climb : high : low 1
O: climb
1 0 0
0 1 0
0 0 1
R: climb : low : * : * 1
R: climb : middle : * : * 2
R: climb : high : * : * 4
`

const stairsExperiment = `{"name": %q, "envs": [{"env": "stairs", "horizon": 3}], "agents": ["belief", "random"], "episodes": %d}`

func TestReleasedDatabasesStillOpen(t *testing.T) {
	envtest.Heavy(t)
	t.Parallel()
	if *writeDatabase != "" {
		saveDatabase(t, fillDatabase(t), filepath.Join(databaseFolder, *writeDatabase+".db.gz"))
	}
	files, _ := filepath.Glob(filepath.Join(databaseFolder, "*.db.gz"))
	if len(files) == 0 {
		t.Fatal("there is no database to open")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { checkDatabase(t, serveDatabase(t, unpackDatabase(t, file), 1)) })
	}
}

func checkDatabase(t *testing.T, s *apitest.Server) {
	if states := s.OK("GET /v1/envs/kept", nil).Get("states").Int(); states != 3 {
		t.Errorf("the model has %d states", states)
	}

	instance := "/v1/instances/" + s.OK("GET /v1/instances", nil).Get("instances.0.id").Str
	for _, want := range []float64{2, 4} {
		if got := s.OK("POST "+instance+"/step", `{"action": 0}`).Get("reward").Num; got != want {
			t.Errorf("the saved instance pays %v, not %v", got, want)
		}
	}
	if returns := s.OK("GET /v1/runs/climber", nil).Get("episodes.#.return").Raw; returns != "[7,7]" {
		t.Errorf("the run's returns are %s", returns)
	}

	list := s.OK("GET /v1/experiments", nil)
	for _, name := range []string{"done", "running", "queued"} {
		path := "/v1/experiments/" + list.Get("experiments.name="+name+".id").Str
		_, e := lastEvent(t, s, path)
		if e.Get("results.0.agents.#.plain_mean").Raw != "[3,3]" || e.Get("progress.episodes_done").Int() != e.Get("request.episodes").Int() {
			t.Errorf("the experiment that was %s is now %s", name, e.Raw)
		}
		if name == "done" {
			s.OK("GET "+path+"/policies/0", nil)
			if episodes := string(s.OK("GET "+path+"/episodes", nil).Body); strings.Count(episodes, ",7,3,3,") != 2*5 {
				t.Errorf("its episodes are:\n%s", episodes)
			}
		}
	}
}

func serveDatabase(t *testing.T, location string, jobCores int) *apitest.Server {
	return serveAs(t, location, "lab", func(c *api.Config) { c.Jobs.Cores = jobCores })
}

// fillDatabase leaves a model, a run, an instance in mid-episode and experiments in three
// states. All but the first depend on a model whose name has been deleted.
func fillDatabase(t *testing.T) (path string) {
	path = storetest.NewFile(t)
	s := serveDatabase(t, path, 1)
	s.OK("PUT /v1/envs/kept", stairs+"# under another hash\n")
	s.OK("PUT /v1/envs/stairs", stairs)
	instance := s.Create(`{"env": "stairs", "horizon": 3, "run": "climber"}`)
	for _, steps := range []int{3, 1} {
		s.OK("POST "+instance+"/reset", `{"seed": 1}`)
		for range steps {
			s.OK("POST "+instance+"/step", `{"action": 0}`)
		}
	}
	finishExperiment(t, s, fmt.Sprintf(stairsExperiment, "done", 5))
	running := submitExperiment(s, fmt.Sprintf(stairsExperiment, "running", 400_000))
	envtest.WaitFor(t, "the first episodes", func() bool { return s.OK("GET "+running, nil).Get("progress.episodes_done").Int() > 0 })
	s.Stop()
	envtest.OK(t, s.Config.Store.Close())

	s = serveDatabase(t, path, 0)
	if s.OK("GET "+running, nil).Get("status").Str != "running" {
		t.Fatal("the experiment was not caught in mid-run: give it more episodes")
	}
	submitExperiment(s, fmt.Sprintf(stairsExperiment, "queued", 5))
	s.OK("DELETE /v1/envs/stairs", nil)
	s.Stop()
	envtest.OK(t, s.Config.Store.Close())
	return path
}

func saveDatabase(t *testing.T, from, to string) {
	data, err := os.ReadFile(from)
	envtest.OK(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(data)
	envtest.OK(t, err, packer.Close(), os.WriteFile(to, packed.Bytes(), 0o644))
}

func unpackDatabase(t *testing.T, file string) (path string) {
	packed, err := os.ReadFile(file)
	envtest.OK(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	envtest.OK(t, err)
	data, err := io.ReadAll(unpacker)
	path = storetest.NewFile(t)
	envtest.OK(t, err, os.WriteFile(path, data, 0o600))
	return path
}
