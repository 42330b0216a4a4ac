package web_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestViewsOfUndiscountedPOMDPs(t *testing.T) {
	b := newTab(t)
	b.server.OK("PUT /v1/envs/pit", envtest.Pit)
	b.open("#/compare?envs=pit&episodes=10")
	b.click("#start")
	b.sees(".means", "belief −2.0000 exact 0.0000", "−∞ to")
	b.sees("main", "were cut off before they ended, so its regret is unknown.")

	b.open("#/play?env=pit")
	b.sees("main", "discount 1, no horizon")
	b.sees("#values", "look −2.0000")
	b.sees("#agent-mls", "gives up without limit")

	b.server.OK("PUT /v1/envs/doors", envtest.Doors)
	b.open("#/belief?env=doors")
	b.sees("main", "this page supplies discount 1, horizon 100.")
	b.sees("#value", "0.6000")
}
