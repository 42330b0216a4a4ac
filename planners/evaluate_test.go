package planners_test

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// sumOverHistories is the value of a policy whose memory is one number.
func sumOverHistories(m *envs.Model, steps int, first func(observation int) int, act func(memory int) []float64, next func(memory, observation int) int) float64 {
	var follow func(b envs.Belief, memory, steps int) float64
	follow = func(b envs.Belief, memory, steps int) (value float64) {
		for action, prob := range act(memory) {
			if steps == 0 || prob == 0 {
				continue
			}
			value += prob * m.ExpectedReward(b, action)
			for _, branch := range m.Branches(b, action) {
				value += prob * m.Discount * branch.Prob * follow(branch.Belief, next(memory, branch.Observation), steps-1)
			}
		}
		return value
	}
	sum := 0.0
	for _, start := range m.Starts() {
		sum += start.Prob * follow(start.Belief, first(start.Observation), steps)
	}
	return sum
}

func checkEvaluation(t *testing.T, m *envs.Model, p policy.Policy, want float64) {
	t.Helper()
	got, err := planners.EvaluateExactly(t.Context(), m, p, policy.Options{})
	if err != nil || got.Gap() > policy.DefaultPrecision || got.Lower > want+1e-9 || got.Upper < want-1e-9 {
		t.Errorf("%s on %q: got %v, %v; want %v", p.Kind(), m.Name, got, err, want)
	}
}

func TestEvaluationAgreesWithSummingOverHistories(t *testing.T) {
	const nodes = 3
	for seed := range uint64(60) {
		shape, random := envtest.AnyShape(seed), rand.New(rand.NewPCG(seed, 9))
		if shape.Horizon, shape.Masks = 1+int(seed%4), false; seed%3 == 0 {
			shape.Discount = 1
		}
		m := envtest.RandomPOMDP(seed, shape)
		observations := m.Observations.Len()
		if seed%5 == 0 {
			m = envtest.RandomMDP(seed, shape)
			observations = m.States.Len()
		}
		reactive, controller := &policy.Reactive{}, &policy.Controller{Nodes: make([]policy.Node, nodes)}
		for range m.Shown().Len() {
			probs, share := make([]float64, m.Actions.Len()), random.Float64()
			probs[random.IntN(len(probs))] += share
			probs[random.IntN(len(probs))] += 1 - share
			reactive.Probs, controller.Start = append(reactive.Probs, probs), append(controller.Start, random.IntN(nodes))
		}
		for i := range controller.Nodes {
			controller.Nodes[i].Action = random.IntN(m.Actions.Len())
			for range observations {
				controller.Nodes[i].Next = append(controller.Nodes[i].Next, random.IntN(nodes))
			}
		}
		checkEvaluation(t, m, reactive, sumOverHistories(m, m.Horizon,
			func(o int) int { return o }, func(o int) []float64 { return reactive.Probs[o] }, func(_, o int) int { return o }))
		checkEvaluation(t, m, controller, sumOverHistories(m, m.Horizon,
			func(o int) int { return controller.Start[o] },
			func(node int) []float64 { return append(make([]float64, controller.Nodes[node].Action), 1) },
			func(node, o int) int { return controller.Nodes[node].Next[o] }))

		var windows []policy.WindowEntry // of two, numbered as digits
		base := observations + 1
		for i := range base * base {
			windows = append(windows, policy.WindowEntry{Observations: []int{i / base, i % base}, Probs: reactive.Probs[random.IntN(observations)]})
		}
		checkEvaluation(t, m, policy.NewWindow(m, windows), sumOverHistories(m, m.Horizon,
			func(o int) int { return observations*base + o }, func(i int) []float64 { return windows[i].Probs },
			func(i, o int) int { return i%base*base + o }))
	}
}

func readPolicy(t *testing.T, m *envs.Model, text string) policy.Policy {
	t.Helper()
	p, err := policyfile.Read([]byte(text), m)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestInfiniteHorizonEvaluationGivesValuesKnownInClosedForm(t *testing.T) {
	const listenOnce = `"nodes": {"left": {"action": "open-left", "next": "listen"}, "right": {"action": "open-right", "next": "listen"},
		"listen": {"action": "listen", "next": ["right", "left"]}}`
	listenFirst := (-1 + 0.95*(0.85*10-0.15*100)) / (1 - 0.95*0.95)
	for _, c := range []struct {
		env      string
		discount float64
		policy   string
		want     float64
	}{
		{"four-state", 0.9, `{"states": {"*": "right"}}`, 0.32 / 0.82},
		{"four-state", 1, `{"nodes": [{"action": "right", "next": 0}]}`, 0.56 - 0.04/0.8},
		{"tiger", 0.95, `{"observations": {"*": "listen"}}`, -20},
		{"tiger", 0.95, `{"states": ["open-right", "open-left"]}`, 200},
		{"tiger", 0.95, `{"start": "listen", ` + listenOnce + `}`, listenFirst},
		{"tiger", 0.95, `{"start_at_best": true, ` + listenOnce + `}`, listenFirst},
		{"tiger", 0.95, `{` + listenOnce + `}`, -45 + 0.95*listenFirst},
		{"tiger", 0.95, `{"start": "ready", "nodes": {"heard": {"on": {
			"hear-left": {"action": "open-right", "next": "ready"}, "hear-right": {"action": "open-left", "next": "ready"}}},
			"ready": {"on": {"*": {"action": "listen", "next": "heard"}}}}}`, listenFirst},
		{"look-before-you-leap", 1, `{"nodes": [{"on": {"*": [{"action": "leap-left", "prob": 0.5}, {"action": "look", "next": 1, "prob": 0.5}]}},
			{"on": {"see-left": "leap-left", "see-right": "leap-right"}}]}`, (-39.5 + 10) / 2},
		{"look-before-you-leap", 1, `{"observations": {"*": {"look": 0.5, "leap-left": 0.5}}}`, -39.5},
	} {
		m := envtest.With(t, envtest.BuiltIn(t, c.env, nil), envs.Changes{Discount: &c.discount})
		checkEvaluation(t, m, readPolicy(t, m, c.policy), c.want)
	}
}

func TestPoliciesThatCannotBeEvaluatedSayWhy(t *testing.T) {
	for _, c := range []struct {
		env      string
		discount float64
		policy   string
		want     string
	}{
		{"tiger", 0.95, `{"nodes": {"a": {"action": "listen", "next": {"0": "a"}}}}`, `node "a" does not say what to do on observation`},
		{"tiger", 0.95, `{"start": {"0": 0}, "nodes": [{"action": 0, "next": 0}]}`, `no start for observation "start"`},
		{"four-state", 0.9, `{"nodes": [{"action": "left", "next": 0}]}`, `in state "s1", which does not offer its action "left"`},
		{"tiger", 0.95, `{"windows": [{"observations": [2, 2], "action": 0}]}`, `the window [start, …] does not say what to do on observation "hear-left"`},
		{"tiger", 1, `{"observations": {"*": "listen"}}`, "[horizon]"},
		{"tiger", 0.95, "0\n1 2\n", "simulate"},
	} {
		m := envtest.With(t, envtest.BuiltIn(t, c.env, nil), envs.Changes{Discount: &c.discount})
		_, err := planners.EvaluateExactly(t.Context(), m, readPolicy(t, m, c.policy), policy.Options{})
		if envs.CodeOf(err) == "" || !strings.Contains(envtest.ErrorText(err), c.want) {
			t.Errorf("%s gave %v, want %s", c.policy, err, c.want)
		}
	}
}

func TestEvaluationAtItsLimits(t *testing.T) {
	m := envtest.BuiltIn(t, "tiger", nil)
	p := readPolicy(t, m, "0 0  0 0\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := planners.EvaluateExactly(ctx, m, p, policy.Options{}); err != nil || got.Lower > -20 || got.Upper < -20 || math.IsInf(got.Gap(), 0) {
		t.Errorf("cancelled: got %v, %v; want finite bounds on -20", got, err)
	}
	if _, err := planners.EvaluateExactly(t.Context(), m, p, policy.Options{Memory: 1}); envs.CodeOf(err) != envs.LimitExceeded {
		t.Errorf("with no memory: got %v", err)
	}
}
