package policyfile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

func ExampleRead() {
	m, _ := catalog.Make("four-state", nil, envs.Limits{})
	p, _ := policyfile.Read([]byte(`{"states": {"s1": "stay", "*": "right"}}`), m)
	fmt.Println(p.Kind(), m.Actions.Name(p.(*policy.Table).Action(1, 0)))
	// Output: table right
}

func mustRead(t *testing.T, text string, m *envs.Model) policy.Policy {
	t.Helper()
	p, err := policyfile.Read([]byte(text), m)
	if err != nil {
		t.Fatalf("%v in\n%.300s", err, text)
	}
	return p
}

func mustWrite(t *testing.T, p policy.Policy, m *envs.Model, format policyfile.Format) string {
	t.Helper()
	var out strings.Builder
	if err := policyfile.Write(&out, p, m, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func samePolicy(x, y policy.Policy) bool {
	v, isVectors := x.(*policy.Vectors)
	if w, ok := y.(*policy.Vectors); ok && isVectors {
		return reflect.DeepEqual([]any{v.Blocks, v.Stages, v.Graph}, []any{w.Blocks, w.Stages, w.Graph})
	}
	return reflect.DeepEqual(x, y)
}

// awkwardVectors have values that need every digit, of all sizes.
func awkwardVectors(count, width int) []policy.Vector {
	random, vectors := rand.New(rand.NewPCG(uint64(count), 1)), make([]policy.Vector, count)
	for i := range vectors {
		vectors[i].Action = random.IntN(3)
		for range width {
			vectors[i].Values = append(vectors[i].Values, random.NormFloat64()*[]float64{1, 1e-300, 1e25}[random.IntN(3)])
		}
	}
	return vectors
}

func TestJSONHoldsEveryKindToTheLastBit(t *testing.T) {
	tiger := envtest.BuiltIn(t, "tiger", nil)
	nodes := []policy.Node{{Name: "é \"x\"", Action: 0, Next: []int{1, policy.NoNode}}, {Action: 2, Next: []int{0, 0}}}
	withGraph := policy.NewDenseVectors(2, [][]policy.Vector{awkwardVectors(2, 2)})
	withGraph.Graph = &policy.Controller{Nodes: nodes}
	for name, p := range map[string]policy.Policy{
		"table":           &policy.Table{Stages: [][]int32{{2, 1}}},
		"staged table":    &policy.Table{Stages: [][]int32{{0, 0}, {2, 1}}},
		"on states":       &policy.Reactive{OnState: true, Probs: [][]float64{{1, 0, 0}, {0, 1, 0}}},
		"on observations": &policy.Reactive{Probs: [][]float64{{0.1, 0.2, 0.7}, {1. / 3, 1. / 3, 1. / 3}, {1, 0, 0}}},
		"controller":      &policy.Controller{Nodes: nodes, Start: []int{policy.NoNode, policy.NoNode, 1}},
		"best start":      &policy.Controller{Nodes: nodes},
		"mealy": &policy.Mealy{Start: 1, Nodes: []policy.MealyNode{
			{Name: "1", Choices: map[int][]policy.Choice{2: {{Action: 0, Next: 1, Prob: 1. / 3}, {Action: 2, Next: 0, Prob: 2. / 3}}}},
			{Name: "0", Choices: map[int][]policy.Choice{}},
		}},
		"window": policy.NewWindow(tiger, []policy.WindowEntry{
			{Observations: []int{2, 2}, Probs: []float64{1, 0, 0}}, {Observations: []int{2, 0}, Probs: []float64{0.1, 0.2, 0.7}},
		}),
		"with a graph": withGraph,
		"packed":       policy.NewDenseVectors(2, [][]policy.Vector{awkwardVectors(3, 2), awkwardVectors(15_000, 2)}),
		"blocks": policy.NewVectors(2, [][]int32{{0, 1}, {1}},
			[][][]policy.Vector{{nil, awkwardVectors(2, 1)}, {awkwardVectors(3, 2), nil}}),
	} {
		text := mustWrite(t, p, tiger, policyfile.JSON)
		if strictjson.Check([]byte(text)) != nil || !samePolicy(p, mustRead(t, text, tiger)) || strings.Contains(text, "packed") != (name == "packed") {
			t.Errorf("%s did not survive as\n%.300s", name, text)
		}
	}
}

// Files that users have stored must always open: never change this one.
func TestVersionOneStillOpens(t *testing.T) {
	const stored = `{"version":1,"kind":"vectors","model":{"states":2,"actions":3},"blocks":[[0,1]],
		"vectors":[[{"actions":[1],"values":[[0.5,-2]]}],[{"actions":[2],"packed":"AAAAAAAA8D8AAAAAAAAAwA=="}]]}`
	want := policy.NewDenseVectors(2, [][]policy.Vector{{{Action: 1, Values: []float64{0.5, -2}}}, {{Action: 2, Values: []float64{1, -2}}}})
	if got := mustRead(t, stored, envtest.BuiltIn(t, "tiger", nil)); !samePolicy(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestPoliciesWrittenByHand(t *testing.T) {
	m := envtest.BuiltIn(t, "two-state", nil)
	reactive := &policy.Reactive{Probs: [][]float64{{0, 1}, {0.25, 0.75}, {1, 0}}}
	controller := &policy.Controller{
		Nodes: []policy.Node{{Name: "wait", Action: 0, Next: []int{1, 0}}, {Name: "move", Action: 1, Next: []int{0, 0}}},
		Start: []int{0, 0, 0},
	}
	stay, mixed := []policy.Choice{{Prob: 1}}, []policy.Choice{{Prob: 0.25}, {Action: 1, Next: 1, Prob: 0.75}}
	mealy := &policy.Mealy{Nodes: []policy.MealyNode{
		{Name: "a", Choices: map[int][]policy.Choice{0: stay, 1: mixed, 2: stay}}, {Name: "b", Choices: map[int][]policy.Choice{0: stay}},
	}}
	window := policy.NewWindow(m, []policy.WindowEntry{{Observations: []int{2, 1}, Probs: []float64{0, 1}}, {Observations: []int{1, 0}, Probs: []float64{0.5, 0.5}}})
	for text, want := range map[string]policy.Policy{
		`{"nodes": {"a": {"on": {"*": "stay", "1": [{"action": 0, "prob": 0.25}, {"action": "switch", "next": "b", "prob": 0.75}, {"action": 1, "prob": 0}]}},
			"b": {"on": [{"action": "stay", "next": "a"}, null, null]}}}`: mealy,
		`{"windows": [{"observations": ["start", "1"], "action": "switch"},
			{"observations": [1, 0], "action": {"stay": 0.5, "switch": 0.5}}]}`: window,
		`{"states": ["switch", 0]}`:                                                        &policy.Table{Stages: [][]int32{{1, 0}}},
		`{"kind": "table", "states": {"*": 1, "1": 0}}`:                                    &policy.Table{Stages: [][]int32{{1, 0}}},
		`{"states": [1.0, [0.5, 0.5]]}`:                                                    &policy.Reactive{OnState: true, Probs: [][]float64{{0, 1}, {0.5, 0.5}}},
		`["switch", [0.25, 0.75], "stay"]`:                                                 reactive,
		`{"observations": {"start": "stay", "0": 1, "*": {"stay": 0.25, "switch": 0.75}}}`: reactive,
		`{"nodes": {"wait": {"action": "stay", "next": {"0": "move", "*": "wait"}}, "move": {"action": 1, "next": "wait"}}}`:    controller,
		`{"start": "wait", "nodes": [{"name": "wait", "action": 0, "next": [1, 0]}, {"name": "move", "action": 1, "next": 0}]}`: controller,
	} {
		quoted, _ := json.Marshal(text)
		commented := "// caf\xe9\n" + text[:len(text)-1] + ", /* the end */" + text[len(text)-1:]
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text + "\r\n")
		for _, saved := range []string{text, "\ufeff\n\t" + text, string(quoted), utf16, commented} {
			if got := mustRead(t, saved, m); !samePolicy(got, want) {
				t.Errorf("%q gave %+v, want %+v", saved, got, want)
			}
		}
	}
}

func TestNamesMayBeInWindows1252(t *testing.T) {
	got := mustRead(t, "{\"nodes\": {\"caf\xe9\": {\"action\": 0, \"next\": 0}}}", envtest.BuiltIn(t, "tiger", nil))
	if name := got.(*policy.Controller).Nodes[0].Name; name != "café" {
		t.Errorf("the node is named %q", name)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for env, cases := range map[string]map[string]string{
		"four-state": {
			`{"states": {"s1": "rihgt"}}`:                          `state "s1": unknown action "rihgt"`,
			`{"states": {"s1": "right"}}`:                          `no action for state "s2"`,
			`{"states": {"s1": "left", "s2": "left"}}`:             `state "s1": action "left" is not offered`,
			`{"states": {"*": "stay"}}`:                            `"*", for state "s2": action "stay" is not offered`,
			`{"states": {"*": {"right": 0.5, "left": 0.5}}}`:       `action "left" is not offered`,
			`{"states": {"s1": "right", "0": "stay"}}`:             `state "s1" is given twice`,
			`{"states": {"*": {"right": 0.9}}}`:                    "sum to 0.9,",
			`{"states": {"*": {"right": 2, "left": -1}}}`:          "expected a probability",
			`["right", "right"]`:                                   "has 2 entries, but needs one for each of the 4 states",
			`{"stages": [{"*": "right"}, {"*": {"right": 1}}]}`:    "stage 1: a table with stages takes single actions",
			"{\n\"state\": {}}":                                    `line 2: unknown field "state" (did you mean "states"?)`,
			"{\n\"states\": [0,\n}}":                               "line 3: malformed JSON",
			`{"version": 3, "future": 1}`:                          "version 3",
			`{"kind": "vectors", "states": {}}`:                    `has the kind "table"`,
			`{"states": {"s1": 0, "s1": 1}}`:                       `line 1: states: "s1" is given twice`,
			`{}`:                                                   "exactly one of",
			`{"model": {"states": 9, "actions": 3}, "states": []}`: "for a model with 9 states",
			" \n": "empty",
		},
		"tiger": {
			`{"observations": {"0": 0, "1": 0}}`:                   `no action for observation "start"`,
			`{"nodes": {"a": {"action": 0, "next": "b"}}}`:         `node "a": unknown node "b"`,
			`{"nodes": {"a": {"action": 0, "nxt": "a"}}}`:          `(did you mean "next"?)`,
			`{"nodes": [{"on": {"*": 0}}, {"action": 0}]}`:         `node "1": either every node has "on"`,
			`{"start": [0], "nodes": [{"on": {"*": 0}}]}`:          "takes one node as its start",
			`{"nodes": [{"on": {"start": [0, 1]}}]}`:               `observation "start": the actions' probabilities sum to 2`,
			`{"nodes": [{"on": {"*": {"next": 0}}}]}`:              `"*": a choice needs an "action"`,
			`{"nodes": [{"on": {"*": {"action": 0, "next": 1}}}]}`: "unknown node 1",
			`{"windows": []}`: "no window",
			`{"windows": [{"observations": ["begin"], "action": 0}]}`:                                   `window 0: unknown observation "begin"`,
			`{"windows": [{"observations": [0]}]}`:                                                      `needs its "observations" and an "action"`,
			`{"windows": [{"observations": [0], "action": 0}, {"observations": [0], "action": 1}]}`:     "given twice",
			`{"windows": [{"observations": [0, 0], "action": 0}, {"observations": [0], "action": 1}]}`:  "window 1: it has 1 observations",
			`{"nodes": [{"next": 0}]}`:                                                                  "has no action",
			`{"vectors": [[{"actions": [0], "values": [[1, 2, 3]]}]]}`:                                  "3 values, but the model needs 2",
			`{"vectors": [[{"actions": [3], "values": [[1, 2]]}]]}`:                                     "unknown action 3",
			`{"vectors": [[{"actions": [0], "packed": "AAAA"}]]}`:                                       `"packed" must`,
			`{"blocks": [[0], [1]], "vectors": [[{"actions": [0], "values": [[1]]}, {"actions": []}]]}`: "no vector for a start",
			"0\n1 2\n\n1\n1,5 2,5\n":                                                                    `line 5: expected a number, found "1,5": write a decimal point`,
			"0\r1 nan\r":                                                                                "line 2: the vector holds NaN",
			"0\n1 2\n1\n":                                                                               "line 3: the file ends",
			"0 0 0 1\n1 0 0 2\n":                                                                        "line 2: the graph is not closed",
			"0 0 0\n":                                                                                   "line 1: a policy graph's line needs",
			"# old\n{ policyType => \"MaxPlanesLowerBound\" }":                                          "old text policy format",
			`<pomdpx/>`: `this is "pomdpx"`,
			`<Policy><AlphaVector vectorLength="2" numObsValue="1"><Vector action="0" obsValue="0">1 2`: "not valid XML",
			`<Policy><AlphaVector vectorLength="1" numObsValue="2"/></Policy>`:                          "needs fully observed variables",
			`<Policy><AlphaVector vectorLength="2" numObsValue="1" numVectors="4"/></Policy>`:           "declares 4 vectors but holds 0",
		},
	} {
		m := envtest.BuiltIn(t, env, nil)
		for text, want := range cases {
			if p, err := policyfile.Read([]byte(text), m); p != nil || envs.CodeOf(err) == "" || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\ngave %v\nwant %s", text, err, want)
			}
		}
	}
}

func TestAWindowIsDrawnAsItsController(t *testing.T) {
	m := envtest.BuiltIn(t, "tiger", nil)
	drawing := mustWrite(t, mustRead(t, `{"windows": [{"observations": ["start", "start"], "action": "listen"},
		{"observations": ["start", "hear-left"], "action": {"listen": 0.25, "open-right": 0.75}}]}`, m), m, policyfile.Graphviz)
	for _, want := range []string{
		`n0 -> n0 [label="start / listen"]`, `n0 -> n1 [label="hear-left / listen (0.25)\nhear-left / open-right (0.75)"]`, `n1 [label="hear-left"]`,
	} {
		if !strings.Contains(drawing, want) {
			t.Errorf("no %s in\n%s", want, drawing)
		}
	}
}

// FuzzRead wants a named error, or a policy that survives being saved.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"states": {"*": "right", "s1": {"right": 0.5, "stay": 0.5}}}`, `{"stages": [[0, 0, 0, 0], {"*": 0}]}`, `[0, [0, 1, 0], 2]`,
		`{"nodes": [{"on": {"*": [{"action": 0, "next": 0, "prob": 1}]}}]}`, `{"windows": [{"observations": ["start", 0], "action": [1, 0, 0]}]}`,
		`{"start": {"*": "a"}, "nodes": {"a": {"action": 0, "next": {"0": "a"}}}}`,
		`{"blocks": [[0, 1]], "vectors": [[{"actions": [2], "packed": "AAAAAAAA8D8AAAAAAAAAwA=="}]], "graph": [{"action": 0, "next": 0}]}`,
		`{"vectors": [[{"actions": [0], "values": [[1, 2]]}]]}`, "0\n1.5 -2e3\n\n1\n0 0\n", "0 1  1 -\n1 0  0 X\n",
		`<Policy><AlphaVector vectorLength="2" numObsValue="1"><Vector action="0" obsValue="0">1 2</Vector>` +
			`<SparseVector action="1" obsValue="0"><Entry>1 3</Entry></SparseVector></AlphaVector></Policy>`,
	} {
		f.Add([]byte(seed))
	}
	models := []*envs.Model{envtest.BuiltIn(f, "tiger", nil), envtest.BuiltIn(f, "four-state", nil)}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, m := range models {
			p, err := policyfile.Read(data, m)
			if err != nil {
				if envs.CodeOf(err) == "" {
					t.Fatalf("the error has no code: %v", err)
				}
				continue
			}
			if !samePolicy(p, mustRead(t, mustWrite(t, p, m, policyfile.JSON), m)) {
				t.Fatal("the policy changed when it was saved")
			}
			for _, format := range []policyfile.Format{policyfile.Alpha, policyfile.Graph, policyfile.APPL, policyfile.Graphviz} {
				var out bytes.Buffer
				if err := policyfile.Write(&out, p, m, format); err != nil && out.Len() > 0 {
					t.Fatalf("%s refused, but wrote %q", format, out.Bytes())
				}
			}
		}
	})
}

func BenchmarkJSONVectors(b *testing.B) {
	const states = 1000
	m := envtest.RandomPOMDP(1, envtest.Shape{States: states, Actions: 3})
	p := policy.NewDenseVectors(states, [][]policy.Vector{awkwardVectors(4000, states)})
	data, _ := policyfile.Marshal(p, m)
	for name, run := range map[string]func() error{
		"write": func() error { _, err := policyfile.Marshal(p, m); return err },
		"read":  func() error { _, err := policyfile.Read(data, m); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.SetBytes(int64(len(data))); b.Loop(); {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
