package requests_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

func TestTitlesHoldEverySettingAndLabelsOnlyThoseThatDiffer(t *testing.T) {
	request := readRequest(t, `
envs:
  - {env: tiger, horizon: 9, params: {accuracy: 0.6}}
  - {env: tiger, horizon: 9, params: {accuracy: 0.95}}
  - {env: two-state, horizon: 3, sweep: {accuracy: [0.7]}}
  - {env: grid, horizon: 3, label: mine}
`)
	var results []experiment.Result
	for _, c := range envtest.Must(request.Cases()) {
		results = append(results, experiment.Result{Env: c.Name(), Case: c})
	}
	var got [][2]string
	for _, result := range requests.NewReport(request, results).Results {
		got = append(got, [2]string{result.Env, result.Title})
	}
	want := [][2]string{
		{"tiger accuracy=0.6", "tiger horizon=9 accuracy=0.6"},
		{"tiger accuracy=0.95", "tiger horizon=9 accuracy=0.95"},
		{"two-state accuracy=0.7", "two-state horizon=3 accuracy=0.7"},
		{"mine", "mine"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if name := request.ListedName(); name != "tiger horizon=9 accuracy=0.6 and 3 others" {
		t.Errorf("it is listed as %q", name)
	}
}

func TestMapsThatDifferOnlyAtTheEndHaveDifferentTitles(t *testing.T) {
	title := func(lastRow string) string {
		return requests.Title(problem.Problem{Env: "grid", Params: map[string]any{"map": strings.Repeat("S.......\n", 7) + lastRow}})
	}
	if a, b := title(".......+"), title("+......."); a == b || strings.Contains(a, "\n") {
		t.Errorf("the titles are %q and %q", a, b)
	}
}
