package modelfile_test

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

var tigers = []string{"tiger.pomdp", "tiger.pomdpx", "tiger.json"}

func TestFormatsAgree(t *testing.T) {
	for _, name := range tigers {
		wantClose(t, name, envtest.ExhaustiveValue(read(t, sample(t, name)), 3), tigerAtThree, 1e-12)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, name := range tigers {
		clean := edited(t, sample(t, name), "left", "voilà")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		windows, _ := charmap.Windows1252.NewEncoder().String(clean)
		for variant, text := range map[string]string{
			"byte-order mark": "\ufeff" + clean,
			"UTF-16":          utf16,
			"Windows-1252":    windows,
			"CRLF":            edited(t, clean, "\n", "\r\n"),
			"CR":              edited(t, clean, "\n", "\r"),
			"tabs":            edited(t, clean, " ", "\t"),
			"padding":         "\n  " + strings.TrimSpace(clean),
			"exponents":       edited(t, clean, "0.85", "8.5E-1", "-100", "-1e+2"),
			"rounded rows":    edited(t, clean, "0.5", "0.4999"),
			"case":            strings.NewReplacer("iscount", "ISCOUNT", "T:", "t:", "identity", "Identity").Replace(clean),
			"odd comments": strings.NewReplacer("The tiger", "\xff\x00 -- <&:", "{\n  \"discount", "{ // \xff\n /* , */ \"discount").
				Replace(clean),
		} {
			t.Run(name+"/"+variant, func(t *testing.T) {
				m := read(t, text)
				wantClose(t, "the value", envtest.ExhaustiveValue(m, 3), tigerAtThree, 1e-12)
				if m.States.Name(0) != "voilà" {
					t.Errorf("the first state is %q", m.States.Name(0))
				}
			})
		}
		wantRefusal(t, edited(t, clean, "0.95", "0,95"), envs.InvalidModel, `^line [24]: .*decimal comma`)
		wantRefusal(t, edited(t, clean, "0.85", "0,85", "0.15", "0,15"), envs.InvalidModel, `^line (13|14|20): .*decimal comma`)
	}
}

func TestWhatHappenedToAWholeFileIsNamed(t *testing.T) {
	clean := sample(t, "tiger.pomdp")
	unmarked, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(clean)
	for text, says := range map[string]string{
		"\x1f\x8b\x08\x00\x00":     "compressed",
		unmarked:                   "UTF-8",
		edited(t, clean, "\n", ""): "[data_binary]",
		"version https://git-lfs.github.com/spec/v1\nsize 12\n": "Git LFS",
		"```pomdp\n" + clean + "```\n":                          "Markdown fence",
		"--x\r\nContent-Disposition: form-data\r\n\r\n" + clean: "form",
	} {
		wantRefusal(t, text, envs.InvalidModel, says)
	}
}

func TestEveryTruncationIsAnErrorOrAModel(t *testing.T) {
	for _, name := range tigers {
		text := sample(t, name)
		for end := range len(text) {
			if m, err := modelfile.Read([]byte(text[:end]), envs.Limits{}); m == nil && envs.CodeOf(err) != envs.InvalidModel {
				t.Fatalf("%s cut at %d: %v", name, end, err)
			}
		}
	}
}

func coins(count int, transition string) string {
	var variables, start, moves strings.Builder
	const table = `<CondProb><Var>%s%d</Var><Parent>%s</Parent><Parameter>
		<Entry><Instance>%s</Instance><ProbTable>uniform</ProbTable></Entry></Parameter></CondProb>`
	for i := range count {
		fmt.Fprintf(&variables, `<StateVar vnamePrev="p%d" vnameCurr="c%[1]d"><NumValues>2</NumValues></StateVar>`, i)
		fmt.Fprintf(&start, table, "p", i, "null", "-")
		fmt.Fprintf(&moves, table, "c", i, "a", transition)
	}
	return `<pomdpx><Variable><ActionVar vname="a"><NumValues>1</NumValues></ActionVar>` + variables.String() +
		"</Variable><InitialStateBelief>" + start.String() + "</InitialStateBelief><StateTransitionFunction>" +
		moves.String() + "</StateTransitionFunction></pomdpx>"
}

func TestOversizedModelsAreRefusedBeforeTheyAreStored(t *testing.T) {
	const large = "states: 400000 actions: 2 observations: 400000\n"
	var columns strings.Builder
	for column := range 300 {
		fmt.Fprintf(&columns, "T: * : * : %d 0.001\n", column)
	}
	for text, flag := range map[string]string{
		"states: 2000000000\nactions: 2\nT: * identity":                                  "max_states",
		"states: 99999999999999999999999":                                                "max_states",
		"states: 4000000 actions: 4000000 T: * identity":                                 "max_entries",
		large + "T: * uniform":                                                           "max_entries",
		large + "T: * : * : * 0.0000025":                                                 "max_entries",
		large + "T: * : * reset":                                                         "max_entries",
		large + "T: * : * : 0 1 O: * uniform":                                            "max_entries",
		"states: 400000 actions: 1\n" + columns.String():                                 "max_entries",
		`{"states": 2e9, "actions": 1}`:                                                  "max_states",
		`{"states": 400000, "actions": 2, "transitions": {"*": {"*": "uniform"}}}`:       "max_entries",
		`{"states": 400000, "actions": 2, "transitions": {"*": {"*": {"reset": true}}}}`: "max_entries",
		coins(64, "* -"):                                                                 "max_states",
		coins(20, "* -"):                                                                 "max_entries",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantRefusal(t, text, envs.LimitExceeded, flag)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 50<<20 {
			t.Errorf("%d MB were allocated for %.80q", allocated>>20, text)
		}
	}
}

func TestLimitsAreTheCallers(t *testing.T) {
	for _, name := range tigers {
		for limits, want := range map[envs.Limits]envs.Code{
			{States: 2}: envs.LimitExceeded, {Entries: 9}: envs.LimitExceeded, {States: 3, Entries: 20}: "",
		} {
			if _, err := modelfile.Read([]byte(sample(t, name)), limits); envs.CodeOf(err) != want {
				t.Errorf("%s within %+v: %v", name, limits, err)
			}
		}
	}
}

func TestTheManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	const walkingToWork = -1 + 0.9*(-1+0.9*0.9*10-0.1*50)
	const takingTheBus = (-3 + 0.6*0.9*10) / (1 - 0.4*0.9)
	examples := regexp.MustCompile("(?s)```(?:json|pomdp)\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	wantClose(t, "the commute", envtest.FullyObservedValue(read(t, examples[0][1]), 200), max(walkingToWork, takingTheBus), 1e-12)
	if got := variablesOf(read(t, examples[2][1]).States); got != "door=shut floor=2; door=shut floor=0; door=open floor=1; door=open" {
		t.Errorf("the variables are %s", got)
	}
	if images := read(t, examples[3][1]).Gymnasium.Observation.Spaces[0].Values; string(images) != "\x01\x02\x03\x04\x01\x02" {
		t.Errorf("the images are %v", images)
	}
	for _, tiger := range [][]string{examples[1], examples[4]} {
		wantClose(t, "the tiger", envtest.ExhaustiveValue(read(t, tiger[1]), 3), tigerAtThree, 1e-12)
	}
}

func Example() {
	m, err := modelfile.Read([]byte(`{
		"discount": 0.5, "states": ["off", "on"], "actions": ["flip"],
		"transitions": {"off": {"flip": "on"}, "on": {"flip": {"next": "off", "reward": 1}}}
	}`), envs.Limits{})
	if err == nil {
		err = modelfile.Write(os.Stdout, m, modelfile.MDP)
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// discount: 0.5
	// values: reward
	// states: off on
	// actions: flip
	//
	// T: flip : off : on 1.0
	// T: flip : on : off 1.0
	//
	// R: flip : off : * 0.0
	// R: flip : on : * 1.0
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"hallway2.pomdp", "cit.pomdp", "tag-avoid.pomdp", "appl-tagavoid.pomdpx", "appl-rocksample-7-8.pomdpx",
		"episodic/minigrid-memory-s7.json"} {
		data := envtest.ModelFile(b, name)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := modelfile.Read(data, envs.Limits{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
