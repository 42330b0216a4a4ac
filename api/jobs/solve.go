package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
)

// startBudget is how long a start job goes on taking cases. It spares a sweep of small
// problems a job for each, and the wait behind other experiments' solves.
const startBudget = time.Second

func (q *Queue) start(ctx context.Context, t startTask) error {
	var cases int
	err := q.advance(ctx, t.Experiment, func(_ *store.Tx, e *store.Experiment) error {
		e.Status, cases = store.Running, e.Progress.Cases
		return nil
	})
	next := 0
	for began := time.Now(); err == nil && next < cases && time.Since(began) < startBudget; next++ {
		err = q.solve(ctx, solveTask{store.CaseID{Experiment: t.Experiment, Position: next}})
	}
	if err != nil || next == cases {
		return err
	}
	var rest []river.InsertManyParams
	for position := next; position < cases; position++ {
		rest = append(rest, newJob(solveTask{store.CaseID{Experiment: t.Experiment, Position: position}}, len(rest)))
	}
	return q.store.Write(ctx, func(tx *store.Tx) error { return q.insert(tx, rest...) })
}

// solve plans for a case and stores the policies, which all its episodes then use.
func (q *Queue) solve(ctx context.Context, t solveTask) error {
	state, err := q.store.Case(ctx, t.CaseID)
	if err != nil || state.PreparedHash != "" {
		return err
	}
	var c experiment.Case
	if err := json.Unmarshal(state.Spec, &c); err != nil {
		return err
	}
	prepared, err := q.engine(t.Experiment, q.config.Cores).Prepare(ctx, c)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Label, err)
	}
	data, err := prepared.MarshalBinary()
	if err != nil {
		return err
	}
	file := store.NewContent(data)
	q.prepared.put(file.Hash, prepared)

	return q.advance(ctx, t.Experiment, func(tx *store.Tx, e *store.Experiment) error {
		state, err := tx.Case(t.CaseID)
		if err != nil || state.PreparedHash != "" { // of two solves, only the first counts
			return err
		}
		if err := tx.KeepForExperiment(e.ID, file); err != nil {
			return err
		}
		state.Spec, state.PreparedHash = nil, file.Hash
		state.Episodes, state.EpisodeSeconds = prepared.Episodes, prepared.EpisodeSeconds
		e.Progress.CasesSolved++
		e.Progress.Episodes += prepared.Episodes - c.Episodes
		if err := tx.SaveCase(state); err != nil {
			return err
		}
		return q.fillWindow(tx, e)
	})
}
