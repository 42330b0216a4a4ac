package program_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/program"
)

const tiger = `description = "Listen for the tiger, then open the other door."
params = {"accuracy": 0.85}
discount = 0.95
actions = ["listen", "open-left", "open-right"]
SIDES = ["left", "right"]

def start(p):
    return {"tiger": uniform(SIDES)}

def step(p, s, action):
    if action == "listen":
        return outcome(s, reward = -1)
    return outcome(start(p), reward = -100 if action == "open-" + s["tiger"] else 10)

def observe(p, action, s):
    if action != "listen":
        return uniform(SIDES)
    return chance({side: p.accuracy if side == s["tiger"] else 1 - p.accuracy for side in SIDES})
`

type params = map[string]any

func build(t *testing.T, source string, given params) *envs.Model {
	t.Helper()
	m, err := problem.File(source).Model(t.Context(), problem.Problem{Params: given}, envs.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// oneStep is a program of three lines and then the given body of step.
func oneStep(body ...string) string {
	return "actions, discount = [\"go\"], 0.9\ndef start(p): return {\"x\": 0}\ndef step(p, s, action):\n    " + strings.Join(body, "\n    ") + "\n"
}

func TestTigerIsTheBuiltInOne(t *testing.T) {
	for _, given := range []params{nil, {"accuracy": "3/5"}} {
		m := build(t, tiger, given)
		if m.Hash() != envtest.BuiltIn(t, "tiger", given).Hash() {
			t.Errorf("with %v it is another model", given)
		}
		if names := m.States.Names(); !slices.Equal(names, []string{"tiger=left", "tiger=right"}) || m.States.Variables()[0].Name != "tiger" {
			t.Errorf("the states are %q", names)
		}
	}
}

func TestAProgramAsPeopleSaveIt(t *testing.T) {
	want := build(t, tiger, nil).Hash()
	for name, text := range map[string]string{
		"CRLF":         strings.ReplaceAll(tiger, "\n", "\r\n"),
		"CR":           strings.ReplaceAll("# tiger\n"+tiger, "\n", "\r"),
		"BOM":          "\ufeff" + tiger,
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(tiger, ""), "\x00") + "\x00",
		"Windows-1252": "# caf\xe9\n" + tiger,
		"tabs":         strings.ReplaceAll(tiger, "    ", "\t"),
		"docstring":    `"""Tiger."""` + "\n" + strings.TrimSpace(tiger),
	} {
		if build(t, text, nil).Hash() != want {
			t.Errorf("%s: it is another model", name)
		}
	}
}

func TestOtherFormatsAreNotPrograms(t *testing.T) {
	for _, text := range []string{"", "# x = 1\ndiscount: 0.9", "<pomdpx>\ndef step(", `{"x": "def step("}`, "// x = 1\n{}", "states: a=1"} {
		if program.Detect([]byte(text)) {
			t.Errorf("%q was taken for a program", text)
		}
	}
}

func TestValuesAreSortedAndComeBackUnchanged(t *testing.T) {
	sorted := []string{"False", "True", "-1000000000000", "-2.5", "-1", "0", "1e-09", "2", "10", "9007199254740991",
		`"a"`, `"ab"`, `"b"`, `"é"`, "()", "(None,)", "(1,)", `(1,"a")`, "(1,(2,3))", "(2,0)"}
	shuffled := slices.Clone(sorted)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	m := build(t, fmt.Sprintf(`actions, discount = [0], 1
SORTED = [%s]
def start(p): return uniform([%s, 2.0, -0.0])
def step(p, s, action): return outcome(s, reward = [repr(value) for value in SORTED].index(repr(s)))
`, strings.Join(sorted, ", "), strings.Join(shuffled, ", ")), nil)
	if m.States.Len() != len(sorted) {
		t.Fatalf("the states are %q", m.States.Names())
	}
	for state, text := range sorted {
		if name := strings.NewReplacer(`"`, "", ",)", ")").Replace(text); m.States.Name(state) != name || m.Reward(state, 0) != float64(state) {
			t.Errorf("state %d is %s, and came back as value %v; want %s", state, m.States.Name(state), m.Reward(state, 0), name)
		}
	}
}

func TestFieldsAreDrawnIndependentlyAndKeepTheirOrder(t *testing.T) {
	m := build(t, `actions, discount = ["go"], 1
def start(p): return [
    outcome({"y": chance({1: 0.25, 2: 0.75}), "x": (uniform(["a", "b"]), 0)}, prob = 0.8),
    outcome({"x": ("a", 0), "y": 1}, prob = 0.2),
    outcome({"x": "never", "y": 9}, prob = 1 - 0.9 - 0.1),
]
def step(p, s, action): return outcome("done", reward = s.values()[0], terminated = True)
def render(p, s): return "at %d" % s["y"]
`, nil)
	if names := m.States.Names(); !slices.Equal(names, []string{"done", "y=1,x=(a,0)", "y=1,x=(b,0)", "y=2,x=(a,0)", "y=2,x=(b,0)"}) {
		t.Fatalf("the states are %q", names)
	}
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-15 }
	if start := m.Start().Dense(5); !slices.EqualFunc(start, []float64{0, 0.3, 0.1, 0.3, 0.3}, near) {
		t.Errorf("the start is %v", start)
	}
	if y := m.States.Variables()[0]; y.Of(0) != envs.NoValue || !slices.EqualFunc(m.Start().Marginal(y), []float64{0.4, 0.6}, near) {
		t.Errorf("the marginal of %s is %v", y.Name, m.Start().Marginal(y))
	}
	if value := envtest.ExhaustiveValue(m, 3); !near(value, 1.6) || !m.IsMDP() || m.Render(3) != "at 2\n" || m.Render(0) != "done\n" {
		t.Errorf("the value is %v, and the pictures %q and %q", value, m.Render(3), m.Render(0))
	}
}

func TestAStateThatEndsOneStepMayGoOnAfterAnother(t *testing.T) {
	m := build(t, `actions, discount = ["quit", "go"], 1
horizon = lambda p: 3
def start(p): return 0
def offered(p, s): return actions if s == 0 else ["quit"]
def step(p, s, action): return outcome(s + 1, reward = 5 * s, terminated = action == "quit")
`, nil)
	if value := envtest.ExhaustiveValue(m, m.Horizon); value != 5 || m.States.Len() != 3 || m.Offers(1, 1) {
		t.Errorf("the value is %v, with the states %q", value, m.States.Names())
	}
}

func TestAnOutcomesOwnObservationComesBeforeObserve(t *testing.T) {
	m := build(t, oneStep(
		`n = dict(s)`,
		`first = outcome(n, prob = 0.5, reward = 1, observation = uniform(["own", "own"]))`,
		`n["x"] = 1`,
		`return [first, outcome(n, prob = 0.5)]`,
	)+"def observe(p, action, s): return {\"x\": s[\"x\"]}\ndef first_observation(p, s): return \"hello\"\n", nil)
	var shown []string
	for _, transition := range m.Transitions(0, 0) {
		readings := m.Readings(transition.Sensor())
		shown = append(shown, fmt.Sprint(m.States.Name(int(transition.Next)), " ", m.Observations.Name(readings[0].Observation), " ", len(readings)))
	}
	if !slices.Equal(shown, []string{"x=0 own 1", "x=1 x=1 1"}) || m.Observations.Name(m.FirstReadings(0)[0].Observation) != "hello" {
		t.Errorf("the step shows %q", shown)
	}
}

func TestParametersKeepTheTypesOfTheirDefaults(t *testing.T) {
	source := `params = {"n": 3, "x": 0.5, "on": False, "word": "a", "list": [1, 2], "map": ["ab"], "at": [(0, 1.0)],
    "size": param(2, "how large", min = 0), "side": param("left", choices = ["left", "right"])}
` + oneStep(`print([getattr(p, name) for name in params])`, `return outcome(s)`)
	for want, given := range map[string]params{
		`[3, 0.5, False, "a", [1, 2], ["ab"], [(0, 1.0)], 2, "left"]`:   nil,
		`[2.5, 0.5, False, "a", [1, 2], ["ab"], [(0, 1.0)], 2, "left"]`: {"n": 2.5},
		`[4, 1.0, True, "7", [3, 0.5], ["c", "d"], [(2, 3.0), (4, 5.0)], 0, "right"]`: {
			"n": 4.0, "x": "1", "on": "true", "word": 7, "list": "3,1/2", "map": "c/d", "at": [][]int{{2, 3}, {4, 5}}, "size": "0", "side": "right",
		},
	} {
		if got := build(t, source, given).Warnings; len(got) != 1 || got[0] != "line 6 printed: "+want {
			t.Errorf("%v gave %q", given, got)
		}
	}
	for want, given := range map[string]params{
		`no parameter "sise" (did you mean "size"?)`: {"sise": 1},
		"must be an integer from 0":                  {"size": -1},
		"must be one of left, right":                 {"side": "up"},
		"must be a number":                           {"x": "inf"},
		"must be a value in JSON":                    {"at": "[("},
	} {
		_, err := problem.File(source).Model(t.Context(), problem.Problem{Params: given}, envs.Limits{})
		if envs.CodeOf(err) != envs.InvalidRequest || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v", given, err)
		}
	}
}

func TestAMisspeltFunctionIsPointedOut(t *testing.T) {
	m := build(t, strings.Replace(tiger, "def observe", "def observation", 1), nil)
	if want := `line 15: observation is never used (did you mean "observe"?)`; !slices.Equal(m.Warnings, []string{want}) {
		t.Errorf("the warnings are %q", m.Warnings)
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	const inStep = `in step, for state "x=0" and action "go": `
	fine := oneStep("return outcome(s)")
	for _, c := range [][2]string{
		{oneStep(`return outcome(s["y"])`), "line 4: " + inStep + `key "y" not in dict`},
		{oneStep(`x = s["x"]`, `return outcome({"x": x + 1}, reward = 1 / (2 - x))`), `line 5: in step, for state "x=2" and action "go": floating-point division by zero`},
		{oneStep(`return helper()`) + "def helper():\n    fail(\"no\")", "line 6: " + inStep + "fail: no"},
		{oneStep(`s["x"] = 1`), "line 4: " + inStep + "cannot insert into frozen hash table: states and globals cannot be changed"},
		{oneStep(`actions.append(1)`), "line 4: " + inStep + "append: cannot append to frozen list"},
		{oneStep(`pass`), "line 3: " + inStep + "expected an outcome(...) or a list of them, found None"},
		{oneStep(`return []`), "line 3: " + inStep + "the probabilities of the outcomes sum to 0, not 1"},
		{oneStep(`return [outcome(s, prob = 0.5), outcome(s, prob = 0.4)]`), "line 4: " + inStep + "the probabilities of the outcomes sum to 0.9"},
		{oneStep(`return outcome(s, prob = -0.1)`), "line 4: " + inStep + `outcome: for parameter "prob": a probability must be`},
		{oneStep(`return outcome(s, reward = float("nan"))`), "line 4: " + inStep + "the reward is NaN"},
		{oneStep(`return outcome({"x": chance({0: 0.5, 1: 0.6})})`), "line 4: " + inStep + "chance: the probabilities sum to 1.1"},
		{oneStep(`return outcome({"x": uniform([])})`), "line 4: " + inStep + "uniform: there are no values"},
		{oneStep(`return outcome(s, reward = 1 if uniform([0, 1]) else 0)`), "line 4: " + inStep + "chance is not drawn"},
		{oneStep(`return outcome(s, reward = 1 if uniform([0, 1]) == 1 else 0)`), "line 4: " + inStep + "chance is not drawn"},
		{oneStep(`return outcome(s, reward = 1 if uniform([0, 1]) == uniform([0, 1]) else 0)`), "line 4: " + inStep + "chance is not drawn"},
		{oneStep(`return outcome({"x": "saw %s" % uniform([0, 1])})`), "line 4: " + inStep + "chance is not drawn"},
		{oneStep(`return outcome(dict(s, z = 1))`), "line 4: " + inStep + `the state has the fields ["x", "z"], but an earlier one had ["x"]`},
		{oneStep(`return outcome({"x": [1]})`), "line 4: " + inStep + "the state cannot hold a list"},
		{oneStep(`return outcome({"x": 1 << 60})`), "line 4: " + inStep + "a number in the state must be finite"},
		{oneStep(`return outcome({"x": "0"})`), `two values of the states' field x, 0 and "0", would have the same name`},
		{oneStep(`a = outcome(s, prob = 0.5)`, `return [a, outcome(s, prob = 0.5, observation = 1)]`), "line 4: " + inStep + "this outcome has no observation"},
		{fine + "def observe(p, action, s):\n    pass", `line 5: in observe, for state "x=0" and action "go": the observation is None`},
		{fine + "def observe(p, s): return 1", "line 5: in observe, for state \"x=0\" and action \"go\": function observe accepts 2 positional arguments"},
		{fine + "def render(p, s): return 1", `line 5: in render, for state "x=0": expected a string`},
		{fine + "def offered(p, s): return [\"stop\"]", `line 5: in offered, for state "x=0": "stop" is not one of the actions`},
		{fine + "def offered(p, s): return actions\ndef observe(p, action, s): return 1", "line 5: only an MDP may define offered"},
		{fine + "def first_observation(p, s): return 1", "line 5: first_observation needs observe"},
		{fine + `legend = ["G"]`, "line 5: the legend must be a dict"},
		{fine + `legend = {"G": ("home", "gaol")}`, `line 5: the legend maps one character to a text, or to (text, "goal")`},
		{fine + `legend = {"Go": "home"}`, "line 5: the legend maps one character"},
		{fine + "horizon = 2.5", "line 5: the horizon must be None or a whole number"},
		{fine + "params = {\"a b\": 1}", `line 5: the parameter "a b" needs a name`},
		{fine + "params = {\"a\": param(2, max = 1)}", "line 5: param: the default 2 is not a number up to 1"},
		{fine + "\x00horizon = 2", "line 5: the program holds a NUL byte"},
		{fine + "x = 2 ** 3", "use math.pow"},
		{fine + "x = 1 if 1 < 2 < 3 else 0", "write a < b and b < c"},
		{fine + "x = sum(i for i in [1])", "square brackets"},
		{fine + "x = 1 is None", "use == or !="},
		{fine + `x = f"{1}"`, "f-string"},
		{fine + "def f(a: int): pass", "no type annotations"},
		{fine + "def f(a) -> int: pass", "no type annotations"},
		{strings.ReplaceAll(fine, " ", "\u00a0"), `line 1: unexpected input character '\u00a0': copied text`},
		{fine + "def f(a):\r\n    while a:\r        a -= 1\n\treturn a", "line 8: the block is indented with both tabs and spaces"},
		{"import math\n" + fine, "there are no imports"},
		{"load(\"other.star\", \"x\")\n" + fine, "line 1: cannot load other.star: a program is one file"},
		{fine + "x = open(\"f\")", "line 5: undefined: open"},
		{fine + "x = time.now()", "line 5: undefined: time"},
		{"discount 0.9\n" + fine, "line 1: got float literal"},
		{strings.Replace(fine, "0.9", "2", 1), "line 1: the discount must be a number from 0 to 1"},
		{strings.Replace(fine, `"go"`, `"go", "go"`, 1), `line 1: the action "go" is listed twice`},
		{strings.Replace(fine, "def start", "def stars", 1), "line 2: the program defines stars, but no start"},
		{"discount = 1\nactions = [1]", "the program defines no start(p)"},
	} {
		if !program.Detect([]byte(c[0])) {
			t.Errorf("%s\nwas not taken for a program", c[0])
		}
		_, err := program.Program{Source: []byte(c[0]), Trusted: true}.Build(t.Context(), nil, envs.Limits{})
		if envs.CodeOf(err) != envs.InvalidModel || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\ngave %v\nwant %s", c[0], err, c[1])
		}
	}
}
