package decision_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/decision"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

func decideOn(t *testing.T, m *envs.Model, solver planners.Solver, request decision.DecideRequest) *decision.DecideResponse {
	t.Helper()
	load := func(context.Context, problem.Problem) (*envs.Model, error) { return m, nil }
	response, err := decision.Decide(t.Context(), load, solver, request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// checkClaims fails if a reply claims anything that the true values deny.
func checkClaims(t *testing.T, r *decision.DecideResponse, truth []float64, rounding float64) {
	t.Helper()
	optimum, wrong := slices.Max(truth), false
	holds := func(lower, value, upper float64) bool { return lower-rounding <= value && value <= upper+rounding }
	for i, a := range r.Actions {
		if a.Value == nil || math.IsInf(truth[i], -1) {
			wrong = wrong || a.Value != nil || a.Best || !math.IsInf(truth[i], -1)
			continue
		}
		wrong = wrong || !holds(*a.Lower, truth[i], *a.Upper) || !holds(*a.Lower, *a.Value, *a.Upper) || a.Best && truth[i] < optimum-2e-6
	}
	for _, d := range r.Agents {
		wrong = wrong || !holds(*d.Loss, optimum-truth[d.Index], *d.LossUpper) || truth[d.Index] == optimum && *d.Loss != 0
	}
	if first := r.Agents[0]; wrong || !holds(r.Lower, optimum, r.Upper) || *first.Loss != 0 || *r.Actions[first.Index].Lower < r.Lower-1e-6 {
		t.Errorf("got %s, where the values are %v", envtest.Must(json.Marshal(r)), truth)
	}
}

// randomDecision draws a problem, and a point of an episode that its start need not lead to.
func randomDecision(t *testing.T, seed uint64) (*envs.Model, decision.DecideRequest) {
	random, shape := rand.New(rand.NewPCG(seed, 7)), envtest.AnyShape(seed)
	shape.Successors, shape.Discount = 1+random.IntN(3), []float64{0.3, 0.9, 1}[random.IntN(3)]
	shape.Horizon = []int{1, 2, 3, 5, 5, 9, 40}[random.IntN(7)]
	if shape.Discount > 0.5 {
		shape.Horizon = min(shape.Horizon, 6)
	}
	m, names := envtest.RandomPOMDP(seed, shape), []string{planners.Auto, planners.IncrementalPruning, planners.PointBased}
	if seed%5 == 0 {
		m, names = envtest.RandomMDP(seed, shape), []string{planners.ValueIteration, planners.PolicyIteration}
	}
	states := m.States.Len()
	changes := envs.Changes{ObserveReward: !shape.ObservationRewards && shape.Horizon <= 3 && random.IntN(2) == 0}
	if random.IntN(2) == 0 {
		changes.Start = envs.Certain(random.IntN(states)).Dense(states)
	}
	if random.IntN(2) == 0 {
		changes.EndAt = []int{random.IntN(states)}
	}
	request := decision.DecideRequest{
		Steps:  shape.Horizon - 1 - random.IntN(min(shape.Horizon, 5)),
		Belief: make([]float64, states), Agents: []agents.Spec{{Name: "belief"}, {Name: "qmdp"}, {Name: "random"}}, Seed: seed,
	}
	request.Planner = planners.Name(names[random.IntN(len(names))])
	draws := 1
	if !m.IsMDP() {
		draws += random.IntN(8)
	}
	for range draws {
		request.Belief[random.IntN(states)] += 1 / float64(draws)
	}
	return envtest.With(t, m, changes), request
}

func trueValues(m *envs.Model, request decision.DecideRequest) []float64 {
	return envtest.ExhaustiveActionValues(m, envtest.Must(envs.NewBelief(m.States, request.Belief)), m.Remaining(request.Steps))
}

func TestDecideAgreesWithExhaustiveSearch(t *testing.T) {
	for seed := range uint64(300) {
		m, request := randomDecision(t, seed)
		response := decideOn(t, m, planners.Solve, request)
		checkClaims(t, response, trueValues(m, request), 1e-14)
		if !response.Converged || !response.Actions[response.Agents[0].Index].Best {
			t.Errorf("it is left open: %s", envtest.Must(json.Marshal(response)))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func TestDecideClaimsNoMoreThanStoppedSolvesProve(t *testing.T) {
	open := 0
	for seed := range uint64(600) {
		m, request := randomDecision(t, seed)
		random := rand.New(rand.NewPCG(seed, 8))
		stopping := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
			s.Precision = []float64{1e-3, 0.1, 1, 100}[random.IntN(4)]
			if random.IntN(4) == 0 {
				s.Timeout = planners.Duration(1 + random.Int64N(int64(100*time.Microsecond)))
			}
			return planners.Solve(ctx, m, s)
		}
		response := decideOn(t, m, stopping, request)
		checkClaims(t, response, trueValues(m, request), 1e-14)
		if response.Converged && slices.ContainsFunc(response.Actions, func(a decision.ActionValue) bool { return a.Value != nil && *a.Upper-*a.Lower > 1e-6 }) {
			t.Errorf("it has not converged: %s", envtest.Must(json.Marshal(response)))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
		if !response.Converged {
			open++
		}
	}
	if open < 50 {
		t.Errorf("only %d replies were left open", open)
	}
}

// At discount 0.1, what lies beyond 6 steps is worth less than 3e-6.
func TestDecideBoundsInfiniteHorizonProblems(t *testing.T) {
	for seed := range uint64(40) {
		m, request := randomDecision(t, seed)
		m, request.Steps = envtest.With(t, m.HidingRewards(), envs.Changes{Discount: new(0.1), Horizon: new(6)}), 0
		truth := trueValues(m, request)
		response := decideOn(t, envtest.With(t, m, envs.Changes{Horizon: new(0)}), planners.Solve, request)
		if checkClaims(t, response, truth, 5e-6); t.Failed() || !response.Converged {
			t.Fatalf("seed %d", seed)
		}
	}
}

func modelFrom(text string) *envs.Model {
	return envtest.Must(modelfile.Read([]byte(text), envs.Limits{}))
}

func TestDecideSeesTheEndOfALongHorizon(t *testing.T) {
	var corridor strings.Builder
	for state := 1; state < 12; state++ {
		fmt.Fprintf(&corridor, `"%d": {"*": {"next": %d}}, `, state, state+1)
	}
	m := modelFrom(`{"discount": 0.5, "horizon": 100, "states": 13, "actions": ["cash", "go", "wait"], "observations": 1, "start": 0,
		"transitions": {"0": {"cash": {"reward": 1, "terminated": true}, "go": {"next": 1}, "wait": {}}, ` + corridor.String() + `
		"12": {"*": {"reward": 100000, "terminated": true}}}, "observe": {"*": {"*": 0}}}`)
	const prize = 100000.0 / 4096
	for _, planner := range []string{planners.IncrementalPruning, planners.PointBased} {
		for steps, truth := range map[int][]float64{0: {1, prize, prize / 2}, 87: {1, prize, 0.5}, 89: {1, 0, 0.5}} {
			response := decideOn(t, m, planners.Solve, decision.DecideRequest{Steps: steps, Settings: planners.Settings{Planner: planners.Name(planner)}})
			if checkClaims(t, response, truth, 0); !response.Converged {
				t.Errorf("%s left step %d open", planner, steps)
			}
		}
	}
}

func TestDecideAtStatesOfNoFiniteValue(t *testing.T) {
	m := modelFrom(`{"discount": 1, "states": ["home", "edge", "pit", "mint"], "actions": ["a", "b"], "start": "home", "transitions": {
		"home": {"*": {"reward": 1, "terminated": true}}, "edge": {"a": {"next": "pit"}, "b": {"next": "home", "reward": 2}},
		"pit": {"*": {"reward": -1}}, "mint": {"a": {"reward": 1}, "b": {"next": "home"}}}}`)
	checkClaims(t, decideOn(t, m, planners.Solve, decision.DecideRequest{State: &envs.Ref{Name: "edge"}}), []float64{math.Inf(-1), 3}, 0)
	load := func(context.Context, problem.Problem) (*envs.Model, error) { return m, nil }
	for _, state := range []string{"pit", "mint"} {
		if _, err := decision.Decide(t.Context(), load, planners.Solve, decision.DecideRequest{State: &envs.Ref{Name: state}}); envs.CodeOf(err) != envs.Unsolvable {
			t.Errorf("%s gave %v", state, err)
		}
	}
}

// Going north and back costs two steps of a trip that is worth over 21.6.
func TestDecideChargesNoMoreThanItProvesOnRockSample(t *testing.T) {
	response := envtest.Must(decide(`{"env": "rock-sample", "timeout": "1s"}`))
	north := response.Actions[slices.IndexFunc(response.Actions, func(a decision.ActionValue) bool { return a.Action == "north" })]
	if *north.Upper < 19.5 || response.Converged || slices.ContainsFunc(response.Actions, func(a decision.ActionValue) bool { return a.Best }) {
		t.Errorf("got %s", envtest.Must(json.Marshal(response)))
	}
}

func TestDecideReplaysAHistory(t *testing.T) {
	const (
		counter = `{"start": "even", "nodes": {
			"even": {"action": "listen", "next": {"hear-left": "left", "hear-right": "even"}},
			"left": {"action": "listen", "next": {"hear-left": "open", "hear-right": "even"}},
			"open": {"action": "open-right", "next": {"*": "even"}}}}`
		reactive = `{"observations": {"start": "listen", "hear-left": "open-right", "hear-right": "open-left"}}`
		left     = `{"action": "listen", "observation": "hear-left"}`
		right    = `{"action": "listen", "observation": "hear-right"}`
	)
	for _, c := range []struct{ policy, steps, want string }{
		{counter, "", "listen"}, {counter, left, "listen"}, {counter, left + "," + left, "open-right"}, {counter, right + "," + left, "listen"},
		{reactive, "", "listen"}, {reactive, left, "open-right"}, {reactive, left + "," + right, "open-left"},
	} {
		response, err := decide(`{"env": "tiger", "history": {"steps": [` + c.steps + `]}, "agents": [{"name": "policy", "policy": ` + c.policy + `}]}`)
		if err != nil || response.Agents[0].Action != c.want {
			t.Errorf("after [%s] got %+v and %v, want %s", c.steps, response, err, c.want)
		}
	}
}

func TestDecideActsAsAControllerDoesInAnEpisode(t *testing.T) {
	for seed := range uint64(40) {
		shape := envtest.Shape{States: 4, Horizon: 4, FirstObservations: seed%2 == 0}
		m, random := envtest.RandomPOMDP(seed, shape), rand.New(rand.NewPCG(seed, 9))
		if seed%5 == 0 {
			m = envtest.RandomMDP(seed, shape)
		}
		draw := func(count int) []int {
			links := make([]int, count)
			for i := range links {
				links[i] = random.IntN(3)
			}
			return links
		}
		controller := &policy.Controller{Start: draw(m.Shown().Len())}
		for node := range 3 {
			controller.Nodes = append(controller.Nodes, policy.Node{Action: node % m.Actions.Len(), Next: draw(m.ShownByStep().Len())})
		}
		request := decision.DecideRequest{Agents: []agents.Spec{{Name: "policy", Policy: agents.NewPolicyText(envtest.Must(policyfile.Marshal(controller, m)))}}}
		episode := envs.NewEpisode(m, envs.NewRandom(seed))
		first := episode.Reset()
		request.History = &problem.History{FirstObservation: &envs.Ref{Index: first}}
		for node, done := controller.Nodes[controller.Start[first]], false; !done; {
			if got := decideOn(t, m, planners.Solve, request).Agents[0].Index; got != node.Action {
				t.Fatalf("seed %d: after %+v it took %d, want %d", seed, request.History, got, node.Action)
			}
			step := envtest.Must(episode.Step(node.Action))
			request.History.Steps = append(request.History.Steps, problem.Step{Action: envs.Ref{Index: node.Action}, Observation: envs.Ref{Index: step.Observation}})
			node, done = controller.Nodes[node.Next[step.Observation]], step.Done()
		}
	}
}

func TestDecideNeedsTheFirstObservationThatAnAgentActsOn(t *testing.T) {
	const agent = `"agents": [{"name": "policy", "policy": {"observations": {"*": 0}}}]`
	if _, err := decide(`{"env": "t-maze", "history": {}, ` + agent + `}`); err == nil || !strings.Contains(err.Error(), "first_observation") {
		t.Errorf("got %v", err)
	}
}
