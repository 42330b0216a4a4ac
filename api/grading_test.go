package api_test

import (
	"fmt"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// coin pays for guessing its side, which only the reward tells. Two guesses earn 1 for an
// agent that ignores its rewards, 1.5 for one that reads them, and 2 for one that sees the coin.
const coin = `{"discount": 1, "horizon": 2, "states": 2, "actions": 2, "observations": 1,
	"transitions": {"*": {"*": {}}}, "rewards": [[1, 0], [0, 1]], "observe": {"*": {"*": 0}}}`

func guess(s *apitest.Server, instance string, side int64) apitest.Reply {
	return s.OK("POST "+instance+"/step", map[string]any{"action": side})
}

func TestGradesFollowTheRewardsThroughClonesAndRestarts(t *testing.T) {
	envtest.Heavy(t)
	t.Parallel()
	s := serveAs(t, storetest.NewFile(t), "a")
	s.OK("PUT /v1/envs/coin", coin)
	for seed := range 4 {
		instance := s.Create(`{"env": "coin", "reveal_regret": true, "reveal_belief": true, "run": "wrong"}`)
		wantJSON(t, s.OK("POST "+instance+"/reset", map[string]any{"seed": seed}), "info", `{"belief":[0.5,0.5]}`)
		first := s.OK("POST "+instance+"/step", `{"action": 0, "seq": 1}`)
		wantFigures(t, first, map[string]float64{"info.regret": 0, "info.regret_error": 0, "info.belief.0": 0.5})
		if first.Get("info").Get("episode_regret").Exists() {
			t.Error("an episode that goes on has a total")
		}
		side, twin := 1-first.Get("reward").Int(), clone(s, instance, "")
		if seed == 0 {
			s = s.Restart()
		}
		wantJSON(t, s.OK("POST "+instance+"/step", `{"action": 0, "seq": 1}`), "info", first.Get("info").Raw)
		wantFigures(t, guess(s, twin, side), map[string]float64{"reward": 1, "info.regret": 0, "info.episode_regret": 0})
		wantFigures(t, guess(s, instance, 1-side), map[string]float64{"info.regret": 1, "info.episode_regret": 1, "info.episode_regret_error": 0})
		wantFigures(t, s.OK("GET /v1/runs/wrong", nil), map[string]float64{"totals.regret": 0.5, "totals.regret_seeing_rewards": 1})
	}
}

func TestAPOMDPsRegretDoesNotDependOnChance(t *testing.T) {
	envtest.Heavy(t)
	t.Parallel()
	s := apitest.Start(t)
	s.OK("PUT /v1/envs/coin", coin)
	for seed := range 4 {
		reset := map[string]any{"seed": seed}
		reads := s.Create(`{"env": "coin", "run": "reads"}`)
		s.OK("POST "+reads+"/reset", reset)
		guess(s, reads, 1-guess(s, reads, 0).Get("reward").Int())
		wantFigures(t, s.OK("GET /v1/runs/reads", nil), map[string]float64{"totals.regret": -0.5, "totals.regret_seeing_rewards": 0})

		sees := s.Create(`{"env": "coin", "run": "sees", "reveal_state": true}`)
		side := s.OK("POST "+sees+"/reset", reset).Get("info.state").Int()
		guess(s, sees, side)
		guess(s, sees, side)
		wantFigures(t, s.OK("GET /v1/runs/sees", nil), map[string]float64{"totals.regret": -1})

		quits := s.Create(`{"env": "coin", "run": "quits"}`) // its second guess would have earned 0 or 1
		s.OK("POST "+quits+"/reset", reset)
		guess(s, quits, 0)
		s.OK("DELETE "+quits, nil)
		s.OK("POST /v1/runs/quits/baseline", `{"timeout": 1}`)
		episode := fmt.Sprintf("episodes.%d.", seed)
		wantFigures(t, s.OK("GET /v1/runs/quits", nil), map[string]float64{episode + "regret": -0.5, episode + "regret_lower": -0.5, episode + "regret_upper": 0.5})
	}
}

func TestAnMDPsGradesAreThoseOfItsRun(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	instance := s.Create(`{"env": "cliff-walking", "horizon": 20, "num_envs": 2, "autoreset": "same_step", "reveal_regret": true, "run": "walk"}`)
	s.OK("POST "+instance+"/reset", nil)
	step := s.OK("POST "+instance+"/step", `{"action": ["up", "right"]}`)
	wantJSON(t, step, "info.regret", "[0,100]")
	wantJSON(t, step, "info.episode_regret", "[null,null]")
	for range 19 {
		step = s.OK("POST "+instance+"/step", `{"action": ["left", "left"]}`)
	}
	wantJSON(t, step, "info.episode_regret", "[7,106]")
	wantJSON(t, s.OK("GET /v1/runs/walk", nil), "episodes.#.regret", "[7,106]")
	s.Call("POST /v1/instances", `{"env": "river-swim", "discount": 1, "reveal_regret": true}`).Fails(422, "unsolvable", "horizon")
}
