package instances

import "context"

// FindOrCreate gives a live instance that has these options and records into their run, for a client that keeps no id.
func (r *Registry) FindOrCreate(ctx context.Context, options Options) (*Instance, error) {
	r.restoreOwn()
	request := CreateRequest{Options: options}
	loaded, err := r.load(ctx, request)
	if err != nil {
		return nil, err
	}
	wanted, err := newSetup(ctx, options, loaded)
	if err != nil {
		return nil, err
	}
	found, err, _ := r.creating.Do(wanted.key, func() (any, error) {
		// A run may have been deleted, and another may have taken its name.
		recorder, err := r.resumeRecording(ctx, options, loaded.Model)
		if err != nil {
			return nil, err
		}
		for in := range r.all {
			if in.setup.key == wanted.key && recorder.Among(in.origin().Run) != nil {
				return in, nil
			}
		}
		return r.Create(ctx, request)
	})
	if err != nil {
		return nil, err
	}
	return found.(*Instance), nil
}

// SendsOneText reports whether the instance is a single environment whose observations are in words.
func (in *Instance) SendsOneText() bool { return in.setup.narrator != nil && !in.setup.batched() }
