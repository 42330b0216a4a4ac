package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// played waits until the page is at rest, and checks the actions in its address.
func (b *tab) played(actions string) {
	b.Helper()
	b.waitFor("the actions "+actions, func() bool { return strings.Contains(b.address(), "actions="+actions) })
	b.finds("#status")
	if !strings.HasSuffix(b.address(), "actions="+actions) {
		b.Fatalf("the address is %s, want the actions %s", b.address(), actions)
	}
}

func TestAdviceIsFollowedOnceOnASlowLink(t *testing.T) {
	b := newTab(t)
	l := b.throughLink("#/play?env=tiger&seed=2&actions=0,0")
	b.sees("#agent-belief", "gives up nothing")
	opens := map[bool]string{true: "1", false: "2"}[strings.Contains(b.text("#follow-belief"), "open-left")]
	b.doubleClick("#follow-belief")
	b.sees("#restarted", "restarted the problem:")
	b.played("0,0," + opens)

	release := l.hold("/v1/decide")
	b.press("bb") // while the first is under way
	b.sees("#status", "Step 4:")
	b.press("b") // while the old advice still shows
	release()
	b.played("0,0," + opens + ",0")
}

func TestAStepIsTakenOnceIfTheConnectionIsCut(t *testing.T) {
	b := newTab(t)
	b.refusals = []int{404}
	l := b.throughLink("#/play?env=tiger&seed=2")
	b.finds("#values")
	release := l.hold("/v1/belief/likeliest")
	b.press("1")
	b.waitFor("the step's reply", func() bool {
		return evaluate[bool](b, "body", `performance.getEntriesByType("resource").some(({name}) => name.endsWith("/step"))`)
	})
	l.cut()
	release()
	b.sees(".error", "cannot be reached.")
	l.mend()
	b.press("1")
	b.played("0")

	for _, id := range b.server.OK("GET /v1/instances", nil).Get("instances.#.id").Array() {
		b.server.OK("DELETE /v1/instances/"+id.String(), nil)
	}
	b.press("1")
	b.played("0,0")
	if b.count(".error") > 0 {
		t.Error("a lost instance was not remade silently:", b.text(".error"))
	}
}

func TestAnAgentFinishesAndBackRestoresTheEpisode(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=heaven-hell&p.length=1&p.arm=1&seed=1")
	b.click("#finish")
	b.sees("#status", "Step 3:", "The episode has ended, with a return of 0.9025.")
	b.sees(".key", "where the episode ended: heaven or hell")
	b.sees("#finish", "Finish")
	b.doubleClick("#restart")
	b.sees("#status", "What will you do?")
	evaluate[bool](b, "body", "(history.back(), true)")
	b.sees("#status", "Step 3:")

	b.open("#/play?env=tiger&seed=1")
	b.click("#finish")
	b.sees("#log", "listen")
	b.press("f")
	b.sees("#finish", "Play on")

	b.open("#/play?env=tiger&seed=1")
	b.click("#finish")
	b.waitFor("steps in the address", func() bool { return strings.Count(b.address(), ",") > 2 })
	step := evaluate[string](b, "#status", `{
		const step = $.innerText.match(/Step \d+:/)[0];
		document.querySelector("nav a").click();
		return step;
	}`)
	b.sees("h1", "A gym that knows")
	evaluate[bool](b, "body", "(history.back(), true)")
	b.sees("#status", step)
}

func TestPicturesLookLikeTheirWorlds(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=taxi&seed=1")
	b.sees(".key", "the passenger", "the destination", "a stand", "a wall")
	b.sees("#about", "Pick the passenger up")
	b.finds("#action-5.masked:not([aria-disabled])")
	if walls := b.count(".board .east-wall"); walls != 6 {
		t.Errorf("taxi has %d walls, want 6", walls)
	}

	b.open("#/play?env=frozen-lake&p.is_slippery=false&actions=1,2")
	b.sees(".key", "where the episode ended: a hole")
	b.finds(".cell.hazard:nth-child(6) .token")

	b.open("#/play?env=grid&start_at=r1c2&seed=2&actions=0")
	b.sees("#belief", "r1c3 0.0000 0.1000 0.0000 0.0000")
	b.sees("main", "a 10% chance of ending the episode.")

	b.open("#/play?env=rock-sample&p.size=2&p.rocks=2&horizon=2")
	b.sees("#variables", "rock-1 bad 50% good 50%")
	if maps := b.count(".board"); maps != 1 {
		t.Errorf("%d maps show a known position", maps)
	}

	b.open("#/play?env=grid&p.wall_sensor=true&p.map=...%2B&horizon=2&seed=1&actions=3")
	b.finds(".heat-maps > :nth-child(4) .goal")
}

func TestSmallAndLargeRewardsKeepTheirDigits(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=tiger&horizon=2&p.listen_reward=1e-6&p.tiger_reward=-12345&p.treasure_reward=-12345&actions=1")
	b.sees("#status", "got −12345.")
	b.sees("#values", "listen 1.00e−6")
}

func TestPlayAsksAnAgentWithAWrongModelAndShowsTheTree(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=tiger&seed=1&actions=0")
	b.click("#other summary")
	b.focus("#assumed")
	b.press(kb.ArrowDown + kb.Tab + "0.99" + kb.Enter)
	b.sees("#agent-other", "open-right", "assumes accuracy=0.99")
	b.sees("#agent-belief", "listen")
	b.finds("#agent-other .loss")

	b.click("#policy summary")
	b.sees("#policy", "The optimum is 19.3714.", "hear-left (74.5%) → open-right")
	b.focus("#memory")
	b.press(kb.ArrowDown)
	b.sees("#policy-value", "The best with this memory is −20.0000.")

	b.refusals = []int{422}
	b.open("#/play?env=tiger&agent=belief:assume.accuracy=2")
	b.finds("#other .error")
	b.sees("#agent-belief", "listen")
}

func TestNothingJumpsOnAPhone(t *testing.T) {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(360, 700))
	b.open("#/play?env=look-before-you-leap&seed=1")
	places := func() string {
		b.finds("#status")
		return evaluate[string](b, "main", `JSON.stringify([...$.querySelectorAll("#agents button, .large")].map((button) => button.getBoundingClientRect()))`)
	}
	before := places()
	for _, step := range []string{"Step 1:", "Step 2:"} {
		b.press("b")
		b.sees("#status", step)
		if now := places(); now != before || !b.inView("#follow-belief") || !b.inView("#status") {
			t.Errorf("at %s the buttons are at %s, and were at %s", step, now, before)
		}
	}

	b.open("#/bellman?env=grid&p.size=12&step=1")
	b.finds("#utilities")
	evaluate[int](b, ".traced .scroll", "$.scrollLeft = 50")
	b.click("#forward")
	b.sees("#frame", "Sweep 2")
	if left := evaluate[int](b, ".traced .scroll", "$.scrollLeft"); left != 50 {
		t.Errorf("the map is scrolled by %d, and was by 50", left)
	}
}

const walk = `actions, discount = ["go"], 1
def start(p): return 0
def step(p, s, action): return outcome(s + 1, reward = %d, terminated = s == 1)
def render(p, s): return ["@.E", ".@E", "..@"][s]`

func TestNoViewMixesAModelWithItsReplacement(t *testing.T) {
	b := newTab(t)
	for view, control := range map[string]string{"play": "#agents button", "bellman": "#policy-iteration"} {
		b.server.OK("PUT /v1/envs/walk", fmt.Sprintf(walk, -1))
		b.open("#/" + view + "?env=walk")
		b.finds(control)
		b.server.OK("PUT /v1/envs/walk", fmt.Sprintf(walk, -2))
		b.click(control)
		b.sees(".error", "The model walk has been replaced:")
	}

	const loop = `{"discount": 0.5, "states": 1, "actions": 1, "start": 0, "transitions": [[{"next": 0, "reward": %d}]]}`
	b.server.OK("PUT /v1/envs/loop", fmt.Sprintf(loop, 1))
	b.open("#/play?env=loop")
	b.click("#finish")
	b.server.OK("PUT /v1/envs/loop", fmt.Sprintf(loop, 2))
	b.sees("#advice", "Play on", "The model loop has been replaced:")
}

func TestAProgramsMapSetsOffItsExitsAndItsOutside(t *testing.T) {
	b := newTab(t)
	b.open("#/play?env=cheese-maze&p.restart=false&start_at=6&actions=1")
	b.sees(".key", "where the episode ended: the cheese")
	b.finds(".cell.goal .token")
	b.open("#/play?env=deep-sea&p.size=4")
	b.sees(".key", "$ where swimming right finds the treasure")

	b.server.OK("PUT /v1/envs/walk", fmt.Sprintf(walk, -1))
	b.open("#/play?env=walk&actions=0,0")
	b.sees(".key", "where the episode ended: the model's “E”")
	b.finds(".cell.exit .token")

	b.open("#/bellman?env=tag&step=1")
	b.sees("#frame", "Sweep 1")
	if walls := b.count(".cell.wall"); walls != 50-29 {
		t.Errorf("%d of tag's 50 cells are walls, and 29 are floor", walls)
	}
}

func TestLongNamesAndSmallNumbersKeepToTheirPlacesOnAPhone(t *testing.T) {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(360, 700))
	fit := func(selector, parent string) {
		b.Helper()
		b.finds(selector)
		if outside := evaluate[string](b, "main", fmt.Sprintf(`[...$.querySelectorAll(%q)].find((each) => {
			const [inner, outer] = [each, each.closest(%q)].map((element) => element.getBoundingClientRect());
			return inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
		})?.textContent ?? ""`, selector, parent)); outside != "" {
			t.Errorf("%q spills out of its %s", outside, parent)
		}
	}
	b.open("#/bellman?env=hallway")
	fit(".verb", ".cell")
	b.open("#/belief?env=tiger&horizon=3&p.listen_reward=-1e-8&p.tiger_reward=-1e-6&p.treasure_reward=1e-7")
	b.sees("main", "The best of these 9 is worth 2.31e−8")
	fit(".chart text", ".card")
}

func TestAFailedSolveComesIntoViewOnAPhone(t *testing.T) {
	b := newTab(t)
	b.refusals = []int{422}
	b.do(chromedp.EmulateViewport(360, 700))
	for _, view := range []string{"play", "envs"} {
		b.open("#/" + view + "?env=grid&p.step_reward=0.1")
		b.finds(".error")
		if !b.inView(".error") {
			t.Errorf("in %s, the error is off screen", view)
		}
	}
	b.open("#/bellman?env=taxi")
	b.click("#find")
	b.press("nowhere\r")
	if b.finds(".error"); !b.inView(".error") {
		t.Error("the error about a state is off screen")
	}
}
