package main

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// benchLoad times reading a model file. APPL's evaluator, given no policy, reads
// the model and stops.
func benchLoad(ctx context.Context, b *bench) error {
	const runs = 5
	header("Model", "beliefgym envs", "Peak memory", "APPL", "Ratio")
	for _, name := range []string{
		"hallway2.pomdp", "mit.pomdp", "cit.pomdp", "tag-avoid.pomdp", "fourth.pomdp",
		"appl-hallway.pomdpx", "appl-rocksample-7-8.pomdpx", "appl-rocksample-11-11.pomdpx",
	} {
		if !b.wants(name) {
			continue
		}
		path, err := modelPath(name)
		if err != nil {
			return err
		}
		ours, err := measureMedian(runs, func() *exec.Cmd { return exec.CommandContext(ctx, b.binary, "envs", path) })
		if err != nil {
			return err
		}
		theirs, ratio := "pomdpeval is absent", ""
		switch took, err := loadWithAPPL(ctx, b, path); {
		case err == nil:
			theirs, ratio = duration(took), times(took.Seconds()/ours.wall.Seconds())
		case !errors.Is(err, errAbsent):
			return err
		}
		row(name, duration(ours.wall), figure(ours.peakMB)+" MB", theirs, ratio)
	}
	return nil
}

func loadWithAPPL(ctx context.Context, b *bench, path string) (time.Duration, error) {
	evaluator, err := peer("pomdpeval")
	if err != nil {
		return 0, err
	}
	missing := filepath.Join(b.scratch, "missing.policy")
	start := time.Now()
	output, err := exec.CommandContext(ctx, evaluator, "--policy-file", missing, "--simLen", "1", "--simNum", "1", path).CombinedOutput()
	if took := time.Since(start); strings.Contains(string(output), "Loading the policy") {
		return took, nil
	}
	return 0, errors.Join(errors.New("pomdpeval did not load "+path), err)
}
