package modelfile_test

import (
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestPOMDPXProducts(t *testing.T) {
	m := read(t, sample(t, "factored.pomdpx"))
	if want := []string{"s0/heads", "s0/tails", "s1/heads", "s1/tails"}; !slices.Equal(m.States.Names(), want) || m.VisibleStates != 2 {
		t.Errorf("the states are %q, in %d groups", m.States.Names(), m.VisibleStates)
	}
	if m.Actions.Name(1) != "heads/roam" || m.Observations.Name(6) != "s1/o1/o0" {
		t.Errorf("got the actions %q and the observations %q", m.Actions.Names(), m.Observations.Names())
	}
	for state, want := range []float64{0.25 * 0.9, 0.25 * 0.1, 0.75 * 0.2, 0.75 * 0.8} {
		wantClose(t, "a start probability", m.Start().Probs[state], want, 1e-15)
	}
	// Roaming reaches heads in the first room, or either side in the second.
	roam := m.Transitions(1, 1)
	if len(roam) != 3 || roam[0].Prob != 0.5 || roam[2].Next != 3 {
		t.Fatalf("roaming gives %+v", roam)
	}
	want := []envs.Reading{{Observation: 4, Prob: 0.25}, {Observation: 7, Prob: 0.75, Reward: 4}}
	if got := m.Readings(roam[2].Sensor()); !slices.Equal(got, want) {
		t.Errorf("tails shows %+v", got)
	}
	// The room is seen at reset: call heads and roam in the first, tails and stay in the second.
	wantClose(t, "one step's value", envtest.ExhaustiveValue(m, 1), 0.25*(0.9+1.5)+0.75*(0.8+2), 1e-12)
}

func TestPOMDPXWithNothingHiddenIsAnMDP(t *testing.T) {
	m := read(t, edited(t, sample(t, "factored.pomdpx"), `"coin1">`, `"coin1" fullyObs="true">`))
	if !m.IsMDP() {
		t.Fatal("got a POMDP")
	}
	wantClose(t, "one step's value", envtest.ExhaustiveValue(m, 1), 1+0.25*1.5+0.75*2, 1e-12)
}

func TestPOMDPXDescriptionIsFreeText(t *testing.T) {
	m := read(t, edited(t, sample(t, "tiger.pomdpx"), "<Discount>", "<Description>Kaelbling &\n others &lt;1998></Description><Discount>"))
	if m.Description != "Kaelbling & others <1998>" {
		t.Errorf("got %q", m.Description)
	}
}

func TestPOMDPXErrors(t *testing.T) {
	tiger := sample(t, "tiger.pomdpx")
	for _, c := range [][3]string{
		{"pomdpx", "Policy", `^line 2: expected a <pomdpx> model, found <Policy>`},
		{"</Discount>", "</Discont>", `^line 4: malformed XML`},
		{"</pomdpx>", "", `^line 2: .*ends before <pomdpx> is closed`},
		{"</pomdpx>", "</pomdpx></pomdpx>", `^line 25: .*closes nothing`},
		{"<Variable>", "<TerminalState/><Variable>", `^line 5: <TerminalState> is not supported`},
		{"<RewardVar ", "<TerminalStateRewardVar ", `^line 9: <TerminalStateRewardVar> is not supported`},
		{`vnameCurr="is"`, `vnameCurr="is" fullyObs="maybe"`, `^line 6: fullyObs .*"maybe"`},
		{`vnameCurr="is"`, `vnameCurr="is" fullyObserved="true"`, `^line 6: .*"fullyObserved".*"fullyObs"`},
		{`vname="pay"`, `vname="act"`, `^line 9: the variable "act" is declared twice`},
		{"</Variable>", `<RewardVar vname="more"/></Variable>`, `^line 10: <RewardFunction> has no <Func> for "more"`},
		{`"TBL"`, `"DD"`, `^line 11: decision diagrams`},
		{`"TBL"`, `"CONT"`, `^line 11: .*"CONT"`},
		{"<Var>is</Var>", "<Var>is heard</Var>", `^line 14: a joint table`},
		{"<Var>is</Var>", "<Var>was</Var>", `^line 14: .*current name`},
		{"<Parent>is act", "<Parent>is action", `^line 18: unknown variable "action"`},
		{"<Parent>is act", "<Parent>is pay", `^line 18: "pay" is a reward variable`},
		{"listen - -", "lisen - -", `^line 16: unknown value of "act", "lisen" \(did you mean "listen"`},
		{"listen - -", "listen -", `^line 16: .*needs 3 values, found 2`},
		{"listen - -", "- - -", `^line 16: identity needs two`},
		{"0.15 0.85<", "0.15<", `^line 20: .*needs 4 numbers, found 3`},
		{"0.15 0.85<", "0.15 0.75<", `^line 18: .*"heard", 1 of 6 rows .* 0.9 at is=right act=listen`},
		{"* * -", "open-left * -", `^line 14: .*"is", 2 of 6 rows`},
	} {
		wantRefusal(t, edited(t, tiger, c[0], c[1]), envs.InvalidModel, c[2])
	}
	cyclic := edited(t, sample(t, "factored.pomdpx"), "room0 move", "coin1 move")
	wantRefusal(t, cyclic, envs.InvalidModel, `cycle: "room1", which depends on "coin1", which depends on "room1"`)
}
