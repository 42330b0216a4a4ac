package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

//go:embed mdp_peer.py
var mdpPeer string

const (
	mdpDiscount = 0.99
	mdpRuns     = 3 // each side's time is its best of this many
)

type mdpCase struct {
	name, env string
	params    map[string]any
	shuffled  bool
}

func benchMDP(b *bench) {
	python := b.pythonWith("mdpsolver, numpy")
	type params = map[string]any
	header("Model", "MDPSolver's best setting", "MDPSolver", "beliefgym", "Speed-up", "Largest difference in value")
	for _, c := range []mdpCase{
		{name: "random, 100,000 states × 4 actions × 10 successors", env: "garnet", params: params{"states": 100_000, "branching": 10}},
		{name: "300 × 300 grid, goal first", env: "grid", params: params{"size": 300, "goal": "0,0"}},
		{name: "300 × 300 grid, goal inside", env: "grid", params: params{"size": 300, "goal": "170,110"}},
		{name: "300 × 300 grid, goal last", env: "grid", params: params{"size": 300, "goal": "299,299"}},
		{name: "300 × 300 grid, states shuffled", env: "grid", params: params{"size": 300}, shuffled: true},
		{name: "a million random states × 4 × 5", env: "garnet", params: params{"states": 1_000_000, "branching": 5}},
		{name: "a million cells, goal first", env: "grid", params: params{"size": 1000, "goal": "0,0"}},
	} {
		if b.wants(c.name) {
			c.compare(b, python)
		}
	}
}

func (c mdpCase) compare(b *bench, python string) {
	m := must(must(catalog.Make(c.env, c.params, envs.Limits{})).With(envs.Changes{Discount: new(mdpDiscount)}))
	if c.shuffled {
		m = shuffleStates(m)
	}
	ours := b.fastestSolve(m)
	modelFile, valuesFile := filepath.Join(b.scratch, "mdp"), filepath.Join(b.scratch, "values")
	check(os.WriteFile(modelFile, packMDP(m), 0o600))
	theirs := printed[struct {
		Setting string
		Seconds float64
	}](b.run(python, "-c", mdpPeer, modelFile, valuesFile))
	theirValues, difference := make([]float64, m.States.Len()), 0.0
	must(binary.Decode(must(os.ReadFile(valuesFile)), binary.LittleEndian, theirValues))
	for state, value := range theirValues {
		difference = max(difference, math.Abs(value-ours.Values.V(state, 0)))
	}
	row(c.name, theirs.Setting, duration(seconds(theirs.Seconds)), duration(seconds(ours.Seconds)), times(theirs.Seconds/ours.Seconds), fmt.Sprintf("%.0e", difference))
}

func (b *bench) fastestSolve(m *envs.Model) (fastest *policy.Solution) {
	for range mdpRuns {
		debug.FreeOSMemory() // so that each run pays for fresh pages, as a new process does
		solution := must(planners.Solve(b.ctx, m, planners.Settings{}))
		if !solution.Converged {
			failf("the solve stopped for %s", solution.StopReason)
		}
		if fastest == nil || solution.Seconds < fastest.Seconds {
			fastest = solution
		}
	}
	return fastest
}

func shuffleStates(m *envs.Model) *envs.Model {
	states := m.States.Len()
	old, renamed := rand.New(rand.NewPCG(1, 1)).Perm(states), make([]int, states)
	for state := range old {
		renamed[old[state]] = state
	}
	builder := envs.NewBuilder(envs.Spec{States: envs.Numbered(states), Actions: m.Actions, Discount: m.Discount}, envs.Limits{})
	for state := range old {
		for action := range m.Actions.Len() {
			for _, t := range m.Transitions(old[state], action) {
				builder.Add(state, action, envs.Outcome{Next: renamed[t.Next], Prob: t.Prob, Reward: t.Reward, Terminated: t.Terminated()})
			}
		}
	}
	return must(builder.Build())
}

// packMDP lays a model out for the peer, which knows nothing of termination: an ending
// leads to one more state, which absorbs. Outcomes that reach one state are merged.
func packMDP(m *envs.Model) []byte {
	states, actions := m.States.Len(), m.Actions.Len()
	var rewards, probs []float64
	var ends, columns []int32
	for state := range states {
		for action := range actions {
			first := len(columns)
			for _, t := range m.Transitions(state, action) {
				if t.Terminated() {
					t.Next = int32(states)
				}
				if i := slices.Index(columns[first:], t.Next); i >= 0 {
					probs[first+i] += t.Prob
				} else {
					columns, probs = append(columns, t.Next), append(probs, t.Prob)
				}
			}
			rewards = append(rewards, m.Reward(state, action))
			ends = append(ends, int32(len(columns)))
		}
	}
	if m.CanTerminate() {
		for range actions {
			columns, probs = append(columns, int32(states)), append(probs, 1)
			rewards, ends = append(rewards, 0), append(ends, int32(len(columns)))
		}
		states++
	}
	var packed bytes.Buffer
	for _, part := range []any{[]int64{int64(states), int64(actions), int64(len(columns))}, m.Discount, rewards, ends, columns, probs} {
		_ = binary.Write(&packed, binary.LittleEndian, part) // a buffer never fails to write
	}
	return packed.Bytes()
}
