package instances

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
)

// Origin is what an instance's options stood for when it was made. Its client keeps it,
// since a server that crashes forgets it.
type Origin struct {
	File       string `json:"file,omitempty" doc:"The hash of the uploaded file that the instance plays"`
	Run        string `json:"run,omitempty" doc:"Tells its run from a later one of the same name"`
	RunName    string `json:"run_name,omitempty" doc:"The name of its run, which the server may have chosen"`
	Experiment bool   `json:"experiment,omitempty" doc:"Whether it plays an experiment's episodes"`
}

func (in *Instance) origin() Origin {
	origin := Origin{File: in.setup.loaded.File.Hash, Experiment: in.setup.ExperimentSeed != nil}
	if in.recording != nil {
		origin.Run, origin.RunName = in.recording.Run, in.setup.Run
	}
	return origin
}

func timeOf(id uuid.UUID) time.Time { return time.Unix(id.Time().UnixTime()).UTC() }

// ReplaceRequest repeats the request for an instance that a crash has lost.
type ReplaceRequest struct {
	CreateRequest
	Origin   Origin `json:"origin" doc:"From the description of the lost instance"`
	UnderWay []bool `json:"under_way,omitempty" doc:"Which environments were in mid-episode; absent if the instance had never been reset"`
}

// Replace makes an instance in the place of one that a crash has lost. It plays the same
// model and records into the same run, or into none if that has been deleted. Asking again gives the same
// instance, since two would play an experiment's episodes twice.
func (r *Registry) Replace(ctx context.Context, id string, request ReplaceRequest) (*Instance, error) {
	replacement, err, _ := r.creating.Do(id, func() (any, error) {
		if earlier, found := r.endings.replaced.Get(id); found {
			return r.Get(earlier.String())
		}
		in, err := r.replace(ctx, id, request)
		if err == nil {
			r.endings.replaced.Add(id, in.id)
		}
		return in, err
	})
	return replacement.(*Instance), err
}

func (r *Registry) replace(ctx context.Context, id string, request ReplaceRequest) (*Instance, error) {
	if err := r.checkLost(ctx, id); err != nil {
		return nil, err
	}
	if width := max(request.NumEnvs, 1); request.UnderWay != nil && len(request.UnderWay) != width {
		return nil, envs.Invalidf("under_way has %d entries for %d environments", len(request.UnderWay), width)
	}
	if request.UnderWay != nil {
		request.Seed = nil // it would replay the first episodes
	}
	if !request.Origin.Experiment {
		request.ExperimentSeed = nil
	}
	request.Run = cmp.Or(request.Run, request.Origin.RunName)
	if err := request.nameRuns(); err != nil {
		return nil, err
	}
	loaded, err := r.load(ctx, request.CreateRequest)
	if err != nil {
		return nil, err
	}
	if loaded.File.Hash != request.Origin.File {
		return nil, envs.Errorf(Irreplaceable, "instance %s was lost in a crash, and the model %q has been replaced since it was made", id, request.Env)
	}
	recorder, err := r.resumeRecording(ctx, request.Options, loaded.Model)
	if err != nil {
		return nil, err
	}
	if recorder = recorder.Among(request.Origin.Run); recorder == nil {
		request.Run, request.Grouping = "", Grouping{}
	}
	experiment, err := r.experimentLeft(ctx, id, request, recorder)
	if err != nil {
		return nil, err
	}
	return r.admit(ctx, request.Options, loaded, func(in *Instance) error {
		if err := r.start(ctx, in, request.Seed); err != nil {
			return err
		}
		in.batch.Interrupt(request.UnderWay)
		if experiment != nil {
			in.batch.FollowFrom(*experiment)
		}
		if recorder != nil {
			in.recording = recorder.Attach(&in.batch, nil)
			if experiment != nil {
				in.recording.Repeats = len(experiment.Again)
			}
		}
		return nil
	})
}

// checkLost refuses an instance that lives, or that has ended in any way but a crash.
func (r *Registry) checkLost(ctx context.Context, id string) error {
	_, missing := r.Get(id)
	if missing == nil {
		return envs.Errorf(Irreplaceable, "instance %s is not lost", id)
	}
	parsed, err := uuid.Parse(id)
	// One that is younger than this server, and unknown to it, belongs to another.
	if err != nil || envs.CodeOf(missing) != envs.NotFound || r.endings.ended.Contains(parsed) || timeOf(parsed).After(r.started) {
		return missing
	}
	ended, err := r.config.Store.InstanceEnded(ctx, parsed.String())
	if ended {
		return envs.Errorf(envs.NotFound, "there is no instance %s: it was deleted, or has expired", id)
	}
	return err
}

// experimentLeft finds the episodes that an instance with an experiment's seed has still to play.
func (r *Registry) experimentLeft(ctx context.Context, id string, request ReplaceRequest, recorder *runs.Recorder) (*envs.Experiment, error) {
	switch {
	case request.ExperimentSeed == nil:
		return nil, nil
	case recorder != nil:
		return r.config.Runs.Unplayed(ctx, request.Run, *request.ExperimentSeed)
	case request.UnderWay == nil:
		return &envs.Experiment{Seed: *request.ExperimentSeed}, nil
	}
	return nil, envs.Errorf(Irreplaceable,
		"instance %s was lost in a crash, and has no run to say which episodes of its experiment_seed have been played", id)
}
