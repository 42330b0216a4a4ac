package jobs

import (
	"context"
	"encoding/json"
	"time"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// played is a range's outcome.
type played struct {
	prepared *experiment.Prepared
	tally    *experiment.Tally
	took     time.Duration
}

// simulate plays a range of episodes and counts it, unless an earlier attempt has.
func (q *Queue) simulate(ctx context.Context, t simulateTask) error {
	state, err := q.store.Case(ctx, t.CaseID)
	if err != nil || state.Result != nil {
		return err
	}
	outcome, err := q.play(ctx, state, t.Range)
	if err != nil {
		return err
	}
	q.metrics.episodes.Add(float64(outcome.tally.Episodes))

	return q.advance(ctx, t.Experiment, func(tx *store.Tx, e *store.Experiment) error {
		if open, err := tx.CloseRange(t.Range); err != nil || !open {
			return err
		}
		state, err := tx.Case(t.CaseID)
		if err != nil {
			return err
		}
		if err := count(ctx, e, &state, outcome); err != nil {
			return envs.Errorf(Crashed, "the episodes of %s cannot be added up: %v", outcome.prepared.Case.Label, err)
		}
		if err := tx.SaveCase(state); err != nil {
			return err
		}
		return q.fillWindow(tx, e)
	})
}

func (q *Queue) play(ctx context.Context, state store.Case, r store.Range) (outcome played, err error) {
	if outcome.prepared, err = q.restore(ctx, state); err != nil {
		return outcome, err
	}
	if !isSlow(state) {
		if err := q.cores.Acquire(ctx, 1); err != nil {
			return outcome, err
		}
		defer q.cores.Release(1)
	}
	began := time.Now()
	outcome.tally, err = q.engine(r.Experiment, 1).Simulate(ctx, outcome.prepared, r.From, r.To, experiment.Watch{})
	outcome.took = time.Since(began)
	return outcome, err
}

// count adds a range to its case, and gives the case its result if that was the last.
func count(ctx context.Context, e *store.Experiment, state *store.Case, outcome played) (err error) {
	var total experiment.Tally
	if state.Tally != nil {
		if err := json.Unmarshal(state.Tally, &total); err != nil {
			return err
		}
	}
	if err := total.Merge(outcome.tally); err != nil {
		return err
	}
	e.RangesDone++
	e.Progress.EpisodesDone += outcome.tally.Episodes
	seconds := state.EpisodeSeconds*float64(state.EpisodesDone) + outcome.took.Seconds()
	state.EpisodesDone, state.EpisodeSeconds = total.Episodes, seconds/float64(total.Episodes)
	if state.EpisodesDone < state.Episodes {
		state.Tally, err = json.Marshal(&total)
		return err
	}

	result, err := experiment.Engine{}.Summarise(ctx, outcome.prepared, &total)
	if err != nil {
		return err
	}
	if e.Progress.CasesDone++; e.Progress.CasesDone == e.Progress.Cases {
		e.Status = store.Done
	}
	state.Tally = nil
	state.Result, err = json.Marshal(result)
	return err
}
