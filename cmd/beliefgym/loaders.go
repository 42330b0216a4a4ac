package main

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"weak"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// withWarnings prints the models' warnings once the command has succeeded, so that a
// failure stays one line.
func withWarnings(cmd *cobra.Command, load problem.Loader) problem.Loader {
	var warnings []string
	cmd.PostRun = func(*cobra.Command, []string) {
		for _, warning := range warnings {
			cmd.PrintErrln("warning:", envs.Printable(warning))
		}
	}
	return func(ctx context.Context, p problem.Problem) (*envs.Model, error) {
		m, err := load(ctx, p)
		if err != nil {
			return nil, err
		}
		for _, warning := range m.Warnings {
			if warning = p.Env + ": " + warning; !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		return m, nil
	}
}

// refusingPolicies says so when the file that failed to load as a model is a policy.
func refusingPolicies(cmd *cobra.Command, load problem.Loader) problem.Loader {
	return func(ctx context.Context, p problem.Problem) (*envs.Model, error) {
		m, err := load(ctx, p)
		if envs.CodeOf(err) == envs.InvalidModel && isPolicyFile(p.Env) {
			return nil, envs.Invalidf("%s is a policy, but the environment comes first: use %s", p.Env, cmd.UseLine())
		}
		return m, err
	}
}

func isPolicyFile(path string) bool {
	data, _ := os.ReadFile(path) // what cannot be read has no keys
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(modelfile.Text(data), &keys)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return keys[name] != nil })
	}
	return policyfile.FormatOf(path) != policyfile.JSON ||
		has("kind", "states", "observations", "stages", "nodes", "windows") && !has("discount", "actions", "transitions")
}

// cachingLast builds a model once for a problem that is checked and then run. It also finds any
// earlier one that something else has kept alive, as a solution keeps the world of a sweep.
func cachingLast(load problem.Loader) problem.Loader {
	var last *envs.Model
	earlier := map[string]weak.Pointer[envs.Model]{}
	return func(ctx context.Context, p problem.Problem) (_ *envs.Model, err error) {
		key, unwritable := json.Marshal(p)
		if last = earlier[string(key)].Value(); last == nil || unwritable != nil { // the old one may go while the new one is built
			last, err = load(ctx, p)
			earlier[string(key)] = weak.Make(last)
		}
		return last, err
	}
}

// cachingFiles is a file loader for which checking and then running a problem costs one
// parse, and shows the same model even if the file changes between them. A program is
// built again for each set of parameters, since a sweep's models may not all fit.
func cachingFiles(limits envs.Limits) problem.Loader {
	programs, models := map[string][]byte{}, map[string]*envs.Model{}
	files := problem.NewFileLoader(limits, func(path string) ([]byte, error) {
		if source, known := programs[path]; known {
			return source, nil
		}
		data, err := os.ReadFile(path)
		if problem.File(data).IsProgram() {
			programs[path] = data
		}
		return data, err
	})
	return problem.NewLoader(limits, func(ctx context.Context, p problem.Problem) (_ *envs.Model, err error) {
		if len(p.Params) > 0 {
			return files(ctx, problem.Problem{Env: p.Env, Params: p.Params})
		}
		if models[p.Env] == nil {
			models[p.Env], err = files(ctx, problem.Problem{Env: p.Env})
		}
		return models[p.Env], err
	})
}
