package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// finished is what a whole process took and printed.
type finished struct {
	wall   time.Duration
	peakMB float64
	stdout []byte
}

// command prepares a process that uses no server or token of the user's.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, program, args...)
	command.Env = append(os.Environ(), "BELIEFGYM_URL=", "BELIEFGYM_TOKEN=")
	return command
}

// run measures a program once.
func (b *bench) run(program string, args ...string) finished {
	return measure(b.command(program, args...))
}

// measure runs a process from its start to its exit.
func measure(command *exec.Cmd) finished {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		failf("%s: %w: %s", filepath.Base(command.Path), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return finished{wall: time.Since(start), peakMB: peakMB(command.ProcessState), stdout: stdout.Bytes()}
}

// median runs beliefgym several times, with more environment variables, and keeps the run of median length.
func (b *bench) median(runs int, env []string, args ...string) finished {
	return medianOf(runs, func() (finished, time.Duration) {
		command := b.command(b.binary, args...)
		command.Env = append(command.Env, env...)
		run := measure(command)
		return run, run.wall
	})
}

// medianOf repeats a trial, and keeps the result that took the median time.
func medianOf[T any](runs int, trial func() (T, time.Duration)) T {
	results, times := make([]T, runs), make([]time.Duration, runs)
	for i := range runs {
		results[i], times[i] = trial()
	}
	return results[slices.Index(times, percentile(times, 50))]
}

func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*percent/100]
}

// printed reads what a process printed as JSON.
func printed[T any](f finished) (value T) {
	check(strictjson.Trusted(f.stdout, &value))
	return value
}

// lastLine leaves out what a peer's library logged before its result.
func (f finished) lastLine() finished {
	printed := bytes.TrimSpace(f.stdout)
	f.stdout = printed[bytes.LastIndexByte(printed, '\n')+1:]
	return f
}
