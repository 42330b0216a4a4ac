package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	shortBudget = 10 * time.Second
	longBudget  = time.Minute
	plainGo     = "GODEBUG=cpu.avx512f=off,cpu.avx2=off"
)

// Long runs are made on the models that neither side comes near closing.
var (
	racedModels = []string{
		"hallway.pomdp", "hallway2.pomdp", "tag-avoid.pomdp", "appl-rocksample-7-8.pomdpx", "mit.pomdp",
		"cit.pomdp", "tiger-grid.pomdp", "aloha.10.pomdp", "network.pomdp",
	}
	longModels   = racedModels[:4]
	largestModel = "appl-rocksample-11-11.pomdpx"
)

// race is one model's run of SARSOP, against which ours are timed.
type race struct {
	name, path string
	peer       sarsopLog
}

func benchPointBased(ctx context.Context, b *bench) error {
	var races []race
	var ratios, plainRatios []float64
	header("Model", "SARSOP's bounds at 10 s", "SARSOP, with loading", "Our time to that gap", "Ratio", "Plain Go",
		"Our time to that lower bound", "Ratio")
	for _, file := range append(slices.Clone(racedModels), largestModel) {
		if !b.wants(file) {
			continue
		}
		r, err := startRace(ctx, file)
		if err != nil {
			return err
		}
		ratio, plainRatio, err := r.short(ctx, b)
		if err != nil {
			return err
		}
		if file != largestModel {
			ratios, plainRatios = append(ratios, ratio), append(plainRatios, plainRatio)
		}
		if slices.Contains(longModels, file) {
			races = append(races, r)
		}
	}
	if len(ratios) > 0 {
		row(fmt.Sprintf("Geometric mean of the first %d", len(ratios)), "", "", "",
			times(stat.GeometricMean(ratios, nil)), times(stat.GeometricMean(plainRatios, nil)), "", "")
	}
	header("Model", "SARSOP's bounds at 60 s", "Ours", "Our gap over SARSOP's", "SARSOP's memory", "Ours")
	for _, r := range races {
		if err := r.long(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func startRace(ctx context.Context, file string) (r race, err error) {
	r.name = strings.TrimSuffix(strings.TrimSuffix(file, ".pomdpx"), ".pomdp")
	if r.path, err = modelPath(file); err != nil {
		return r, err
	}
	budget := shortBudget
	if slices.Contains(longModels, file) {
		budget = longBudget
	}
	r.peer, err = runSARSOP(ctx, r.path, budget)
	return r, err
}

// solve times our whole process, as the median of some runs.
func (r race) solve(ctx context.Context, b *bench, runs int, env []string, flags ...string) (finished, policy.Solution, error) {
	var solution policy.Solution
	run, err := measureMedian(runs, func() *exec.Cmd {
		command := exec.CommandContext(ctx, b.binary, append([]string{"solve", r.path, "--json"}, flags...)...)
		command.Env = append(os.Environ(), env...)
		return command
	})
	if err != nil {
		return run, solution, err
	}
	if err := run.decode(&solution); err != nil {
		return run, solution, err
	}
	// SARSOP prints six digits, and does not renormalise rounded rows.
	theirs := r.peer.at(longBudget)
	if slack := 1e-2 * theirs.Gap(); solution.Lower > theirs.Upper+slack || solution.Upper < theirs.Lower-slack {
		return run, solution, fmt.Errorf("%s: our bounds %v miss SARSOP's %v", r.name, solution.Bounds, theirs.Bounds)
	}
	return run, solution, nil
}

func (r race) short(ctx context.Context, b *bench) (ratio, plainRatio float64, err error) {
	target := r.peer.at(shortBudget)
	theirs := r.peer.loading + target.solving
	precision := fmt.Sprint("--precision=", target.Gap())
	var walls []time.Duration
	for _, env := range [][]string{nil, {plainGo}} {
		run, solution, err := r.solve(ctx, b, 5, env, precision)
		if err != nil {
			return 0, 0, err
		}
		if !solution.Converged {
			return 0, 0, fmt.Errorf("%s: we stopped at %v", r.name, solution.Bounds)
		}
		walls = append(walls, run.wall)
	}
	ratio, plainRatio = theirs.Seconds()/walls[0].Seconds(), theirs.Seconds()/walls[1].Seconds()
	toLower := []string{"not rising", ""}
	if target.Lower > r.peer.at(shortBudget/2).Lower {
		wall, err := r.timeToLower(ctx, b, target.Lower)
		if err != nil {
			return 0, 0, err
		}
		toLower = []string{duration(wall), times(theirs.Seconds() / wall.Seconds())}
	}
	row(append([]string{r.name, interval(target.Bounds), duration(theirs), duration(walls[0]), times(ratio), times(plainRatio)}, toLower...)...)
	return ratio, plainRatio, nil
}

// timeToLower raises the time-out by steps of a quarter until the bound is reached.
func (r race) timeToLower(ctx context.Context, b *bench, lower float64) (time.Duration, error) {
	for timeout := 2 * time.Millisecond; timeout < shortBudget; timeout += timeout / 4 {
		run, solution, err := r.solve(ctx, b, 1, nil, "--timeout", timeout.String())
		if err != nil || solution.Lower >= lower {
			return run.wall, err
		}
	}
	return 0, fmt.Errorf("%s: we did not reach the lower bound %v", r.name, lower)
}

func (r race) long(ctx context.Context, b *bench) error {
	run, solution, err := r.solve(ctx, b, 1, nil, "--timeout", longBudget.String())
	if err != nil {
		return err
	}
	theirs := r.peer.at(longBudget)
	row(r.name, interval(theirs.Bounds), interval(solution.Bounds), figure(solution.Gap()/theirs.Gap()),
		figure(r.peer.peakMB)+" MB", figure(run.peakMB)+" MB")
	return nil
}

// interval gives bounds to the digits that show their gap.
func interval(b policy.Bounds) string {
	decimals := min(max(2-int(math.Floor(math.Log10(max(b.Gap(), 1e-9)))), 2), 7)
	return fmt.Sprintf("[%.*f, %.*f]", decimals, b.Lower, decimals, b.Upper)
}
