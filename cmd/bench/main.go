package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// suite is one table, or a few, of measurements.
type suite struct {
	name      string
	title     string
	run       func(*bench)
	onRequest bool // too long to run unless named
}

func suites() []suite {
	return []suite{
		{name: "sarsop", title: "Bounded POMDP planning, whole process", run: benchPointBased},
		{name: "horizons", title: "POMDPs with a horizon, within 10 s", run: benchHorizons},
		{name: "storm", title: "POMDPs at discount 1, our whole process", run: benchStorm},
		{name: "exact", title: "Incremental pruning to 1e-6, whole process", run: benchExact},
		{name: "paynt", title: "Deterministic controllers, from reading the file", run: benchControllers},
		{name: "memoryless", title: "Memoryless policies that draw at random, from reading the file", run: benchMemoryless},
		{name: "http", title: "Stepping over HTTP", run: benchHTTP},
		{name: "runs", title: "The cost of recording", run: benchRuns},
		{name: "studies", title: "Comparing 100 runs", run: benchStudies},
		{name: "grading", title: "The cost of grading each step", run: benchGrading},
		{name: "python", title: "Stepping from Python over loopback", run: benchPython},
		{name: "start", title: "From importing the Python package to the first step", run: benchPythonStart},
		{name: "enumerate", title: "Enumerating a Gymnasium environment, whole upload", run: benchEnumerate},
		{name: "doorkey", title: "Hosted MiniGrid DoorKey-5x5 from Python, with its images", run: benchDoorKey},
		{name: "queue", title: "An experiment through the job queue, whole process", run: benchQueue},
		{name: "soak", title: "200 ordinary clients, and then some who overdo it", run: benchSoak, onRequest: true},
		{name: "mdp", title: "MDPs to 1e-6 at discount 0.99, solve time only", run: benchMDP},
		{name: "load", title: "Reading a model file, whole process", run: benchLoad},
		{name: "program", title: "Building a model from a program, whole process", run: benchProgram},
		{name: "simulate", title: "Simulating one policy file, whole process", run: benchSimulate},
		{name: "outside", title: "Variance reduction for an outside agent", run: benchOutside},
		{name: "pomcp", title: "POMCP on Tiger, one core", run: benchPOMCP},
	}
}

func main() {
	if os.Getenv(constantServerVariable) != "" {
		log.Fatal(serveConstant())
	}
	only := flag.String("only", "", "run only the cases whose name holds this text")
	soakTime := flag.Duration("duration", 10*time.Minute, "how long the soak lasts")
	flag.Usage = usage
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Args(), *only, *soakTime)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench [flags] [suite ...]\n\nSuites:")
	for _, s := range suites() {
		fmt.Fprintf(os.Stderr, "  %-10s %s\n", s.name, s.title)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func run(ctx context.Context, names []string, only string, soakTime time.Duration) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "beliefgym-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	b := &bench{ctx: ctx, binary: filepath.Join(scratch, "beliefgym"), scratch: scratch, only: only, soakTime: soakTime}
	if err := try(func() { b.run("go", "build", "-o", b.binary, "github.com/beliefgym/beliefgym/cmd/beliefgym") }); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	var failures []error
	for _, s := range chosen {
		fmt.Printf("\n### %s\n", s.title)
		switch err := try(func() { s.run(b) }); {
		case errors.Is(err, errAbsent):
			fmt.Printf("\nNot measured: %v.\n", err)
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return errors.Join(failures...)
}

func choose(names []string) ([]suite, error) {
	all := suites()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(s suite) bool { return s.onRequest }), nil
	}
	var chosen []suite
	for _, name := range names {
		i := slices.IndexFunc(all, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no suite %q: -help lists them", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
