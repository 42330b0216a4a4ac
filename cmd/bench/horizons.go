package main

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/planners/policy"
)

func benchHorizons(ctx context.Context, b *bench) error {
	header("Problem", "Planner that auto kept", "Bounds", "Gap", "Whole process")
	for _, problem := range []string{
		"tiger --horizon 100", "two-state --discount 1 --horizon 50", "network.pomdp --horizon 30",
		"hallway.pomdp --horizon 251", "hallway.pomdp",
	} {
		if !b.wants(problem) {
			continue
		}
		args := strings.Fields(problem)
		if strings.HasSuffix(args[0], ".pomdp") {
			var err error
			if args[0], err = modelPath(args[0]); err != nil {
				return err
			}
		}
		run, err := measure(exec.CommandContext(ctx, b.binary, slices.Concat([]string{"solve", "--json", "--timeout", shortBudget.String()}, args)...))
		if err != nil {
			return err
		}
		var solution policy.Solution
		if err := run.decode(&solution); err != nil {
			return err
		}
		row("`"+problem+"`", solution.Planner, interval(solution.Bounds), figure(solution.Gap()), duration(run.wall))
	}
	return nil
}
