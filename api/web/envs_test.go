package web_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/problem/problemtest"
)

const token = "open sesame"

func withToken(config *api.Config) { config.Token = token }

func (b *tab) giveToken(token string) {
	b.Helper()
	b.sees("dialog", "needs its token") // which takes the focus
	b.press(token + kb.Enter)
}

// oddNames has names that are markup or shell syntax. Its first action is not on offer at the start.
const oddNames = `{"discount": 0.5, "states": ["<img src=x onerror=alert(1)>", "</td><b>bold"],
	"actions": ["late", "it's $(here) \"now\""], "start": [1, 0],
	"transitions": {"0": {"1": [[1, 1, 1, false]]}, "1": {"0": [[1, 0, 0, false]]}}}`

func TestCatalogLeadsToBaselines(t *testing.T) {
	b := newTab(t)
	b.open("")
	b.click(`.tiles a[href="#/envs?env=frozen-lake"]`)
	b.sees("#baselines", "The optimum 0.7442")
	b.click("#options")
	b.paste("[name=horizon]", "none")
	b.click("#apply")
	b.sees("#baselines", "The optimum 0.8235")

	b.refusals = []int{422}
	b.open("#/envs?env=tiger&p.accuracy=2")
	b.sees(".error:has(+ form)", "found") // above the options, which fill a phone's screen
	b.paste(`[name="p.accuracy"]`, "0.85")
	b.click("#apply")
	b.sees("#baselines", "sees the state 200.0000", "plans on observations 19.3714", "latest observation alone −20.0000")

	b.open("#/envs?env=tiger&p.listen_reward=-12345&p.tiger_reward=-1234567&p.treasure_reward=123456")
	b.sees("#baselines", "alone −246900.0 One") // and no interval whose ends look alike
}

func TestAMapIsPastedAsLines(t *testing.T) {
	b := newTab(t)
	b.open("#/envs?env=grid")
	b.click("#options")
	b.paste(`textarea[name="p.map"]`, "S...\n....\n...+\n")
	b.click("#apply")
	b.sees("#baselines", "0.7548")
	b.sees("#parameters", "map changed S... .... ...+")
	b.sees(":focus", "Options (1)")

	b.click("#options")
	b.paste(`textarea[name="p.map"]`, "S  .\n ## \n   +") // a space is floor
	b.click("#apply")
	b.sees(".facts", "States 10:")

	b.open("#/envs?env=grid&p.size=2")
	b.sees("#parameters", "size = 2")
	if b.count("#parameters pre") > 0 {
		t.Error("a map is shown that is not in force:", b.text("#parameters pre"))
	}
}

func TestEveryOptionReachesTheAddressAndTheSnippets(t *testing.T) {
	b := newTab(t)
	for _, option := range problem.Options() {
		p, _ := problemtest.Example(t, option)
		b.open("#/envs?env=" + p.Env)
		b.click("#options")
		if input := "[name=" + option.Name + "]"; option.Argument == "" {
			b.click(input)
		} else {
			b.paste(input, option.Example)
		}
		b.click("#apply")
		b.sees("#options", "Options (1)")
		b.reload()
		b.finds("#snippet-curl")
		want, err := json.Marshal(p)
		envtest.OK(t, err)
		if curl := b.text("#snippet-curl"); !strings.Contains(curl, string(want)) || !strings.Contains(b.text("#snippet-python"), option.Name+"=") {
			t.Errorf("the snippets lack %s: %s", want, curl)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	b := newTab(t)
	b.open("#/envs")
	b.chooseFile(filepath.Join(t.TempDir(), "odd names.json"), oddNames)
	b.click("#upload")
	b.sees("#baselines", "The optimum 1.3333")
	for _, view := range []string{"envs", "play", "belief", "bellman"} {
		b.open("#/" + view + "?env=odd-names&actions=1")
		b.sees("main", "</td><b>bold")
		b.finds("h1")
		if made := b.count("main img, main b, .error"); made > 0 {
			t.Errorf("%s made markup of a name, or failed: %s", view, b.text("main"))
		}
	}
}

func TestTheTokenIsAskedForOnce(t *testing.T) {
	b := newTab(t, withToken)
	b.refusals = []int{401}
	b.open("#/bellman?env=four-state")
	b.giveToken("a guess")
	b.sees("dialog", "refused that token.")
	b.giveToken(token)
	b.sees("#maximum", "0.3902")
	b.reload()
	b.sees("#maximum", "0.3902")
}

func TestSnippetsRunAsCopied(t *testing.T) {
	for _, language := range []struct{ name, interpreter, prints string }{
		{"curl", "sh", `^\{"observation":\d+,.*\s*\{"observation":\d+,"reward":`},
		{"python", os.Getenv("BELIEFGYM_PYTHON"), `^\d+ \d+ -?\d+\.\d+\n`},
	} {
		t.Run(language.name, func(t *testing.T) {
			if language.name == "python" {
				envtest.Need(t, envtest.Python, language.interpreter != "")
			}
			b := newTab(t, withToken)
			b.server.OK("PUT /v1/envs/odd", oddNames)
			b.open("#/api")
			b.giveToken(token)
			b.finds("#filter")
			for _, problem := range []string{"odd", "grid&p.map=S.%2B&p.wall_sensor=true&p.success_rate=0.9&horizon=3&observe_reward=true&end_at=r0c2"} {
				b.open("#/envs?env=" + problem)
				b.finds("#snippet-" + language.name)
				command := exec.CommandContext(t.Context(), language.interpreter, "-c", evaluate[string](b, "#snippet-"+language.name, "$.textContent"))
				command.Env = append(os.Environ(), "BELIEFGYM_TOKEN="+token, "no_proxy=127.0.0.1")
				if output, err := command.CombinedOutput(); err != nil || !regexp.MustCompile(language.prints).Match(output) {
					t.Errorf("%v: %v\n%s", command, err, output)
				}
			}
			if left := b.server.OK("GET /v1/instances", nil).Get("instances.#").Int(); left > 0 {
				t.Errorf("%d instances were left behind", left)
			}
		})
	}
}
