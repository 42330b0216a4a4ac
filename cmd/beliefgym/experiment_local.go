package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/planners"
)

func (f *experimentFlags) runLocally(cmd *cobra.Command, request requests.Request, from source) error {
	if i := slices.IndexFunc(request.Agents, isRun); i >= 0 {
		return fmt.Errorf("the agent %q is recorded on a server: name it with --server", request.Agents[i].Name)
	}
	engine := experiment.Engine{Load: withWarnings(cmd, cachingLast(cachingFiles(*f.limits))), Workers: f.workers}
	cases, err := request.Check(cmd.Context(), engine.Load)
	if err != nil {
		return from.locate(err)
	}
	if sharesProblems(cases) {
		engine.Solve = planners.NewCache(planners.CacheOptions{Workers: f.workers, MaxTimeout: math.MaxInt64}).Solve
	}
	var results []experiment.Result
	err = withTables(f.outputs.playedFiles(), cases, nil, func(tables []*report.PlayedCSV) (err error) {
		results, err = f.play(cmd, engine, cases, request.CaseTitles(), tables)
		return err
	})
	if err != nil {
		f.outputs.printPartial(requests.NewReport(request, results), err)
		return err
	}
	return f.outputs.write(requests.NewReport(request, results))
}

// withTables adds a table for each file to those that are open, and keeps the files if play succeeds.
func withTables(files []playedFile, cases []experiment.Case, open []*report.PlayedCSV, play func([]*report.PlayedCSV) error) error {
	if len(files) == 0 {
		return play(open)
	}
	return writeFile(files[0].path, func(w io.Writer) error {
		table := files[0].newTable(w, cases)
		return cmp.Or(withTables(files[1:], cases, append(open, table), play), table.Flush())
	})
}

// sharesProblems reports whether some cases differ only in their agents, and so can share a solve.
func sharesProblems(cases []experiment.Case) bool {
	for i := 1; i < len(cases); i++ {
		if reflect.DeepEqual(cases[i-1].Problem, cases[i].Problem) {
			return true
		}
	}
	return false
}

// play runs the cases in turn, and returns what was finished even if one fails or is interrupted.
func (f *experimentFlags) play(
	cmd *cobra.Command, engine experiment.Engine, cases []experiment.Case, titleOf func(experiment.Case) string, tables []*report.PlayedCSV,
) (results []experiment.Result, err error) {
	bar := newExperimentBar(cmd)
	defer bar.close()
	ctx := bar.observe(cmd.Context())
	for i, c := range cases {
		watch := experiment.Watch{Progress: func(done, total int) {
			bar.fill((float64(i) + float64(done)/float64(total)) / float64(len(cases)))
		}}
		for _, table := range tables {
			table.Follow(&watch, c, titleOf(c))
		}
		result, err := engine.Run(ctx, c, watch)
		if err == nil {
			err = f.outputs.savePolicies(result, func(w io.Writer, key string) error {
				file, err := result.PolicyFile(key)
				if err == nil {
					_, err = w.Write(file)
				}
				return err
			})
		}
		if result.Episodes > 0 {
			result.PolicyFile = nil // a long sweep should not hold them all
			results = append(results, result)
		}
		if err != nil {
			return results, fmt.Errorf("%s: %w", c.Label, err)
		}
	}
	return results, nil
}
