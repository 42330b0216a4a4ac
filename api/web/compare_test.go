package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

func (b *tab) plotSource() string {
	b.Helper()
	b.finds(".plot img")
	return evaluate[string](b, ".plot img", "$.naturalWidth > 0 ? $.src : null")
}

func TestCompareRunsAnExperiment(t *testing.T) {
	b := newTab(t)
	b.open("#/compare?envs=tiger&episodes=200")
	b.click("[name=envs][value=tiger]")
	b.click("[name=envs][value=look-before-you-leap]")
	b.reload()
	b.click("#start")
	b.sees(".means", "belief 9.5000 exact 0.0000", "qmdp 9.5000", "mls −39.5000 exact 49.0000")
	b.sees(".decisions", "mls left-safe (55%), right-safe (45%) leap-left look 49.0000")

	light := b.plotSource()
	b.click("#theme")
	b.waitFor("a plot in the other theme", func() bool { return b.plotSource() != light })

	folder := t.TempDir()
	allow := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, allow); err != nil {
		t.Fatal(err)
	}
	b.click(`[data-file$=".md"]`)
	name := evaluate[string](b, `[data-file$=".md"]`, "$.dataset.file")
	b.waitFor("the download", func() bool {
		table, _ := os.ReadFile(filepath.Join(folder, name))
		return strings.Contains(string(table), "39.5")
	})

	b.open("#/compare")
	b.sees("#experiments", "look-before-you-leap", "done")
	b.click("#experiments a")
	b.sees(".means", "mls −39.5000")
}

func TestAScriptsExperimentShowsItsSettingsGoalAndTimes(t *testing.T) {
	b := newTab(t)
	b.server.OK("POST /v1/experiments", `{"envs": [{"env": "frozen-lake", "params": {"is_slippery": false}, "goal_reward": 1}], "episodes": 20}`)
	b.open("#/compare")
	b.sees("#experiments", "frozen-lake is_slippery=false", "done")
	b.click("#experiments a")
	b.sees(".card:has(.means) h2", "frozen-lake is_slippery=false")
	b.sees(".means", "Reached goal Median steps Decision time", "belief 1.0000 exact 0.0000 100% 6.0 100% 6", "never")
	b.sees(".decisions", "In state", "steps left")
	means := b.plotSource()
	if size := evaluate[float64](b, ".plot img", "$.getBoundingClientRect().width / $.naturalWidth"); size > 1.3 {
		t.Errorf("the plot is drawn at %.1f times its size", size)
	}
	b.click("[name=plot][value=time]")
	b.waitFor("the plot of times", func() bool { return b.plotSource() != means })
}

func TestCompareNamesTheEnvironmentOfAMistake(t *testing.T) {
	b := newTab(t)
	b.refusals = []int{422}
	b.open("#/compare?envs=grid,tiger&tiger:p.accuracy=0.7&tiger:sweep.accuracy=0.6")
	b.click("#start")
	b.sees(".error", "In tiger, accuracy is both set and swept:")
}

func TestCompareShowsProgressAndCancels(t *testing.T) {
	b := newTab(t)
	id := b.server.OK("POST /v1/experiments", `{"envs": [{"env": "tiger", "horizon": 5}], "agents": ["pomcp:simulations=10"], "episodes": 100000000}`).Get("id").String()
	b.open("#/compare?experiment=" + id)
	b.sees("main", "1 of 1 problem solved,", "of 100,000,000 episodes played.")
	b.click("#cancel")
	b.sees("#status", "cancelled")
}

func TestARunIsFollowedLive(t *testing.T) {
	b := newTab(t)
	instance := b.server.Create(`{"env": "four-state", "horizon": 2, "run": "<i>idle & 100%?"}`)
	idle := func() {
		b.server.OK("POST "+instance+"/reset", nil)
		b.server.OK("POST "+instance+"/step", `{"action": "stay"}`)
		b.server.OK("POST "+instance+"/step", `{"action": "stay"}`)
	}
	idle()
	b.open("#/compare")
	b.sees("#runs", "<i>idle & 100%? four-state horizon=2 1 0.3888") // the optimum is 0.3128, and idling earns -0.076
	b.click("#runs a")
	b.sees("#optimum", "0.3128")
	b.sees("#episodes", "1")
	first := b.plotSource()
	idle()
	b.sees("#episodes", "2")
	b.waitFor("a new curve", func() bool { return b.plotSource() != first })
}
