package jobs

import (
	"context"
	"encoding/json"
	"time"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// simulate plays a range of episodes and counts it, unless an earlier attempt has.
func (q *Queue) simulate(ctx context.Context, t simulateTask) error {
	state, err := q.store.Case(ctx, t.CaseID)
	if err != nil || state.Result != nil {
		return err
	}
	engine := q.engine(t.Experiment, 1)
	prepared, err := q.restore(ctx, state)
	if err != nil {
		return err
	}
	began := time.Now()
	tally, err := engine.Simulate(ctx, prepared, t.From, t.To, experiment.Watch{})
	if err != nil {
		return err
	}
	took := time.Since(began)
	q.metrics.episodes.Add(float64(t.To - t.From))

	err = q.advance(ctx, t.Experiment, func(tx *store.Tx, e *store.Experiment) error {
		if state, err = tx.Case(t.CaseID); err != nil {
			return err
		}
		if open, err := tx.CloseRange(t.Range); err != nil || !open {
			return err
		}
		if err := count(&state, t.To-t.From, tally, took); err != nil {
			return envs.Errorf(Crashed, "a stored tally is damaged: %v", err)
		}
		e.Progress.EpisodesDone += t.To - t.From
		e.RangesDone++
		if err := tx.SaveCase(state); err != nil {
			return err
		}
		return q.fillWindow(tx, e)
	})
	if err != nil || state.EpisodesDone < state.Episodes || state.Result != nil {
		return err
	}
	return q.summarise(ctx, state, prepared)
}

// count merges a range's tally into its case's, and corrects the cost of an episode.
func count(state *store.Case, episodes int, tally *experiment.Tally, took time.Duration) (err error) {
	if state.Tally != nil {
		var earlier experiment.Tally
		if err := json.Unmarshal(state.Tally, &earlier); err != nil {
			return err
		}
		if err := tally.Merge(&earlier); err != nil {
			return err
		}
	}
	seconds := state.EpisodeSeconds*float64(state.EpisodesDone) + took.Seconds()
	state.EpisodesDone += episodes
	state.EpisodeSeconds = seconds / float64(state.EpisodesDone)
	state.Tally, err = json.Marshal(tally)
	return err
}

// summarise stores the result of a case whose episodes are all counted.
func (q *Queue) summarise(ctx context.Context, state store.Case, prepared *experiment.Prepared) error {
	var tally experiment.Tally
	if err := json.Unmarshal(state.Tally, &tally); err != nil {
		return err
	}
	result, err := q.engine(state.Experiment, q.config.Cores).Summarise(ctx, prepared, &tally)
	if err != nil {
		return err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return q.advance(ctx, state.Experiment, func(tx *store.Tx, e *store.Experiment) error {
		state, err := tx.Case(state.CaseID)
		if err != nil || state.Result != nil {
			return err
		}
		if e.Progress.CasesDone++; e.Progress.CasesDone == e.Progress.Cases {
			e.Status = store.Done
		}
		state.Tally, state.Result = nil, data
		return tx.SaveCase(state)
	})
}
