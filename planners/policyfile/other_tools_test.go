package policyfile_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

func solveExactly(t *testing.T, m *envs.Model) *policy.Solution {
	return envtest.Must(exact.Solve(t.Context(), m, policy.Options{}))
}

// valueOf is what vectors promise at the start, or what a controller earns.
func valueOf(t *testing.T, p policy.Policy, m *envs.Model) float64 {
	t.Helper()
	if _, ok := p.(*policy.Vectors); ok {
		return plannertest.VectorsEarn(t, m, p, 0)
	}
	return plannertest.Earns(t, m, p)
}

func TestPublicPoliciesGiveTheirModelsValues(t *testing.T) {
	rows := map[string]envtest.PublicModel{}
	for _, row := range envtest.Index(t) {
		rows[row.File] = row
	}
	for file, row := range rows {
		if row.Expect != "policy" {
			continue
		}
		t.Run(file, func(t *testing.T) {
			name, data := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), envtest.ModelFile(t, file)
			if name == "appl-tiger-old-text" {
				if _, err := policyfile.Read(data, envtest.Model(t, "appl-tiger.pomdp")); err == nil || !strings.Contains(err.Error(), "old text") {
					t.Fatalf("got %v", err)
				}
				return
			}
			model, found := rows[name+".pomdp"]
			if !found {
				model = rows[name+".pomdpx"]
			}
			m, slack := envtest.Model(t, model.File), 1e-6
			if policyfile.FormatOf(file) == policyfile.APPL {
				slack = 1e-3 * model.Upper // these solves stopped early, and have six digits
			}
			p := mustRead(t, string(data), m)
			if value := valueOf(t, p, m); value < model.Lower-slack || value > model.Upper+slack {
				t.Errorf("the policy is worth %v, outside [%v, %v]", value, model.Lower, model.Upper)
			}
			if !samePolicy(p, mustRead(t, mustWrite(t, p, m, policyfile.FormatOf(file)), m)) {
				t.Error("the policy changed when it was written again")
			}
			if !samePolicy(p, mustRead(t, "\ufeff"+strings.ReplaceAll(string(data), "\n", "\r\n"), m)) {
				t.Error("the policy changed when Windows saved it")
			}
		})
	}
}

func TestASolveKeepsItsValueInEveryFormat(t *testing.T) {
	for _, env := range []string{"tiger", "heaven-hell", "look-before-you-leap", "t-maze"} {
		m := envtest.BuiltIn(t, env, nil)
		solution := solveExactly(t, m)
		for _, format := range []policyfile.Format{policyfile.JSON, policyfile.Alpha, policyfile.Graph, policyfile.APPL} {
			if value := valueOf(t, mustRead(t, mustWrite(t, solution.Policy, m, format), m), m); math.Abs(value-solution.Lower) > 1e-6 {
				t.Errorf("%s as .%s is worth %v, want %v", env, format, value, solution.Lower)
			}
		}
	}
}

func TestSparseVectorsAndAPPLsRawModelPath(t *testing.T) {
	text := "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<Policy model=\"R&D/caf\xe9.pomdp\">" +
		`<AlphaVector vectorLength="2" numObsValue="1" numVectors="1">
		<SparseVector action="2" obsValue="0"><Entry>1 -3.5</Entry></SparseVector></AlphaVector></Policy>`
	want := policy.NewDenseVectors(2, [][]policy.Vector{{{Action: 2, Values: []float64{0, -3.5}}}})
	if got := mustRead(t, text, envtest.BuiltIn(t, "tiger", nil)); !samePolicy(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFormatsRefuseWhatTheyCannotHold(t *testing.T) {
	tiger := envtest.BuiltIn(t, "tiger", nil)
	short := envtest.With(t, tiger, envs.Changes{Horizon: new(3)})
	staged, table := solveExactly(t, short).Policy, &policy.Table{Stages: [][]int32{{0, 0}}}
	started := mustRead(t, `{"nodes": [{"action": 0, "next": 0}]}`, tiger)
	for format, policies := range map[policyfile.Format][]policy.Policy{
		policyfile.Alpha: {staged, table, started}, policyfile.APPL: {staged, table, started},
		policyfile.Graph: {staged, table, started}, policyfile.Graphviz: {staged, table},
	} {
		for _, p := range policies {
			var out bytes.Buffer
			if err := policyfile.Write(&out, p, short, format); err == nil || !strings.Contains(err.Error(), "cannot hold") || out.Len() > 0 {
				t.Errorf("a %s policy as .%s gave %v and %q", p.Kind(), format, err, out.Bytes())
			}
		}
		if format.CheckFor(tiger) != nil || format.CheckFor(short) == nil || format.CheckFor(envtest.BuiltIn(t, "four-state", nil)) == nil {
			t.Errorf(".%s should suit only the infinite-horizon POMDP", format)
		}
	}
}

func TestGraphvizKeepsNamesAsText(t *testing.T) {
	m := envtest.BuiltIn(t, "two-state", nil)
	p := mustRead(t, `{"nodes": {"a\"]\\N &lt;": {"action": "stay", "next": {"1": 0, "0": "b"}}, "b": {"action": "switch", "next": 0}}}`, m)
	drawing := mustWrite(t, p, m, policyfile.Graphviz)
	for _, want := range []string{`n0 [label="a\"]\\N &amp;lt;\nstay"]`, `start -> n0`, `n0 -> n1 [label="0"]`, `n1 -> n0 [label="*"]`} {
		if !strings.Contains(drawing, want) {
			t.Errorf("no %s in\n%s", want, drawing)
		}
	}
	tiger := envtest.BuiltIn(t, "tiger", nil)
	solved := mustWrite(t, solveExactly(t, tiger).Policy, tiger, policyfile.Graphviz)
	if start := regexp.MustCompile(`start -> n(\d)`).FindStringSubmatch(solved); start == nil || !strings.Contains(solved, `"`+start[1]+`\nlisten"`) {
		t.Errorf("tiger should start by listening:\n%s", solved)
	}
}

func TestPOMDPEvalConfirmsOurPolicies(t *testing.T) {
	pomdpeval, err := exec.LookPath("pomdpeval")
	envtest.Need(t, "pomdpeval", err == nil)
	// A flat model, one that splits into blocks, and one with a fully observed variable.
	for _, file := range []string{"paint.95.pomdp", "lambda-tmaze5.pomdp", "spec-rocksample-1x3.pomdpx"} {
		t.Run(file, func(t *testing.T) {
			m, path := envtest.Model(t, file), filepath.Join(t.TempDir(), "ours.policy")
			solution := solveExactly(t, m)
			if err := os.WriteFile(path, []byte(mustWrite(t, solution.Policy, m, policyfile.APPL)), 0o600); err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), pomdpeval, envtest.ModelPath(t, file),
				"--policy-file", path, "--simLen", "200", "--simNum", "500", "--srand", "1").CombinedOutput()
			found := regexp.MustCompile(`\(([-\d.e]+), ([-\d.e]+)\)`).FindSubmatch(output)
			if err != nil || found == nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			low, _ := strconv.ParseFloat(string(found[1]), 64)
			high, _ := strconv.ParseFloat(string(found[2]), 64)
			if t.Logf("ours %v, theirs %v to %v", solution.Lower, low, high); math.Abs(solution.Lower-(low+high)/2) > high-low+1e-3 {
				t.Error("the values differ by more than twice the interval's radius")
			}
		})
	}
}
