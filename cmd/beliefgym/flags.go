package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// problemFlags holds the options of every command that takes an environment.
type problemFlags struct {
	options problem.Problem
	limits  *envs.Limits
}

// addProblemFlags gives a command the options of a problem, and the limits on its size.
func addProblemFlags(cmd *cobra.Command) *problemFlags {
	f := &problemFlags{limits: addLimitFlags(cmd)}
	cmd.Flags().Func("param", "set a parameter of a built-in or a program as `name=value`, or name=@FILE; may be repeated", setParam(&f.options.Params))
	for _, option := range problem.Options() {
		set := func(text string) error { return option.Parse(&f.options, text) }
		usage := strings.ToLower(option.Help()[:1]) + option.Help()[1:]
		if option.Argument == "" {
			cmd.Flags().BoolFunc(flagName(option.Name), usage, set)
			continue
		}
		usage += fmt.Sprintf(" (`%s`, such as %s)", option.Argument, option.Example)
		if option.Repeatable {
			usage += "; may be repeated"
		}
		cmd.Flags().Func(flagName(option.Name), usage, set)
	}
	return f
}

// problem names an environment with the options that were given.
func (f *problemFlags) problem(env string) problem.Problem {
	p := f.options
	p.Env = env
	return p
}

// loader finds built-in environments and files, within the limits that were given.
func (f *problemFlags) loader(cmd *cobra.Command) problem.Loader {
	return withWarnings(cmd, refusingPolicies(cmd, problem.FileLoader(*f.limits)))
}

func setParam(params *map[string]any) func(string) error {
	return func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("write it as name=value")
		}
		if path, fromFile := strings.CutPrefix(value, "@"); fromFile {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			value = string(modelfile.Text(data))
		}
		if *params == nil {
			*params = map[string]any{}
		}
		(*params)[strings.TrimSpace(name)] = value
		return nil
	}
}

// addLimitFlags gives a command the limits on the size of a model.
func addLimitFlags(cmd *cobra.Command) *envs.Limits {
	limits := &envs.Limits{States: envs.DefaultMaxStates, Entries: envs.DefaultMaxEntries,
		ProgramStates: envs.DefaultProgramStates, ProgramTime: envs.DefaultProgramTime, ProgramMemory: envs.DefaultProgramMemory}
	cmd.Flags().Var((*positive)(&limits.States), "max-states", "refuse a model with more states, actions or observations")
	cmd.Flags().Var((*positive)(&limits.Entries), "max-entries", "refuse a model with more non-zero probabilities")
	cmd.Flags().Var((*positive)(&limits.ProgramStates), "max-program-states", "refuse a model program that reaches more states")
	cmd.Flags().Var((*planners.Duration)(&limits.ProgramTime), "max-program-time", "refuse a model program that takes more processor time")
	cmd.Flags().Var((*byteSize)(&limits.ProgramMemory), "max-program-memory", "refuse a model program that takes more memory")
	return limits
}

// explainFlagError suggests the flag that a typo was meant to be.
func explainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	return fmt.Errorf("%w%s: see %s --help", err, envs.Suggest("--"+unknown.GetSpecifiedName(), known), cmd.CommandPath())
}
