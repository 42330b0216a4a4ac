package jobs

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

const (
	// briefSeconds is the most that the episodes of a short experiment take, which then waits behind no other's ranges.
	briefSeconds = 0.5
	// A case of any experiment is brief too, at this share: about what it costs to give its episodes a job.
	briefCaseShare = 0.02
)

// solvedCase is a case that has been planned for, and is still to be stored.
type solvedCase struct {
	id            store.CaseID
	askedEpisodes int // a target width changes their number
	prepared      *experiment.Prepared
	file          store.Content // holds the policies, which all its episodes then use
	whole         *rangeResult  // of all its episodes, if it is brief
}

// solveCase returns nil for a case that is solved already.
func (q *Queue) solveCase(ctx context.Context, id store.CaseID) (*solvedCase, error) {
	state, err := q.store.Case(ctx, id)
	if err != nil || state.PreparedHash != "" {
		return nil, err
	}
	var c experiment.Case
	if err := strictjson.Trusted(state.Spec, &c); err != nil {
		return nil, err
	}
	prepared, err := q.engine(id.Experiment, q.config.Cores).Prepare(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Label, err)
	}
	data, err := prepared.MarshalBinary()
	if err != nil {
		return nil, err
	}
	solved := &solvedCase{id: id, askedEpisodes: c.Episodes, prepared: prepared, file: store.NewContent(data)}
	if solved.whole, err = q.playIfBrief(ctx, id, prepared); err != nil {
		return nil, err
	}
	if solved.whole == nil {
		_, _ = q.prepared.get(solved.file.Hash, func() (*experiment.Prepared, error) { return prepared, nil }) // spares its first range a load
	}
	return solved, nil
}

// playIfBrief plays all the episodes of a case that would take less time than
// queueing them, or whose whole experiment is short. It returns nil for any other.
func (q *Queue) playIfBrief(ctx context.Context, id store.CaseID, prepared *experiment.Prepared) (*rangeResult, error) {
	seconds, cores := float64(prepared.Episodes)*prepared.EpisodeSeconds, 1
	if seconds > briefCaseShare*q.briefSeconds {
		e, err := q.store.Experiment(ctx, id.Experiment)
		if err != nil || seconds*float64(e.Progress.Cases) > q.briefSeconds {
			return nil, err
		}
		cores = q.config.Cores
	}
	outcome, err := q.playRange(ctx, prepared, store.Range{CaseID: id, To: prepared.Episodes}, cores)
	return &outcome, err
}

// saveSolved stores some cases in one transaction.
func (q *Queue) saveSolved(ctx context.Context, id string, cases []*solvedCase) error {
	if len(cases) == 0 {
		return nil
	}
	return q.advance(ctx, id, func(tx *store.Tx, e *store.Experiment) error {
		for _, solved := range cases {
			if err := solved.save(ctx, tx, e); err != nil {
				return err
			}
		}
		return q.fillWindow(tx, e)
	})
}

func (s *solvedCase) save(ctx context.Context, tx *store.Tx, e *store.Experiment) error {
	state, err := tx.Case(s.id)
	if err != nil || state.PreparedHash != "" { // of two solves, only the first counts
		return err
	}
	if err := tx.KeepForExperiment(e.ID, s.file); err != nil {
		return err
	}
	state.Spec, state.PreparedHash = nil, s.file.Hash
	state.Episodes, state.EpisodeSeconds = s.prepared.Episodes, s.prepared.EpisodeSeconds
	e.Progress.CasesSolved++
	e.Progress.Episodes += s.prepared.Episodes - s.askedEpisodes
	if s.whole == nil {
		return tx.SaveCase(state)
	}
	state.EpisodesQueued = state.Episodes
	return saveRange(ctx, tx, e, state, *s.whole)
}
