package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestPlayShowsTheUpdateAndTheAdvice(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=look-before-you-leap&seed=1")
	b.sees("#belief", "left-safe 0.5500", "right-safe 0.4500")
	b.sees("#values", "look 9.5000", "leap-left −39.5000", "leap-right −50.5000")
	b.sees("#agent-belief", "look", "gives up nothing")
	b.sees("#agent-qmdp", "look")
	b.sees("#agent-mls", "leap-left", "gives up 49.0000")
	b.click("#follow-belief")
	b.sees("#status", "Step 1:")
	b.finds("#values")
	b.press("b")
	b.sees("#status", "The episode has ended, with a return of 9.5000.")

	b.open("#/play?env=tiger&seed=1")
	b.sees("#values", "listen 19.3714")
	b.press("1")
	b.sees("#belief", "tiger-left 0.5000 0.5000 0.4250 0.8500", "tiger-right 0.5000 0.5000 0.0750 0.1500", "÷ 0.5000")
	b.sees("#agent-mls", "open-right")
	b.press("11u")
	b.waitFor("the undoing", func() bool { return strings.HasSuffix(b.address(), "actions=0,0") && b.count("#log tbody tr") == 2 })
	b.sees("#log", "−1.9500")
}

func TestPlayShowsRangesWherePlanningIsCutShort(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=rock-sample&p.size=4&p.rocks=8&seed=1")
	b.sees("#agent-belief", "may be best; at most")
	b.sees("#values", "to", "west −100.0000")
	if marked := b.count("#values .best"); marked > 0 {
		t.Errorf("%d actions are marked as best", marked)
	}
}

func TestPlayHidesTheStateUntilAsked(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=heaven-hell&seed=4")
	b.sees("#truth", "The true state is hidden.")
	b.finds("#values")
	b.press(kb.ArrowDown)
	b.sees("#status", "Step 1: you chose south,")
	if page := b.text("main"); strings.Contains(page, "◆") || b.count(".picture") > 0 {
		t.Errorf("the state is marked before it was asked for: %s", page)
	}
	if listed := b.server.OK("GET /v1/instances", nil).Body; strings.Contains(string(listed), `"reveal_state":true`) {
		t.Errorf("the state is sent to the browser: %s", listed)
	}

	twin := b.server.Create(`{"env": "heaven-hell", "reveal_state": true}`)
	b.server.OK("POST "+twin+"/reset", `{"seed": 4}`)
	state := b.server.OK("POST "+twin+"/step", `{"action": "south"}`).Get("info.state").String()
	name := b.server.OK("GET /v1/envs/heaven-hell/states/"+state, nil).Get("name").String()
	b.press("r")
	b.sees("#truth", "The true state is "+name+".")
	b.reload()
	b.sees("#truth", "The true state is "+name+".")
	b.click("#restart")
	b.sees("#truth", "The true state is hidden.")
}

func TestBeliefLabClimbsToItsCeiling(t *testing.T) {
	b := newTab(t)
	b.open("#/belief?env=two-state&discount=1&horizon=3")
	b.sees("#value", "1.5800")
	b.sees("#limit", "0.8279")
	b.sees("#move-0-1", "stay, saw 1")
	for _, want := range []string{"0.6000", "0.6744", "0.7269", "0.7624"} {
		b.click("#move-0-1")
		b.sees("#chance", want)
	}
	b.press(strings.Repeat(kb.Enter, 21)) // the button keeps the focus
	b.sees("#steps", "25")
	b.sees("#chance", "0.8279")
	b.click("#repeat")
	b.sees("#steps", "35")
	b.sees("#chance", "0.8279")
	if lines := b.count(".vector"); lines != 4 {
		t.Errorf("%d alpha vectors are drawn, want 4", lines)
	}
	b.reload()
	b.sees("#chance", "0.8279")

	b.open("#/belief?env=two-state&horizon=2&from=0.99&steps=0:0")
	b.sees("#chance", "0.8463")
}

func TestBeliefLabShowsWhereAgentsSwitch(t *testing.T) {
	b := newTab(t)
	b.open("#/belief?env=tiger&steps=0:1")
	b.sees("#limit", "1.0000")
	b.sees("#switches", "belief 0.0397, 0.9603 listen", "qmdp 0.1000, 0.9000 listen", "mls 0.5000 open-left")

	b.open("#/belief?env=look-before-you-leap&steps=0:0")
	b.sees("#value", "10.0000")
	b.finds("#move-0-1[aria-disabled]") // having seen left, it cannot see right

	b.open("#/belief?env=two-state&horizon=2&p.reliability=1&p.accuracy=0.5&from=0.2&steps=1:0")
	b.sees("main", "does not settle")

	b.open("#/belief?env=taxi")
	b.sees(".error", "needs a model with two states,")
}

func TestBeliefLabAgreesWithPlayAndNamesItsVectors(t *testing.T) {
	b := newTab(t)
	b.open("#/belief?env=two-state&discount=1&horizon=3")
	for _, agent := range b.server.OK("POST /v1/decide", `{"env": "two-state", "discount": 1, "horizon": 3}`).Get("agents").Array() {
		b.sees("#switches", agent.Get("agent").String()+" 0.5000 "+agent.Get("action").String())
	}
	b.click("#move-1-1")
	b.sees("#chance", "0.6000")
	b.sees(".figures", "Limit 0.5561")
	b.sees("main", "swings the belief")

	// With two steps to go, stay earns 0 + 0.1 from state 0, and 1 + 0.9 from state 1.
	b.focus("#horizon")
	b.press(kb.ArrowDown)
	b.sees("#vectors", "α1 switch 0.9000 1.1000 0.0000", "α2 stay 0.1000 1.9000 0.5000")
	b.click("#options")
	b.click("#apply")
	b.sees("#vectors", "α2 stay 0.1000 1.9000 0.5000")
	b.sees("#chance", "0.6000")

	b.open("#/play?env=two-state")
	b.sees("#agents li", "belief", "stay")

	b.open("#/belief?env=tiger&discount=1&end_on_reset=true&p.listen_reward=0&horizon=4")
	b.sees("#switches", "mls never listen")

	b.open("#/belief?env=tiger&horizon=1&steps=1:0")
	b.sees("main", "Limit 0.5000", "leaves the belief where it is.")
}

func TestBellmanLabEndsOnTheSolution(t *testing.T) {
	b := newTab(t)
	b.open("#/bellman?env=frozen-lake&p.is_slippery=false")
	b.sees("#frame", "The solution")
	cell, moves := 0, map[string]int{"←": -1, "→": 1, "↑": -4, "↓": 4}
	for range 16 {
		cell += moves[b.text(fmt.Sprintf("#state-%d .arrow", cell))]
	}
	if cell != 15 {
		t.Errorf("the arrows lead to cell %d: %s", cell, b.text("#utilities"))
	}

	b.open("#/bellman?env=cliff-walking&planner=policy-iteration&state=r2c11&step=1")
	b.sees("#state-47", "G 0")
	b.sees("#backup", "→ r3c11 and the episode ends")
	b.click("#options")
	b.click("#apply")
	b.finds("#policy-iteration:checked")
	b.sees("main", "Round 1", "The working for r2c11")
}

func TestBellmanLabSaysWhenItLowersTheDiscount(t *testing.T) {
	b := newTab(t)
	b.open("#/bellman?env=river-swim&discount=1")
	b.sees("#capped", "at most 0.99.")
}

func TestBellmanLabWorksTheFourStateExample(t *testing.T) {
	b := newTab(t)
	b.open("#/bellman?env=four-state&step=0")
	b.sees("#utilities", "s1 0.0000", "goal 1.0000", "pit −1.0000")
	for _, want := range []string{"−0.0400", "0.3128", "0.3763", "0.3877"} {
		b.click("#forward")
		b.sees("#utilities", "s1 "+want, "s2 0.5000 → right")
		b.sees("#maximum", want)
	}
	b.reload()
	b.sees("#frame", "Sweep 4")

	b.focus("#step")
	b.press(kb.End)
	b.sees("#backup", "0.8 × (−0.04 + 0.9 × 0.5000) → s2", "average 0.3902 next utility 0.4780", "average 0.3112 next utility 0.3902")
	b.click("#state-1")
	b.sees("#backup", "0.2 × (−0.04 + 0.9 × −1.0000) → pit", "average 0.5000 next utility 0.6000", "average 0.3310 next utility 0.4122")

	b.click("#policy-iteration")
	b.sees("#frame", "The solution")
	b.click("#back")
	b.sees("#frame", "Round")
	b.sees("#utilities", "s1 0.3902 → right", "s2 0.5000 → right")
	b.click("#forward")
	b.focus("#discount")
	b.press(kb.End)
	b.sees("#utilities", "s1 0.5100", "s2 0.5600")
}

func TestBellmanLabDrawsAMap(t *testing.T) {
	b := newTab(t)
	b.open("#/bellman?env=grid")
	b.sees("#utilities", "→ 0.812 → 0.868 → 0.918 + 1.000 ↑ 0.762 ↑ 0.660 - −1.000 S ↑ 0.705 ← 0.655 ← 0.611 ← 0.388")
	b.focus("#utilities [aria-pressed=true]")
	b.press(kb.ArrowRight + kb.ArrowUp + kb.Enter) // over the wall
	b.sees("#maximum", "0.8678")

	b.refusals = []int{422}
	b.paste("#find", "nowhere")
	b.focus("#find")
	b.press(kb.Enter)
	b.sees(".error", `Unknown state "nowhere":`)
}

func TestLargeModelsShowAPart(t *testing.T) {
	b := newTab(t)
	for _, view := range []struct{ address, says string }{
		{"#/play?env=grid&p.size=150&discount=0.1&seed=1&actions=0", "rows 135 to 149 and columns 0 to 14,"},
		{"#/bellman?env=grid&p.size=150&discount=0.1&state=r0c148", "rows 0 to 11 and columns 138 to 149:"},
		{"#/bellman?env=garnet&p.states=30000&discount=0.1&state=29999", "These are 16 of 30,000 states."},
		{"#/play?env=rock-sample&p.size=4&p.rocks=4&horizon=1", "the likeliest of 16 possible states."},
	} {
		b.open(view.address)
		b.sees("main", view.says)
		if elements := b.count("*"); elements > 1500 {
			t.Errorf("%s has %d elements", view.address, elements)
		}
	}
}
