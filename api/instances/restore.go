package instances

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/agents/grading"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
)

// restore makes a row's instances live, as last used at some time, whatever the limits on
// instances are now, once there is memory for them. A failure leaves them saved.
func (r *Registry) restore(row *savedRow, used time.Duration) error {
	row.restoring.Lock()
	defer row.restoring.Unlock()
	if row.taken.Load() {
		return nil
	}
	err := r.config.Memory.Run(r.config.Serving, func(ctx context.Context) error { return r.restoreGroup(ctx, row.key, used) })
	if envs.CodeOf(err) == envs.NotFound {
		if _, gone := r.config.Store.SavedInstance(r.config.Serving, row.key); envs.CodeOf(gone) == envs.NotFound {
			err = nil // another server was quicker
		}
	}
	row.taken.Store(err == nil)
	return err
}

func (r *Registry) restoreGroup(ctx context.Context, key store.InstanceKey, used time.Duration) error {
	row, err := r.config.Store.SavedInstance(ctx, key)
	if err == nil && row.Model.Hash != "" {
		row.Model, err = r.config.Store.Content(ctx, row.Model.Hash)
	}
	if err != nil {
		return err
	}
	group, options, err := decodeGroup(row.State)
	if err != nil {
		return envs.Invalidf("the saved instance is damaged: %v", err)
	}
	loaded, err := r.config.Models.LoadFile(ctx, options.Problem, row.Model)
	if err != nil {
		return err
	}
	if loaded.Model.Hash() != group.ModelHash {
		return envs.Invalidf("the instance stays saved, since this version builds a different model for %q", options.Env)
	}
	fresh, err := newSetup(ctx, options, loaded)
	if err != nil {
		return err
	}
	if err := admission.Hold(ctx, fresh.footprint()*int64(len(group.Instances))); err != nil {
		return err
	}
	recorder, err := r.resumeRecording(ctx, options, loaded.Model)
	if err != nil {
		return err
	}
	graders := make([]*grading.Grader, len(group.Instances))
	for i := range graders {
		if graders[i], err = r.graderOf(ctx, fresh); err != nil {
			return err
		}
	}

	// The row goes after all that is slow or may fail, and before any step, so that no crash brings it back.
	r.saving.RLock()
	defer r.saving.RUnlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.config.Store.TakeInstance(context.WithoutCancel(ctx), key); err != nil {
		return err
	}
	for i, saved := range group.Instances {
		shared := r.budget.force(fresh)
		in := &Instance{id: saved.ID, setup: shared, seed: saved.Seed, last: saved.Last, recording: saved.Recording}
		in.batch = envs.RestoreBatch(&shared.rules, saved.Batch)
		in.gradeWith(graders[i], saved.Grades)
		// The first release saved no recording, but an instance is younger than its own run.
		if recorder != nil && (saved.Recording != nil || !recorder.CreatedAfter(timeOf(in.id))) {
			in.recording = recorder.Attach(&in.batch, saved.Recording)
		}
		r.add(in, used)
	}
	return nil
}
