package api_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// coinFile is a model whose only action pays a given reward, and moves at random.
func coinFile(reward int) string {
	return fmt.Sprintf("discount: 0.5\nvalues: reward\nstates: heads tails\nactions: toss\nT: toss uniform\nR: toss : * : * %d\n", reward)
}

// slowSolve does not converge within any test.
const slowSolve = `{"env": "rock-sample", "params": {"size": 6, "rocks": 6}, "discount": 0.999, "precision": 1e-12, "timeout": "5m"}`

func wantJSON(t *testing.T, reply apitest.Reply, path, want string) {
	t.Helper()
	if got := strings.TrimSpace(reply.Get(path).Raw); got != want {
		t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func wantFields(t *testing.T, reply apitest.Reply, fields map[string]string) {
	t.Helper()
	for path, want := range fields {
		wantJSON(t, reply, path, want)
	}
}

func wantFigures(t *testing.T, reply apitest.Reply, figures map[string]float64) {
	t.Helper()
	for path, want := range figures {
		if got := reply.Get(path); got.Raw == "null" || math.Abs(got.Num-want) > 1e-6 {
			t.Errorf("%s is %s, want %v", path, got.Raw, want)
		}
	}
}

func wantSameBody(t *testing.T, what string, got, want apitest.Reply) {
	t.Helper()
	if string(got.Body) != string(want.Body) {
		t.Fatalf("%s: got %.500s, want %.500s", what, got.Body, want.Body)
	}
}

func metric(t *testing.T, s *apitest.Server, name string) float64 {
	t.Helper()
	for line := range strings.Lines(string(s.OK("GET /metrics", nil).Body)) {
		if text, found := strings.CutPrefix(line, "beliefgym_"+name+" "); found {
			value, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
			return value
		}
	}
	return 0
}
