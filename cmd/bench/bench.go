package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// errAbsent marks a peer or a file without which a suite cannot run.
var errAbsent = errors.New("is absent")

// bench is what every suite works with.
type bench struct {
	binary   string // beliefgym, built from this clone
	scratch  string // a folder that is removed afterwards
	only     string
	soakTime time.Duration
}

func newBench(ctx context.Context, only string) (*bench, error) {
	scratch, err := os.MkdirTemp("", "beliefgym-bench")
	if err != nil {
		return nil, err
	}
	b := &bench{binary: filepath.Join(scratch, "beliefgym"), scratch: scratch, only: only}
	build := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "github.com/beliefgym/beliefgym/cmd/beliefgym")
	if _, err := measure(build); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() { _ = os.RemoveAll(b.scratch) }

// wants reports whether a case passes the -only filter.
func (b *bench) wants(name string) bool { return strings.Contains(name, b.only) }

// peer finds another project's program.
func peer(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s %w from PATH", name, errAbsent)
	}
	return path, nil
}

// pythonWith finds a Python that can import the given modules.
func pythonWith(ctx context.Context, modules ...string) (string, error) {
	python, err := peer("python3")
	if err != nil {
		return "", err
	}
	list := strings.Join(modules, ", ")
	if exec.CommandContext(ctx, python, "-c", "import "+list).Run() != nil {
		return "", fmt.Errorf("one of the modules %s %w from python3", list, errAbsent)
	}
	return python, nil
}

// modelPath finds a public model file.
func modelPath(name string) (string, error) {
	path, err := filepath.Abs(filepath.Join(os.Getenv("BELIEFGYM_MODELS"), name))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s %w from BELIEFGYM_MODELS", name, errAbsent)
	}
	return path, nil
}
