package main

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

func runExperiment(t *testing.T, args ...string) requests.Report {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if run(t.Context(), append(args, "--json"), &stdout, &stderr) != 0 {
		t.Fatalf("%q: %s", args, stderr.String())
	}
	var report requests.Report
	envtest.OK(t, strictjson.Trusted(stdout.Bytes(), &report))
	return report
}

// Each example must show what it says it does: agents that surely lose, and ones that surely do not.
func TestExampleExperiments(t *testing.T) {
	type claim struct {
		env, agent  string
		least, most float64 // of its regret
	}
	claims := map[string][]claim{
		"shortcuts.yaml": {{"look-before-you-leap", "mls", 48.99, 49.01}, {"heaven-hell", "qmdp", 0.5, 1}, {"tiger", "qmdp", 0, 0.01}},
		"tiger-accuracy.yaml": {
			{"tiger accuracy=0.85", "mls", 919, 920}, {"tiger accuracy=0.85", "qmdp", 0, 0.01}, {"tiger accuracy=0.65", "qmdp", 0.1, 50},
		},
		"price-of-looking.yaml": {
			{"look-before-you-leap accuracy=1 price=20", "mls", 28.99, 29.01}, {"look-before-you-leap accuracy=1 price=20", "qmdp", 0, 0.01},
			{"look-before-you-leap accuracy=0.75 price=40", "qmdp", 17, 18}, {"look-before-you-leap accuracy=0.75 price=40", "mls", 0, 0.01},
		},
		"wrong-sensor.yaml": {
			{"maintenance accuracy=0.7 assume.accuracy=0.7", "belief", 0, 0.01}, {"maintenance accuracy=0.7 assume.accuracy=1", "belief", 6, 22},
			{"maintenance accuracy=0.95 assume.accuracy=0.7", "belief", 3.25, 3.35}, {"maintenance accuracy=0.95 assume.accuracy=0.95", "belief", 0, 0.02},
			{"maintenance accuracy=0.95 assume.accuracy=1", "qmdp", 3.25, 3.35},
		},
		"search-budget.json": {{"tiger simulations=10", "pomcp", 5, 100}, {"tiger simulations=1000", "pomcp", 0, 5}},
	}
	shorter := map[string][]string{"wrong-sensor.yaml": {"--episodes", "80"}}
	paths, err := filepath.Glob("../../docs/examples/*")
	envtest.OK(t, err)
	for _, path := range paths {
		if extension := filepath.Ext(path); extension != ".yaml" && extension != ".json" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			held := 0
			args := append([]string{"run", path, "--plot", filepath.Join(t.TempDir(), "plot.svg")}, shorter[filepath.Base(path)]...)
			for _, result := range runExperiment(t, args...).Results {
				for _, agent := range result.Agents {
					for _, c := range claims[filepath.Base(path)] {
						if c.env != result.Env || c.agent != agent.Agent {
							continue
						}
						if held++; agent.Regret.Lower < c.least || agent.Regret.Upper > c.most {
							t.Errorf("%+v, but the regret is %v", c, *agent.Regret)
						}
					}
				}
			}
			if held == 0 || held != len(claims[filepath.Base(path)]) {
				t.Errorf("only %d claims were tried", held)
			}
		})
	}
}

func TestTheManualsExperimentRuns(t *testing.T) {
	page, err := os.ReadFile("../../docs/experiments.md")
	envtest.OK(t, err)
	path := filepath.Join(t.TempDir(), "study.yaml")
	envtest.OK(t, os.WriteFile(path, regexp.MustCompile("(?s)```yaml(.*?)```").FindSubmatch(page)[1], 0o600))
	if results := runExperiment(t, "run", path).Results; len(results) != 8 || !strings.HasPrefix(results[1].Env, "short tiger") {
		t.Errorf("got %d results", len(results))
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(envtest.Must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		for _, match := range link.FindAllStringSubmatch(string(envtest.Must(os.ReadFile(page))), -1) {
			file, anchor := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))), match[2]
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			isAnchor := func(title []string) bool {
				return anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
			}
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(envtest.Must(os.ReadFile(file))), -1), isAnchor) {
				t.Errorf("%s: %s has no heading for #%s", page, file, anchor)
			}
		}
	}
}
