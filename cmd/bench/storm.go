package main

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/planners/policy"
)

//go:embed storm_peer.py
var stormPeer string

// stormCase is a model as JSON, and the PRISM source that it was made from.
type stormCase struct{ name, source, constants, property string }

const (
	reachSafely = `Pmax=? ["notbad" U "goal"]`
	leastCost   = `Rmin=? [F "goal"]`
)

var stormCases = []stormCase{
	{"grid-avoid-4-0.1", "4x4grid-avoid-sl", "sl=0.1", `Pmax=? [!"bad" U "goal"]`},
	{"grid-4-0.1", "4x4grid-sl", "sl=0.1", leastCost},
	{"maze2-0.1", "maze2-sl", "sl=0.1", leastCost},
	{"refuel-06", "refuel06_explicit", "", reachSafely},
	{"refuel-10", "refuel10_explicit", "", reachSafely},
	{"drone-4-1", "drone4-1_explicit", "", reachSafely},
	{"drone-5-1", "drone5-1_explicit", "", reachSafely},
	{"rocks-12", "samplerocks", "N=12", leastCost},
	{"network-2-8-20", "network2-noidle", "K=20,T=8", `R{"dropped_packets"}min=? [F sched=0 & t=T-1 & k=K-1]`},
}

func benchStorm(b *bench) {
	python := b.pythonWith("stormpy")
	var ratios []float64
	header("Model", "Storm's interval", "Storm", "Our time to that gap", "Ratio", "Ours after 10 s", "Our gap over Storm's")
	for _, c := range stormCases {
		if !b.wants(c.name) {
			continue
		}
		theirs, took := c.runStorm(b, python)
		solve := func(runs int, flag string) (time.Duration, policy.Solution) {
			run := b.median(runs, nil, "solve", modelPath(filepath.Join("episodic", c.name+".json")), "--json", flag)
			ours := printed[policy.Solution](run)
			if slack := 1e-5 * max(-theirs.Lower, 1); ours.Lower > theirs.Upper+slack || ours.Upper < theirs.Lower-slack {
				failf("%s: our bounds %v miss Storm's %v", c.name, ours.Bounds, theirs)
			}
			return run.wall, ours
		}
		gap := max(theirs.Gap(), policy.DefaultPrecision)
		wall, _ := solve(5, fmt.Sprint("--precision=", gap))
		_, ours := solve(1, "--timeout="+shortBudget.String())
		share := figure(ours.Gap() / gap)
		if ours.Converged {
			share = "closed"
		}
		ratio := took.Seconds() / wall.Seconds()
		if took > time.Second {
			ratios = append(ratios, ratio)
		}
		row(c.name, interval(theirs), duration(took), duration(wall), times(ratio), interval(ours.Bounds), share)
	}
	if len(ratios) > 0 {
		row(fmt.Sprintf("Geometric mean of the %d that take Storm over 1 s", len(ratios)), "", "", "", times(stat.GeometricMean(ratios, nil)), "", "")
	}
}

// runStorm adds the times of Storm's two runs, and turns its costs into rewards.
func (c stormCase) runStorm(b *bench, python string) (policy.Bounds, time.Duration) {
	type result struct{ Value, Seconds float64 }
	run := b.run(python, "-c", stormPeer, modelPath(filepath.Join("episodic", c.source+".prism")), c.constants, c.property)
	storm := printed[struct{ Policy, Bound result }](run.lastLine())
	bounds := policy.Bounds{Lower: storm.Policy.Value, Upper: storm.Bound.Value}
	if strings.HasPrefix(c.property, "R") {
		bounds = policy.Bounds{Lower: -bounds.Lower, Upper: -bounds.Upper}
	}
	return bounds, seconds(storm.Policy.Seconds + storm.Bound.Seconds)
}
