package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/beliefgym/beliefgym/envs/problem"
)

//go:embed rocksample.star
var rockSampleProgram []byte

// benchProgram times building RockSample from a model program. Size 22 has ten times the states of size 7.
func benchProgram(b *bench) {
	path := filepath.Join(b.scratch, "rocksample.star")
	check(os.WriteFile(path, rockSampleProgram, 0o600))
	header("Model", "States", "beliefgym envs", "For each state", "APPL loading its POMDPX file", "Ratio")
	for _, c := range []struct {
		size int
		file string
	}{{7, "appl-rocksample-7-8.pomdpx"}, {22, ""}} {
		name := fmt.Sprintf("RockSample(%d,8)", c.size)
		if !b.wants(name) {
			continue
		}
		ours := b.median(3, nil, "envs", path, "--param", fmt.Sprint("size=", c.size), "--json")
		states := printed[problem.Summary](ours).States
		theirs, ratio := "", ""
		if c.file != "" {
			theirs, ratio = b.loadWithAPPL(c.file, ours.wall)
		}
		row(name, fmt.Sprint(states), duration(ours.wall), duration(ours.wall/time.Duration(states)), theirs, ratio)
	}
}
