package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
)

// experimentOutputs is where an experiment's results go.
type experimentOutputs struct {
	stdout                 *output
	files, plots           []string
	plot                   string
	episodes, trajectories string
	policies               string
}

func addExperimentOutputs(cmd *cobra.Command) *experimentOutputs {
	o, flags := &experimentOutputs{stdout: addOutputFlag(cmd)}, cmd.Flags()
	flags.StringArrayVarP(&o.files, "out", "o", nil, "also write the results to this .json, .md, .tex, .csv or .txt `file`; may be repeated")
	flags.StringArrayVar(&o.plots, "plot", nil, "draw the results in this .svg, .png or .pdf `file`; may be repeated")
	flags.StringVar(&o.plot, "plot-of", string(report.Auto), "what to draw: means, regret, time (regret against the time of a decision), or auto, which is regret for a sweep")
	flags.StringVar(&o.episodes, "csv", "", "write every episode of every agent to this `file`")
	flags.StringVar(&o.trajectories, "trajectories", "", "write every step of every agent to this CSV `file`")
	flags.StringVar(&o.policies, "save-policies", "", "keep the solved policies in this `folder`, for --policies")
	return o
}

// playedFile is a table that is written while the episodes are played.
type playedFile struct {
	path, route string
	newTable    func(io.Writer, []experiment.Case) *report.PlayedCSV
}

func (o *experimentOutputs) playedFiles() []playedFile {
	all := []playedFile{{o.episodes, "episodes", report.NewEpisodeCSV}, {o.trajectories, "trajectories", report.NewStepCSV}}
	return slices.DeleteFunc(all, func(file playedFile) bool { return file.path == "" })
}

// check refuses, before any work, an output that could not be written after it.
func (o *experimentOutputs) check(cases []experiment.Case, inputs []string) error {
	for _, path := range o.plots {
		if _, err := chart.FormatOf(path); err != nil {
			return err
		}
	}
	paths := slices.Concat(o.files, o.plots)
	for _, path := range paths {
		format, err := report.FormatOf(path)
		if err == nil && format.IsPicture() {
			err = report.CheckPlot(report.Plot(o.plot), cases)
		}
		if err != nil {
			return err
		}
	}
	for _, file := range o.playedFiles() {
		paths = append(paths, file.path)
	}
	if o.policies != "" {
		if err := os.MkdirAll(o.policies, 0o750); err != nil {
			return cannotWrite(o.policies, err)
		}
		paths = append(paths, o.policyPath("any"))
	}
	for i, path := range paths {
		if slices.ContainsFunc(paths[:i], func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
			return fmt.Errorf("%q is named as two outputs", path)
		}
		if err := checkDestination(path, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// write tries every output, so that one failure does not lose the others.
func (o *experimentOutputs) write(r requests.Report) (err error) {
	for _, path := range slices.Concat(o.files, o.plots) {
		format, _ := report.FormatOf(path) // check has passed it
		err = errors.Join(err, writeFile(path, func(w io.Writer) error {
			return report.Write(w, r, report.Options{Format: format, Plot: report.Plot(o.plot)})
		}))
	}
	return errors.Join(err, o.stdout.print(r, func(w io.Writer) error { return printReport(w, r) }))
}

// printReport adds the flags that the report's note on repeating a run speaks of.
func printReport(w io.Writer, r requests.Report) error {
	err := report.Write(w, r, report.Options{Format: report.Text})
	if err == nil && slices.ContainsFunc(r.Results, func(r experiment.Result) bool { return !r.Repeatable }) {
		_, err = fmt.Fprintln(w, "The flags for that are --save-policies and --policies.")
	}
	return err
}

// printPartial shows what was finished before a failure. A script gets that only after an
// interruption, which the JSON tells of. No file is written, since it might replace a whole one.
func (o *experimentOutputs) printPartial(r requests.Report, failure error) {
	if r.Interrupted = errors.Is(failure, context.Canceled); !o.stdout.json || r.Interrupted && len(r.Results) > 0 {
		_ = o.stdout.print(r, func(w io.Writer) error { return printReport(w, r) }) // the failure is the news
	}
}

const savedPolicySuffix = ".policy.json"

func (o *experimentOutputs) policyPath(key string) string {
	return filepath.Join(o.policies, filepath.Base(key)+savedPolicySuffix)
}

// savePolicies writes each policy of a result that was solved for it, if they are wanted.
func (o *experimentOutputs) savePolicies(r experiment.Result, write func(w io.Writer, key string) error) error {
	for _, used := range r.Policies {
		if o.policies != "" && used.Key != "" {
			if err := writeFile(o.policyPath(used.Key), func(w io.Writer) error { return write(w, used.Key) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// readPolicies reads a folder of saved policies, by their keys.
func readPolicies(folder string) (map[string]agents.PolicyText, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	policies := map[string]agents.PolicyText{}
	for _, entry := range entries {
		if key, saved := strings.CutSuffix(entry.Name(), savedPolicySuffix); saved {
			data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			policies[key] = agents.NewPolicyText(data)
		}
	}
	if len(policies) == 0 {
		return nil, fmt.Errorf("%q holds no policy from --save-policies", folder)
	}
	return policies, nil
}
