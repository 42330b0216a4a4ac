package program_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
)

// describeMap gives a map's rows, and then each state's cell and pieces.
func describeMap(m *envs.Model) string {
	if m.Layout == nil {
		return "none"
	}
	text := fmt.Sprintf("%d×%d %s", m.Layout.Rows, m.Layout.Columns, strings.Join(m.Layout.Labels, "|"))
	for state := range m.States.Len() {
		text += fmt.Sprint(" ", m.Layout.Cell(state))
		if m.Layout.Pieces != nil {
			for _, piece := range m.Layout.Pieces(state) {
				text += fmt.Sprint(",", piece.Symbol, piece.Cell)
			}
		}
	}
	return text
}

func TestPicturesOrFieldsGiveAMap(t *testing.T) {
	for pictures, want := range map[string]string{
		`"@.G\n#..", ".@G\n#..", "..@\n#.."`: "2×3 ||G|#|| 0 1 2",
		`"@ é\n", " @é\n", "done"`:           "1×3 ||é 0 1 -1",
		`"@.o>", ".@o>", "o@.>"`:             "1×4 |||> 0,o2 1,o2 1,o0",
		`">.", "v.", ".<"`:                   "1×2 | 0,>0 0,v0 1,<1",
		`"@. \n .", ".@ \n .", ".. \n @"`:    "2×3 ||#|#||# 0 1 4",
		`"@\n.", ".\n@", "done"`:             "2×1 | 0 1 -1",
		`"@  ", " @ ", "@  "`:                "1×3 || 0 1 0",
		`"@ . .", ". @ .", ". . @"`:          "none",
		`"T @ $", "$ @ T", "$ @ $"`:          "none",
		`"@. day 1", ".@ day 2", "@. day 3"`: "none",
		`"@@.", ".@@", "@.@"`:                "none",
		`"[..]", "[#.]", "[##]"`:             "none",
	} {
		source := oneStep(`return outcome({"x": (s["x"] + 1) % 3})`) + `def render(p, s): return [` + pictures + `][s["x"]]`
		if got := describeMap(build(t, source, nil)); got != want {
			t.Errorf("%s: got %q, want %q", pictures, got, want)
		}
	}

	fields := `actions, discount = ["go"], 0.9
def start(p): return uniform([{"row": 9, "column": -1}, {"row": 10, "column": -1}, {"row": 10, "column": 0}])
def step(p, s, action): return outcome(s)`
	if got, want := describeMap(build(t, fields, nil)), "2×2 |#|| 0 2 3"; got != want {
		t.Errorf("from the fields: got %q, want %q", got, want)
	}
}

func TestALegendNamesTheMarks(t *testing.T) {
	source := oneStep(`return outcome({"x": s["x"] + 1}, terminated = s["x"] == 1)`) + `
def render(p, s): return ["@oG!", ".@G!", "o.@!"][s["x"]]
legend = {"G": ("home", "goal"), "!": "a sign", "o": "a ball"}`
	layout := build(t, source, nil).Layout
	if got, want := fmt.Sprint(layout.Tiles["G"], layout.Tiles["!"], layout.Pieces(0)), "{goal home, which ends the episode} { a sign} [{1 o a ball}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
