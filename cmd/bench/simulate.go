package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
)

// Both programs play this many episodes, of at most this many steps, with a policy
// that SARSOP found in this many seconds.
const simulatedEpisodes, simulatedSteps, policySeconds = "1000", "100", "10"

func benchSimulate(ctx context.Context, b *bench) error {
	solver, err := peer("pomdpsol")
	if err != nil {
		return err
	}
	evaluator, err := peer("pomdpeval")
	if err != nil {
		return err
	}
	header("Model", "pomdpeval", "Its mean", "beliefgym evaluate", "Our plain mean", "Speed-up")
	for _, file := range []string{"hallway2.pomdp", "tag-avoid.pomdp", "appl-rocksample-7-8.pomdpx"} {
		if !b.wants(file) {
			continue
		}
		if err := b.simulateOnePolicy(ctx, solver, evaluator, file); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) simulateOnePolicy(ctx context.Context, solver, evaluator, file string) error {
	model, err := modelPath(file)
	if err != nil {
		return err
	}
	policy := filepath.Join(b.scratch, file+".policy")
	if _, err := measure(exec.CommandContext(ctx, solver, model, "--timeout", policySeconds, "--output", policy)); err != nil {
		return err
	}
	theirs, err := measure(exec.CommandContext(ctx, evaluator, model,
		"--policy-file", policy, "--simLen", simulatedSteps, "--simNum", simulatedEpisodes, "--srand", "1", "--lookahead", "no"))
	if err != nil {
		return err
	}
	ours, err := measureMedian(3, func() *exec.Cmd {
		return exec.CommandContext(ctx, b.binary, "evaluate", model, policy,
			"--horizon", simulatedSteps, "--episodes", simulatedEpisodes, "--json")
	})
	if err != nil {
		return err
	}
	var evaluation experiment.Evaluation
	if err := json.Unmarshal(ours.stdout, &evaluation); err != nil {
		return err
	}
	row(file, duration(theirs.wall), pomdpevalMean(theirs.stdout), duration(ours.wall), figure(evaluation.PlainMean),
		times(theirs.wall.Seconds()/ours.wall.Seconds()))
	return nil
}

// pomdpevalMean finds the mean in the last row of pomdpeval's last table.
func pomdpevalMean(output []byte) string {
	mean := "?"
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == simulatedEpisodes {
			mean = fields[1]
		}
	}
	return mean
}

//go:embed pomcp_peer.py
var pomcpPeer string

// Both searches decide at the start of Tiger, on one core, from a new tree each time.
const searchSimulations, searchExploration, searchSeconds = 1000, 110, 2

func benchPOMCP(ctx context.Context, _ *bench) error {
	python, err := pythonWith(ctx, "pomdp_py")
	if err != nil {
		return err
	}
	header("Depth", "pomdp-py, simulations/s", "beliefgym, simulations/s", "Speed-up")
	for _, depth := range []int{5, 20, 90} {
		theirs, err := measure(exec.CommandContext(ctx, python, "-c", pomcpPeer,
			strconv.Itoa(searchSimulations), strconv.Itoa(depth), strconv.Itoa(searchExploration), strconv.Itoa(searchSeconds)))
		if err != nil {
			return err
		}
		var theirRate float64
		if _, err := fmt.Sscan(string(theirs.stdout), &theirRate); err != nil {
			return err
		}
		ourRate, err := searchRate(ctx, depth)
		if err != nil {
			return err
		}
		row(strconv.Itoa(depth), figure(theirRate), figure(ourRate), times(ourRate/theirRate))
	}
	return nil
}

func searchRate(ctx context.Context, depth int) (float64, error) {
	m, err := catalog.Make("tiger", nil, envs.Limits{})
	if err != nil {
		return 0, err
	}
	spec := agents.Spec{Name: "pomcp", Simulations: searchSimulations, Depth: depth, Exploration: searchExploration}
	agent, err := agents.New(ctx, spec, &agents.Plans{Model: m})
	if err != nil {
		return 0, err
	}
	act, view := agent.NewActor(), agents.View{Belief: m.Start(), Random: new(envs.NewRandom(1))}
	began, simulations := time.Now(), 0.0
	for ; time.Since(began) < searchSeconds*time.Second; simulations += searchSimulations {
		if _, err := act(ctx, &view); err != nil {
			return 0, err
		}
	}
	return simulations / time.Since(began).Seconds(), nil
}
