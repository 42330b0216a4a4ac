package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/beliefgym/beliefgym/envs/envtest"
)

const job = "params, actions, discount = {'wage': 1}, ['work'], 0.5\ndef start(p): return 0\ndef step(p, s, a): return outcome(s, p.wage)\n"

func TestAProgramIsCheckedAndSolvedAsItIsWritten(t *testing.T) {
	b := newTab(t)
	b.refusals = []int{422}
	listed := b.server.OK("GET /v1/envs", nil).Get("envs.#").Int()
	b.open("#/envs?write=true")
	b.sees(".baselines", "19.3714")
	b.paste("#source", strings.Replace(job, "p.wage", "p.wages", 1))
	b.sees("#mistake mark", "3def step(p,")
	b.reload()
	b.sees("#mistake mark", "3def step(p,")
	b.paste("#source", job)
	b.sees(".baselines", "The optimum 2.0000")
	b.focus(`[name="p.wage"]`)
	b.press("3")
	b.sees(".baselines", "The optimum 6.0000")
	if now := b.server.OK("GET /v1/envs", nil).Get("envs.#").Int(); now != listed || b.count(".error") > 0 {
		t.Errorf("%d models were stored, and the page says: %s", now-listed, b.text("main"))
	}

	b.paste("#upload-name", "job")
	b.click("#upload")
	b.sees("#baselines", "The optimum 2.0000")
	b.click("#options")
	b.paste(`[name="p.wage"]`, "2.5")
	b.click("#apply")
	b.sees("#baselines", "The optimum 5.0000")
	b.sees("#parameters", "wage = 2.5 changed from 1")
	b.sees("#snippet-solve", "beliefgym solve job.star --param wage=2.5")
	b.finds(`[data-file="job.star"]`)
	b.click("#edit")
	b.sees(".baselines", "The optimum 2.0000")
}

func (b *tab) chooseFile(path, text string) {
	b.Helper()
	envtest.OK(b, os.WriteFile(path, []byte(text), 0o600))
	b.finds("#upload-file")
	b.do(chromedp.SetUploadFiles(chromedp.ID("upload-file"), []string{path}))
	b.waitFor("a name", func() bool { return evaluate[bool](b, "#upload-name", `$.value !== ""`) })
}

func TestABrokenFileIsMendedAndReplacesNothingUnasked(t *testing.T) {
	const weather = "discount: 0.9\nvalues: reward\nstates: dry wet\nactions: wait\nT: wait uniform\nR: wait : dry : * 1\n"
	b := newTab(t)
	b.refusals = []int{412, 422}
	path := filepath.Join(t.TempDir(), "weather.mdp")
	b.open("#/envs")
	b.chooseFile(path, strings.Replace(weather, "T: wait", "T: wiat", 1))
	b.click("#upload")
	b.sees("#upload-outcome mark", "5T: wiat uniform")

	envtest.OK(t, os.WriteFile(path, []byte(weather), 0o600))
	envtest.OK(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	b.click("#upload")
	b.sees("#upload-outcome", "choose it again.")

	b.server.OK("PUT /v1/envs/weather", job)
	b.chooseFile(path, weather)
	evaluate[bool](b, "body", `(window.confirm = (question) => !($.dataset.asked = question), true)`)
	b.click("#upload")
	b.finds(`[data-asked="Replace the model weather?"]`)
	b.server.OK("GET /v1/envs/weather/source", nil)
	evaluate[bool](b, "body", `(window.confirm = () => true, true)`)
	b.click("#upload")
	b.sees("#baselines", "The optimum 5.0000")
}

func TestAboutCountsTheStepsOfTheSuppliedHorizon(t *testing.T) {
	b := newTab(t)
	b.open("#/envs?env=tiger&discount=1&p.accuracy=1")
	b.sees(".facts", "run for 100 steps")
	b.sees("#snippet-solve", "beliefgym solve tiger --param accuracy=1 --discount 1 --horizon 100")
}
