package jobs

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Experiment is an experiment's state and request and, once it is done, the rest of
// its [requests.Report].
type Experiment struct {
	store.Experiment
	Version string              `json:"version,omitempty" doc:"Of the beliefgym that found the results"`
	Request requests.Request    `json:"request" doc:"What was asked, without the contents of policy files"`
	Results []experiment.Result `json:"results,omitempty" doc:"One for each problem, once the status is done"`
}

// Get returns an experiment.
func (q *Queue) Get(ctx context.Context, id string) (Experiment, error) {
	e, request, cases, err := q.store.WholeExperiment(ctx, id)
	if err != nil {
		return Experiment{}, err
	}
	whole := Experiment{Experiment: e, Results: make([]experiment.Result, len(cases))}
	for i, c := range cases {
		if err := strictjson.Trusted(c.Result, &whole.Results[i]); err != nil {
			return whole, err
		}
		whole.Version = whole.Results[i].Version
	}
	if err := strictjson.Trusted(request, &whole.Request); err != nil {
		return whole, err
	}
	whole.Request.SetTitles(whole.Results)
	return whole, nil
}

// Follow reports an experiment's state now and at each change, until it ends. It polls,
// since another process may make the changes, and does so less often as time passes.
func (q *Queue) Follow(ctx context.Context, id string, report func(store.Experiment) error) error {
	const shortestPause, longestPause, shareOfWait = 10 * time.Millisecond, 100 * time.Millisecond, 50
	var last store.Experiment
	for began := time.Now(); ; {
		e, err := q.store.Experiment(ctx, id)
		if err != nil || e.Status.Ended() {
			return err
		}
		if e.Status != last.Status || e.Progress != last.Progress {
			if err := report(e); err != nil {
				return err
			}
		}
		last = e
		select {
		case <-time.After(min(shortestPause+time.Since(began)/shareOfWait, longestPause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Report returns the outcome of an experiment that is done.
func (q *Queue) Report(ctx context.Context, id string) (requests.Report, error) {
	e, err := q.Get(ctx, id)
	if err == nil && e.Status != store.Done {
		err = envs.Errorf(NotFinished, "the experiment %s has no results, since its status is %q", id, e.Status)
	}
	return requests.Report{Version: e.Version, Request: e.Request, Results: e.Results}, err
}

// Policy returns a policy of a solved case as a JSON file; see [experiment.Prepared.PolicyFile].
func (q *Queue) Policy(ctx context.Context, id store.CaseID, key string) ([]byte, error) {
	prepared, err := q.solved(ctx, id)
	if err != nil {
		return nil, err
	}
	return prepared.PolicyFile(key)
}

// Replay plays a solved case's episodes again, which gives the outcomes that were counted.
func (q *Queue) Replay(ctx context.Context, id store.CaseID, cores int, watch experiment.Watch) error {
	prepared, err := q.solved(ctx, id)
	if err != nil {
		return err
	}
	_, err = q.engine(id.Experiment, cores).Simulate(ctx, prepared, 0, prepared.Episodes, watch)
	return err
}

func (q *Queue) solved(ctx context.Context, id store.CaseID) (*experiment.Prepared, error) {
	state, err := q.store.Case(ctx, id)
	if err != nil {
		return nil, err
	}
	if state.PreparedHash == "" {
		return nil, envs.Errorf(NotFinished, "case %d of the experiment %s has not been solved", id.Position, id.Experiment)
	}
	return q.restore(ctx, state)
}
