package instances

import (
	"cmp"
	"context"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
)

// Grouping makes an instance's runs the seeds of a study.
type Grouping struct {
	Group     string `json:"group,omitempty" doc:"The group of its runs, such as a learner's name. Without run, they are new ones"`
	RunPerEnv bool   `json:"run_per_env,omitempty" doc:"Makes environment i of a batch a run of its own, named RUN-i"`
}

// nameRuns fills in the run's name from the group's, or for the runs of a batch, the group's from theirs.
func (o *Options) nameRuns() error {
	if o.RunPerEnv {
		switch o.Group = cmp.Or(o.Group, o.Run); {
		case o.Group == "":
			return envs.Invalidf("run_per_env needs a group or a run, to name the runs by")
		case o.ExperimentSeed != nil:
			return envs.Invalidf("give run_per_env or experiment_seed, not both: an experiment's episodes belong in one run")
		case o.NumEnvs > runs.MostPerEnv:
			return envs.Errorf(envs.LimitExceeded, "run_per_env takes at most %d environments, found %d", runs.MostPerEnv, o.NumEnvs)
		}
	}
	if o.Run == "" && o.Group != "" {
		o.Run = runs.NewName(o.Group)
	}
	return nil
}

// perEnv is the number of runs under run_per_env, and otherwise 0.
func (o Options) perEnv() int {
	if o.RunPerEnv {
		return max(o.NumEnvs, 1)
	}
	return 0
}

// shown lists what the agent is sent beside its rewards.
func (o Options) shown() []string {
	shown := []string{cmp.Or(o.Observe, ObserveObservation)}
	for name, sent := range map[string]bool{ObserveState: o.RevealState, ObserveBelief: o.RevealBelief, "regret": o.RevealRegret} {
		if sent {
			shown = append(shown, name)
		}
	}
	return shown
}

func (o Options) source(m *envs.Model) runs.Source {
	return runs.Source{
		Run: o.Run, Group: o.Group, PerEnv: o.perEnv(), Problem: o.Problem, Model: m,
		ExperimentSeed: o.ExperimentSeed, ShowsState: o.RevealState, Shown: o.shown(),
	}
}

// resumeRecording returns nil if the options name no run, or only runs that are gone.
func (r *Registry) resumeRecording(ctx context.Context, o Options, m *envs.Model) (*runs.Recorder, error) {
	if o.Run == "" {
		return nil, nil
	}
	return r.config.Runs.Resume(ctx, o.source(m))
}
