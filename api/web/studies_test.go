package web_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// enter sets a field as typing or choosing does.
func (b *tab) enter(selector, text string) {
	b.Helper()
	b.finds(selector)
	evaluate[bool](b, selector, fmt.Sprintf(`($.value = %q, $.dispatchEvent(new Event("input", {bubbles: true})))`, text))
}

func TestCompareSweepsWhatAnAgentAssumes(t *testing.T) {
	b := newTab(t)
	b.open("#/compare?env=tiger&p.accuracy=0.6&agents=belief&episodes=20")
	b.click(".setup summary")
	b.enter("[name=horizon]", "2")
	b.enter(".swept", "assume.accuracy")
	b.enter(".swept-values", "0.6 to 1 by 0.4")
	if b.count(".swept-values:disabled") != 1 || b.count(`.swept [value="assume.accuracy"]:disabled`) != 1 {
		t.Error("the second sweep takes values with no setting, or the first one's setting")
	}
	b.enter("[name=name]", "trust")
	b.click("#wrong-model summary")
	b.enter("[name=differences]", "accuracy = 0.99")
	b.reload()
	b.click("#start")
	b.sees("h1", "trust")
	// Trusting a sensor of 0.6 opens a door after one listen: -1 + 0.95 (0.6 × 10 - 0.4 × 100).
	b.sees("main", "tiger accuracy=0.6 horizon=2 assume.accuracy=1", "belief −1.9500", "belief −33.3000", "belief:assume.accuracy=0.99 −33.3000")
	b.click(".more-baselines summary")
	b.sees(".baselines", "latest observation alone −1.9500")

	evaluate[bool](b, "body", `{
		const real = fetch;
		window.fetch = (path, options) => ($.dataset.fetched = path, real(path, options));
		return true;
	}`)
	b.click("[name=plot][value=means]")
	b.finds(`[data-fetched*="plot=means"]`)
	id := b.server.OK("GET /v1/experiments", nil).Get("experiments.0.id").String()
	for _, format := range []string{"csv", "md", "svg"} {
		if file := b.server.OK("GET /v1/experiments/"+id+"/report?format="+format, nil).Body; !strings.Contains(string(file), "tiger accuracy=0.6 horizon=2") {
			t.Errorf("the %s does not name the problem: %.500s", format, file)
		}
	}
}

// startWorker builds the program, and runs its worker in a process of its own until the test ends.
func startWorker(t *testing.T, location string) {
	program := filepath.Join(t.TempDir(), "beliefgym.exe") // Windows needs the extension
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", program, "../../cmd/beliefgym").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	worker := exec.CommandContext(t.Context(), program, "worker", "--db", location, "--cores", "1")
	worker.Stderr = t.Output()
	envtest.OK(t, worker.Start())
	t.Cleanup(func() { _ = worker.Wait() }) // the end of the test has killed it
}

func TestAnExperimentWaitsForASeparateWorkerOnPostgres(t *testing.T) {
	location := storetest.StartPostgres(t).NewDatabase(t)
	b := newTab(t, func(config *api.Config) { config.Store, config.Jobs.Cores = storetest.Open(t, location), 0 })
	b.open("#/compare?envs=look-before-you-leap&episodes=50")
	b.click("#start")
	b.sees("main", "Waiting for a free worker.")
	startWorker(t, location)
	b.sees(".means", "mls −39.5000")
	b.plotSource()

	b.server.Create(`{"env": "four-state", "group": "kept"}`)
	b.open("#/compare")
	b.sees("#runs", "kept 1 run")
}

func TestGroupsOfRunsAreCompared(t *testing.T) {
	b := newTab(t)
	for group, action := range map[string]string{"waits, wisely": `"listen"`, "opens": `"open-left"`} {
		instance := b.server.Create(fmt.Sprintf(`{"env": "tiger", "horizon": 1, "num_envs": 2, "run_per_env": true, "group": %q}`, group))
		for range 3 {
			b.server.OK("POST "+instance+"/reset", nil)
			b.server.OK("POST "+instance+"/step", fmt.Sprintf(`{"action": [%s, %[1]s]}`, action))
		}
		b.server.OK("DELETE "+instance, nil)
	}
	b.open("#/compare")
	b.sees("#runs", "tiger horizon=1")
	b.click("#compare-groups")
	b.sees(".card:has(.groups) h2", "tiger horizon=1")
	b.sees(".groups", "waits, wisely observation 2 0.0000", "opens observation 2 132.0000") // each door loses 44
	b.plotSource()
	for _, format := range []string{"csv", "md", "svg"} {
		if file := b.server.OK("POST /v1/compare-runs?format="+format, `{"groups": ["opens"]}`).Body; !strings.Contains(string(file), "tiger horizon=1") {
			t.Errorf("the %s does not name the problem: %.500s", format, file)
		}
	}
	b.open("#/compare")
	b.click("#runs td a")
	b.sees(".baselines", "latest observation alone −1.0000")
	b.click("#group")
	b.finds(".groups")
}
