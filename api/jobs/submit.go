package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// Submit checks a whole request, and then queues it.
func (q *Queue) Submit(ctx context.Context, request requests.Request) (e store.Experiment, err error) {
	// Checking loads every model, so a full queue refuses before it as well as after.
	if err := q.store.Read(ctx, func(tx *store.Tx) error { return q.checkRoom(tx, 1) }); err != nil {
		return e, err
	}
	submission, err := q.check(ctx, request)
	if err != nil {
		return e, err
	}
	err = q.store.Write(ctx, func(tx *store.Tx) error {
		if e, err = tx.AddExperiment(submission); err != nil {
			return err
		}
		if err := q.checkRoom(tx, 0); err != nil {
			return err
		}
		return q.insert(tx, newJob(startTask{Experiment: e.ID}, 0))
	})
	return e, err
}

func (q *Queue) checkRoom(tx *store.Tx, toCome int) error {
	unfinished, err := tx.UnfinishedExperiments()
	if err == nil && unfinished+toCome > q.config.MaxQueued {
		return envs.Errorf(envs.AtCapacity,
			"%d experiments are queued or running, which is the limit (the server's --max-queued): wait for one, or cancel one", q.config.MaxQueued)
	}
	return err
}

func (q *Queue) check(ctx context.Context, request requests.Request) (store.Submission, error) {
	s := store.Submission{ID: uuid.NewString(), Name: request.ListedName(), Models: map[string]store.Content{}}
	if err := q.config.Solver.CheckTimeout(request.Timeout); err != nil {
		return s, err
	}
	request.Timeout = cmp.Or(request.Timeout, q.config.Solver.Capped(planners.DefaultBaselineTimeout))
	load := q.pinningLoader(s.Models)
	cases, err := request.Check(ctx, load)
	if err != nil {
		return s, err
	}
	engine := experiment.Engine{Load: load, Recorded: runs.Recordings(q.store)}
	policies := policyFiles{}
	for _, c := range cases {
		if err := cmp.Or(agents.CheckTimeouts(c.Agents, q.config.Solver.CheckTimeout), engine.CheckRuns(ctx, c)); err != nil {
			return s, err
		}
		spec, err := json.Marshal(policies.refer(c))
		if err != nil {
			return s, err
		}
		s.Cases = append(s.Cases, spec)
		s.Episodes += c.Episodes
	}
	s.Policies = slices.Collect(maps.Values(policies))
	s.Request, err = json.Marshal(requests.NewReport(request, nil).Request)
	return s, err
}

// pinningLoader notes the file behind each uploaded name, and keeps to it from then on.
func (q *Queue) pinningLoader(files map[string]store.Content) problem.Loader {
	return func(ctx context.Context, p problem.Problem) (*envs.Model, error) {
		if _, pinned := files[p.Env]; !pinned {
			current, err := q.config.Models.Load(ctx, p)
			if err != nil {
				return nil, err
			}
			if current.File.Hash != "" {
				files[p.Env] = current.File
			}
		}
		loaded, err := q.config.Models.LoadFile(ctx, p, files[p.Env])
		if err != nil {
			return nil, err
		}
		return loaded.Model, nil
	}
}

// Cancel ends an experiment; its jobs stop within a second. One that has ended stays as it is.
func (q *Queue) Cancel(ctx context.Context, id string) (store.Experiment, error) {
	defer q.stopJobs(ctx, id)
	return q.store.Advance(ctx, id, func(_ *store.Tx, e *store.Experiment) error {
		e.Status = store.Cancelled
		return nil
	})
}

// Delete removes an experiment with its results, and stops it if it is running.
func (q *Queue) Delete(ctx context.Context, id string) error {
	defer q.stopJobs(ctx, id)
	return q.store.DeleteExperiment(ctx, id)
}

// stopJobs spares this process's jobs the wait for their next heartbeat.
func (q *Queue) stopJobs(ctx context.Context, id string) {
	for key := range q.running.Range {
		if a := key.(*attempt); a.experiment == id {
			q.stopIfUnwanted(ctx, a)
		}
	}
}
