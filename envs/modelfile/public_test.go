package modelfile_test

import (
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

var publicRefusals = map[string]string{
	"crowdtp-typo.pomdp":                  `^line 5: unknown keyword "ober\w+".*"observations"`,
	"ejs7.pomdp":                          `^line 22: O for action 1, state 1 sums to 1.1,`,
	"gym-floatreset.pomdp":                `^line 41: "OO" is rl-parsers' observation that depends on the previous state`,
	"julia-mini-hall2-missing-rows.pomdp": `no transitions from state 12, for all 3 actions \(sum 0\)`,
	"ltl-keyword-names.pomdp":             `^line 6: "atom" .*LTL`,
	"mosquito-unclosed-tags.pomdpx":       `^line 14: .*</StateVar`,
	"pypomdp-gridworld-1d.pomdp":          `^line 8: "costs" is PyPOMDP's`,
	"pypomdp-gridworld-2d.pomdp":          `^line 4: "costs" is PyPOMDP's`,
	"pypomdp-tiger-2d.pomdp":              `^line 7: "costs" is PyPOMDP's`,
	"rosplan-momdp-example.pomdpx":        `"obs_sensor", 130 of 325 rows do not sum to 1, and 10 of those sum to 0: .*turnAngle0`,
	"rosplan-monitor-self-parent.pomdpx":  `^line 82: "flag_1" is its own parent.*"flag_0"`,
	"student-other-format-4x3.mdp":        `^line 1: .*bare number.*not in Cassandra's format`,
	"student-setup-dialect.pomdp":         `^line 1: unknown keyword "SETUP"`,
}

func TestPublicModels(t *testing.T) {
	for _, row := range envtest.Index(t) {
		if row.Expect == "policy" {
			continue
		}
		t.Run(row.File, func(t *testing.T) {
			t.Parallel()
			text := string(envtest.ModelFile(t, row.File))
			if row.Expect == "refuse" {
				wantRefusal(t, text, envs.InvalidModel, publicRefusals[row.File])
				return
			}
			m := read(t, text)
			if m.States.Len() != row.States || m.Actions.Len() != row.Actions || m.Discount != row.Discount && m.HasDiscount() ||
				m.HasDiscount() == math.IsNaN(row.Discount) {
				t.Fatalf("got %d states, %d actions and discount %v; want %+v", m.States.Len(), m.Actions.Len(), m.Discount, row)
			}
			if math.IsNaN(row.Horizon3) {
				return
			}
			wantClose(t, "the fully observed value", envtest.FullyObservedValue(m, 50), row.FullyObserved50, 1e-9)
			wantClose(t, "the value at horizon 3", envtest.ExhaustiveValue(m, 3), row.Horizon3, 1e-9)
			if read(t, written(t, m, modelfile.JSON)).Hash() != m.Hash() {
				t.Error("JSON changed the model")
			}
			again := read(t, written(t, m, modelfile.POMDP))
			wantClose(t, "the fully observed value through .pomdp", envtest.FullyObservedValue(again, 50), row.FullyObserved50, 1e-9)
			wantClose(t, "the value through .pomdp", envtest.ExhaustiveValue(again, 2), envtest.ExhaustiveValue(m, 2), 1e-9)
		})
	}
}

// A file may be left with an O row missing only where it cannot be needed.
func TestPublicDialectsLoadWithoutTheirExtensions(t *testing.T) {
	grid := edited(t, string(envtest.ModelFile(t, "pypomdp-gridworld-2d.pomdp")), "costs:", "#", "init_state:", "start:")
	if m := read(t, grid); m.States.Len() != 49 || m.Start().States[0] != 24 {
		t.Errorf("got %d states and the start %v", m.States.Len(), m.Start())
	}
	tiger := edited(t, string(envtest.ModelFile(t, "pypomdp-tiger-2d.pomdp")), "costs:", "#")
	wantRefusal(t, tiger, envs.InvalidModel, `T gives no probabilities for action "halt"`)
	labelled := edited(t, string(envtest.ModelFile(t, "ltl-keyword-names.pomdp")), "atom ", "# ")
	if name := read(t, labelled).States.Name(0); name != "start" {
		t.Errorf("the first state is %q", name)
	}
}
