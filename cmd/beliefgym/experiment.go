package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
)

// experimentFlags holds what compare and run share.
type experimentFlags struct {
	given    requests.Request // the fields that flags have set
	limits   *envs.Limits
	workers  int
	server   string
	remote   bool
	policies string
	outputs  *experimentOutputs
}

// source is where a request was written.
type source struct {
	path   string            // empty for the command line
	locate func(error) error // says where in it a mistake is
}

func addExperimentFlags(cmd *cobra.Command, limits *envs.Limits) *experimentFlags {
	f := &experimentFlags{limits: limits, outputs: addExperimentOutputs(cmd)}
	r, flags := &f.given, cmd.Flags()
	flags.Func("agents", "the `agents`, with commas between and options after colons, as in qmdp,pomcp:depth=5:\n"+agents.Help(), f.addAgents)
	flags.Var((*positive)(&r.Episodes), "episodes", fmt.Sprintf("episodes for each agent (default %d)", experiment.DefaultEpisodes))
	flags.Var((*positiveFloat)(&r.Width), "width", "in place of --episodes: play until each 95% interval is about this wide")
	flags.Var((*seed)(&r.Seed), "seed", "the seed that decides every episode")
	flags.Func("timeout", fmt.Sprintf("plan each problem for this `duration` (default %v)", planners.DefaultBaselineTimeout), r.Timeout.Set)
	addPlannerFlags(flags, &r.Settings)
	flags.Var((*positiveFloat)(&r.Precision), "precision", "stop planning once the optimum is known this closely (default 1e-6)")
	flags.Var((*positive)(&f.workers), "workers", "cores to use (default all)")
	flags.StringVar(&f.policies, "policies", "", "have belief and best follow the policies that --save-policies put in this `folder`")
	flags.StringVar(&f.server, "server", "", "run on the server at this `URL`, with the token in BELIEFGYM_TOKEN")
	flags.BoolVar(&f.remote, "remote", false, "run on the server in BELIEFGYM_URL, or else at "+defaultServer)
	return f
}

func (f *experimentFlags) addAgents(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		spec, err := agents.ParseSpec(name)
		if err != nil {
			return err
		}
		f.given.Agents = append(f.given.Agents, spec)
	}
	return nil
}

// execute checks a request and its outputs, runs it, and writes the results.
func (f *experimentFlags) execute(cmd *cobra.Command, request requests.Request, from source) error {
	request, err := f.withFiles(f.override(cmd, request))
	if err != nil {
		return err
	}
	cases, err := request.Cases()
	if err != nil {
		return from.locate(err)
	}
	if err := f.outputs.check(cases, append(inputsOf(request), from.path)); err != nil {
		return err
	}
	if server := f.serverFor(request); server != "" {
		return f.runRemotely(cmd, server, request)
	}
	return f.runLocally(cmd, request, from)
}

// override puts the flags that were given in place of what a request says.
func (f *experimentFlags) override(cmd *cobra.Command, r requests.Request) requests.Request {
	given, changed := f.given, cmd.Flags().Changed
	if changed("episodes") || changed("width") {
		r.Episodes, r.Width = given.Episodes, given.Width
	}
	if changed("agents") {
		r.Agents = given.Agents
	}
	if changed("seed") {
		r.Seed = given.Seed
	}
	r.Planner = cmp.Or(given.Planner, r.Planner)
	if given.PlannerParams != nil {
		r.PlannerParams = given.PlannerParams
	}
	r.Precision = cmp.Or(given.Precision, r.Precision)
	r.Timeout = cmp.Or(given.Timeout, r.Timeout)
	return r
}

// withFiles reads the policies that a request names, which the engine never opens.
func (f *experimentFlags) withFiles(r requests.Request) (_ requests.Request, err error) {
	for i, agent := range r.Agents {
		if r.Agents[i], err = agent.WithFile(os.ReadFile); err != nil {
			return r, err
		}
	}
	if f.policies != "" {
		r.Policies, err = readPolicies(f.policies)
	}
	return r, err
}

// serverFor is empty for an experiment that runs here. BELIEFGYM_URL alone moves
// only one that could not: it names a recorded run, or what may be an uploaded model.
func (f *experimentFlags) serverFor(r requests.Request) string {
	configured := os.Getenv("BELIEFGYM_URL")
	switch {
	case f.server != "":
		return f.server
	case f.remote:
		return cmp.Or(configured, defaultServer)
	case slices.ContainsFunc(r.Agents, isRun), slices.ContainsFunc(modelsOf(r), mayBeUploaded):
		return configured
	}
	return ""
}

func isRun(agent agents.Spec) bool { return agent.Kind() == agents.KindRun }

func mayBeUploaded(env string) bool { return !isBuiltIn(env) && !isFile(env) }
