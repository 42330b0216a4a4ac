package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// benchLoad times reading a model file.
func benchLoad(b *bench) {
	header("Model", "beliefgym envs", "Peak memory", "APPL", "Ratio")
	for _, name := range []string{
		"hallway2.pomdp", "mit.pomdp", "cit.pomdp", "tag-avoid.pomdp", "fourth.pomdp",
		"appl-hallway.pomdpx", "appl-rocksample-7-8.pomdpx", "appl-rocksample-11-11.pomdpx",
	} {
		if !b.wants(name) {
			continue
		}
		ours := b.median(5, nil, "envs", modelPath(name))
		theirs, ratio := b.loadWithAPPL(name, ours.wall)
		row(name, duration(ours.wall), figure(ours.peakMB)+" MB", theirs, ratio)
	}
}

// loadWithAPPL gives APPL's evaluator no policy, so that it reads the model and stops.
func (b *bench) loadWithAPPL(name string, ours time.Duration) (theirs, ratio string) {
	evaluator, err := exec.LookPath("pomdpeval")
	if err != nil {
		return "pomdpeval is absent", ""
	}
	path := modelPath(name)
	missing := filepath.Join(b.scratch, "missing.policy")
	start := time.Now()
	output, err := b.command(evaluator, "--policy-file", missing, "--simLen", "1", "--simNum", "1", path).CombinedOutput()
	took := time.Since(start)
	if !strings.Contains(string(output), "Loading the policy") {
		check(errors.Join(errors.New("pomdpeval did not load "+path), err))
	}
	return duration(took), times(took.Seconds() / ours.Seconds())
}
