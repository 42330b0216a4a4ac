package models_test

import (
	"sync"
	"testing"

	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
)

func TestEqualProblemsShareAModelUntilItIsEvicted(t *testing.T) {
	library := models.New(nil, envs.Limits{}, 1<<20)
	load := func(seed int) *envs.Model {
		m, err := library.Model(t.Context(), problem.Problem{Env: "garnet", Horizon: 5, Params: map[string]any{"states": 200.0, "seed": float64(seed)}})
		if err != nil {
			t.Error(err)
		}
		return m
	}
	var loads sync.WaitGroup
	var first [8]*envs.Model
	for i := range first {
		loads.Go(func() { first[i] = load(0) })
	}
	loads.Wait()
	for _, m := range first {
		if m != first[0] || m.Horizon != 5 {
			t.Fatal("equal problems got different models")
		}
	}
	for seed := range 50 {
		load(seed + 1)
	}
	if again := load(0); again == first[0] || again.Hash() != first[0].Hash() {
		t.Error("the cache outgrew its limit, or built another model")
	}
}
