package envtest_test

import (
	"fmt"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func ExampleExhaustiveValue() {
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	fmt.Printf("%.4f\n", envtest.ExhaustiveValue(tiger, 3))
	// Output: 2.3098
}

func TestShapesHaveWhatTheyAskForAndRepeat(t *testing.T) {
	all := envtest.Shape{States: 20, Terminations: true, Masks: true, ObservationRewards: true, FirstObservations: true}
	mdp, pomdp, plain := envtest.RandomMDP(1, all), envtest.RandomPOMDP(1, all), envtest.RandomPOMDP(1, envtest.Shape{})
	if !mdp.IsMDP() || !mdp.Masked() || !mdp.CanTerminate() || !pomdp.HasFirstObservation() || pomdp.Readings(0)[0].Reward == 0 {
		t.Error("a feature is missing")
	}
	if plain.CanTerminate() || plain.HasFirstObservation() || plain.Readings(0)[0].Reward != 0 {
		t.Error("a feature was not asked for")
	}
	if pomdp.Hash() != envtest.RandomPOMDP(1, all).Hash() || pomdp.Hash() == envtest.RandomPOMDP(2, all).Hash() {
		t.Error("the model does not follow the seed")
	}
}

// verdict records how a test would have ended.
type verdict struct {
	testing.TB
	ending string
}

func (v *verdict) Fatalf(string, ...any) { v.ending = "failed" }
func (v *verdict) Skipf(string, ...any)  { v.ending = "skipped" }

func TestNeedFailsOnlyForWhatIsRequired(t *testing.T) {
	t.Setenv("BELIEFGYM_REQUIRE", "models,postgres")
	for _, c := range []struct {
		what   string
		found  bool
		ending string
	}{{envtest.Postgres, true, ""}, {envtest.Postgres, false, "failed"}, {envtest.Chromium, false, "skipped"}} {
		v := &verdict{TB: t}
		if envtest.Need(v, c.what, c.found); v.ending != c.ending {
			t.Errorf("%+v ended as %q", c, v.ending)
		}
	}
}

func TestIndexIsRead(t *testing.T) {
	for _, row := range envtest.Index(t) {
		if row.File == "tiger.95.pomdp" && row.States == 2 && row.Discount == 0.95 && row.Horizon3 == 2.3098 {
			return
		}
	}
	t.Error("the tiger is not in the index")
}
