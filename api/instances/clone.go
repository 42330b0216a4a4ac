package instances

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
)

// CloneRequest asks for a copy of an instance.
type CloneRequest struct {
	Seed *uint64 `json:"seed,omitempty" doc:"Gives the clone its own stream. Without it the clone replays its parent, unless the state is hidden"`
}

// Clone copies an instance, in mid-episode if need be. The copy joins no run. If the
// state is hidden, the copy draws a new one from the belief, and takes a new seed.
func (r *Registry) Clone(ctx context.Context, parent *Instance, request CloneRequest) (*Instance, error) {
	options, exact := parent.setup.Options, request.Seed == nil && !parent.setup.hidden()
	options.Run, options.Grouping = "", Grouping{}
	if !exact {
		options.ExperimentSeed = nil
	}
	return r.admit(ctx, options, parent.setup.loaded, func(in *Instance) error {
		grader, err := r.graderOf(ctx, in.setup)
		if err != nil {
			return err
		}
		if err := r.lock(parent); err != nil {
			return err
		}
		saved, grades := parent.batch.Snapshot(), parent.grader.Save()
		parent.mu.Unlock()

		in.seed, in.batch = parent.seed, envs.RestoreBatch(&in.setup.rules, saved)
		in.gradeWith(grader, grades)
		switch {
		case in.setup.hidden():
			in.seed = seedOrFresh(request.Seed)
			in.batch.Resample(in.seed)
		case !exact:
			in.seed = *request.Seed
			in.batch.Reseed(in.seed)
		}
		return nil
	})
}
