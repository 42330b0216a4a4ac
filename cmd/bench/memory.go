package main

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

//go:embed memory_peer.py
var memoryPeer string

const (
	payntAccuracy    = 1e-4 // of its values, as a share of their size
	payntLeastOfNote = 0.5  // seconds: a case that it closes sooner is in no mean
)

type payntResult struct {
	Value   *float64 // nil if it found no controller
	Seconds float64
	Closed  bool
}

// benchControllers times us to the optimum where PAYNT closes a case, and else to the value that it has.
func benchControllers(b *bench) {
	python := b.pythonWith("paynt")
	var closing, reaching []float64
	header("Model", "Nodes", "PAYNT's value", "Closed", "PAYNT", "beliefgym", "Speed-up", "Our bounds then")
	for _, model := range []string{"tiger.95", "cheese.95", "4x3.95", "paint.95", "shuttle.95", "gym-loadunload", "mini-hall2", "hallway", "hallway2"} {
		for nodes := 1; nodes <= 3; nodes++ {
			if !b.wants(fmt.Sprint(model, " ", nodes)) {
				continue
			}
			path := modelPath(model + ".pomdp")
			theirs := printed[payntResult](b.run(python, "-c", memoryPeer, path, strconv.Itoa(nodes), fmt.Sprint(shortBudget.Seconds())).lastLine())
			if theirs.Value == nil {
				row(model, strconv.Itoa(nodes), "none found", "no", "", "", "", "")
				continue
			}
			ours := b.medianToReach(path, planners.Limit{Nodes: nodes, Deterministic: true}, func(bounds policy.Bounds) bool {
				return bounds.Lower >= *theirs.Value-payntAccuracy*math.Abs(*theirs.Value) && (!theirs.Closed || bounds.Gap() <= policy.DefaultPrecision)
			})
			ratio, closed := theirs.Seconds/ours.after.Seconds(), "yes"
			if !theirs.Closed {
				reaching, closed = append(reaching, ratio), "no"
			} else if theirs.Seconds >= payntLeastOfNote {
				closing = append(closing, ratio)
			}
			row(model, strconv.Itoa(nodes), fmt.Sprintf("%.5g", *theirs.Value), closed,
				duration(seconds(theirs.Seconds)), ours.String(), times(ratio), interval(ours.bounds))
		}
	}
	if len(closing) > 0 {
		row(fmt.Sprintf("Geometric mean of the %d that it closes in 0.5 s or more", len(closing)), "", "", "", "", "", times(stat.GeometricMean(closing, nil)), "")
	}
	if len(reaching) > 0 {
		row(fmt.Sprintf("Least of the %d that it leaves open", len(reaching)), "", "", "", "", "", times(slices.Min(reaching)), "")
	}
}

// benchMemoryless has no peer. Its values are the best of twelve runs of gradient ascent, rounded down.
func benchMemoryless(b *bench) {
	header("Model", "Known value", "Time to that", "Time to a gap of 1%", "Bounds within 10 s", "Unlimited optimum")
	for _, c := range []struct {
		model string
		known float64
	}{
		{"tiger.95", -20.00001}, {"cheese.95", 2.06118}, {"4x3.95", 0.73615}, {"paint.95", 0.34787},
		{"shuttle.95", 18.92335}, {"gym-loadunload", 1.39925}, {"network", 179.7278}, {"4x4.95", 3.15850},
	} {
		if !b.wants(c.model) {
			continue
		}
		path, limit := modelPath(c.model+".pomdp"), planners.Limit{Nodes: 1}
		value := b.medianToReach(path, limit, func(bounds policy.Bounds) bool { return bounds.Lower >= c.known })
		gap := b.reach(path, limit, func(bounds policy.Bounds) bool { return bounds.Gap() <= 0.01*math.Abs(bounds.Lower) })
		never := func(policy.Bounds) bool { return false }
		unlimited := b.reach(path, planners.Limit{}, func(bounds policy.Bounds) bool { return bounds.Gap() <= 1e-3*math.Abs(bounds.Lower) })
		row(c.model, fmt.Sprint(c.known), value.String(), gap.String(), interval(b.reach(path, limit, never).bounds), interval(unlimited.bounds))
	}
}

// reached is when a solve's bounds first passed a test, or else how it ended.
type reached struct {
	after  time.Duration
	bounds policy.Bounds
	passed bool
}

func (r reached) String() string {
	if !r.passed {
		return "not in " + duration(r.after)
	}
	return duration(r.after)
}

// reach reads a model and solves it, in this process, since the peer's start is not counted either.
func (b *bench) reach(path string, limit planners.Limit, test func(policy.Bounds) bool) (r reached) {
	ctx, stop := context.WithCancel(b.ctx)
	defer stop()
	began := time.Now()
	m := must(modelfile.Read(must(os.ReadFile(path)), envs.Limits{}))
	solution := must(planners.Solve(ctx, m, planners.Settings{Limit: limit, Timeout: planners.Duration(shortBudget), Progress: func(bounds policy.Bounds) {
		if !r.passed && test(bounds) {
			r = reached{time.Since(began), bounds, true}
			stop()
		}
	}}))
	if !r.passed {
		r = reached{time.Since(began), solution.Bounds, false}
	}
	return r
}

func (b *bench) medianToReach(path string, limit planners.Limit, test func(policy.Bounds) bool) reached {
	return medianOf(5, func() (reached, time.Duration) {
		r := b.reach(path, limit, test)
		return r, r.after
	})
}
