package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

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

func benchMDP(ctx context.Context, b *bench) error {
	python, err := pythonWith(ctx, "mdpsolver", "numpy")
	if err != nil {
		return err
	}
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
			if err := c.compare(ctx, b, python); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return nil
}

func (c mdpCase) compare(ctx context.Context, b *bench, python string) error {
	m, err := c.model()
	if err != nil {
		return err
	}
	ours, err := fastestSolve(ctx, m)
	if err != nil {
		return err
	}
	modelFile := filepath.Join(b.scratch, "mdp")
	valuesFile := filepath.Join(b.scratch, "values")
	if err := os.WriteFile(modelFile, packMDP(m), 0o600); err != nil {
		return err
	}
	ran, err := measure(exec.CommandContext(ctx, python, "-c", mdpPeer, modelFile, valuesFile))
	if err != nil {
		return err
	}
	var theirs struct {
		Setting string
		Seconds float64
	}
	if err := ran.decode(&theirs); err != nil {
		return err
	}
	difference, err := largestDifference(ours.Values, m.States.Len(), valuesFile)
	if err != nil {
		return err
	}
	seconds := func(s float64) string { return duration(time.Duration(s * float64(time.Second))) }
	row(c.name, theirs.Setting, seconds(theirs.Seconds), seconds(ours.Seconds), times(theirs.Seconds/ours.Seconds), fmt.Sprintf("%.0e", difference))
	return nil
}

func fastestSolve(ctx context.Context, m *envs.Model) (fastest *policy.Solution, err error) {
	for range mdpRuns {
		debug.FreeOSMemory() // so that each run pays for fresh pages, as a new process does
		solution, err := planners.Solve(ctx, m, planners.Settings{})
		switch {
		case err != nil:
			return nil, err
		case !solution.Converged:
			return nil, fmt.Errorf("the solve stopped for %s", solution.StopReason)
		case fastest == nil || solution.Seconds < fastest.Seconds:
			fastest = solution
		}
	}
	return fastest, nil
}

func (c mdpCase) model() (*envs.Model, error) {
	m, err := catalog.Make(c.env, c.params, envs.Limits{})
	if err != nil {
		return nil, err
	}
	if m, err = m.With(envs.Changes{Discount: new(mdpDiscount)}); err != nil || !c.shuffled {
		return m, err
	}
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
	return builder.Build()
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

func largestDifference(ours *policy.Values, states int, valuesFile string) (largest float64, err error) {
	data, err := os.ReadFile(valuesFile)
	if err != nil {
		return 0, err
	}
	theirs := make([]float64, states)
	if _, err := binary.Decode(data, binary.LittleEndian, theirs); err != nil {
		return 0, err
	}
	for state, value := range theirs {
		largest = max(largest, math.Abs(value-ours.V(state, 0)))
	}
	return largest, nil
}
