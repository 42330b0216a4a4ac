package runs

import (
	"context"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
)

// Recordings serves the agents named run:NAME from a database. A server's own
// latest episodes are there only after [Service.FlushAgents].
func Recordings(s *store.Store) experiment.Recordings {
	return func(ctx context.Context, name string, m *envs.Model, seed uint64, most int) (r experiment.Recording, err error) {
		err = s.Read(ctx, func(tx *store.Tx) error {
			run, err := decodeRun(tx.Run(name))
			if err == nil {
				err = run.checkPairs(m, seed)
			}
			if err != nil {
				return err
			}
			r = experiment.Recording{KeptSteps: envs.KeptActions, Saw: experiment.SawRewards}
			if run.SawState {
				r.Saw = experiment.SawState
			}
			if r.Outcomes, err = run.outcomes(tx, most); err == nil {
				r.Actions, err = run.actions(ctx, tx, m, r.Outcomes[:min(len(r.Outcomes), episodesWithActions)])
			}
			return err
		})
		return r, err
	}
}

// Unplayed gives the place from which an instance plays those of an experiment's
// episodes that a run lacks, and no others.
func (s *Service) Unplayed(ctx context.Context, name string, seed uint64) (*envs.Experiment, error) {
	place := &envs.Experiment{Seed: seed}
	return place, s.read(ctx, name, func(tx *store.Tx, decode decoder) error {
		run, err := decode(tx.Run(name))
		if err != nil {
			return err
		}
		skipTo := func(number int) {
			for ; place.Next < number; place.Next++ {
				place.Again = append(place.Again, place.Next)
			}
		}
		err = run.episodes(tx, pairedSeries, 0, keptPairedEpisodes, func(number int64, e episode) {
			if e.steps > 0 {
				skipTo(int(number))
				place.Next++
			}
		})
		skipTo(min(run.Numbered, keptPairedEpisodes))
		place.Next = max(place.Next, run.Numbered)
		return err
	})
}

func (r *storedRun) checkPairs(m *envs.Model, seed uint64) error {
	switch {
	case r.ModelHash != m.Hash():
		return envs.Invalidf(
			"the run %q played another problem: give the environment and the options that its instance had", r.Name)
	case r.ExperimentSeed == nil:
		return envs.Invalidf(
			"the run %q did not play an experiment's episodes: create its instance with experiment_seed", r.Name)
	case *r.ExperimentSeed != seed:
		return envs.Invalidf(
			"the run %q played other episodes: this experiment's seed is %d, and must be the run's experiment_seed",
			r.Name, seed)
	}
	return nil
}

// outcomes stops before the first episode that was abandoned or has not been played,
// since skipping it would favour the short ones and reward quitting.
func (r *storedRun) outcomes(tx *store.Tx, most int) (outcomes []experiment.Outcome, err error) {
	err = r.episodes(tx, pairedSeries, 0, int64(most), func(index int64, e episode) {
		if index == int64(len(outcomes)) && e.steps > 0 && e.ending != envs.Abandoned {
			outcomes = append(outcomes, experiment.Outcome{
				Return: e.total, Discounted: e.discounted, Steps: int(e.steps), Terminated: e.ending == envs.Terminated,
			})
		}
	})
	return outcomes, err
}

// actions gives those of the first episodes, or none if any was stored without them. Which
// episodes lack them may depend on how they went, so using the others would bias an estimate.
func (r *storedRun) actions(ctx context.Context, tx *store.Tx, m *envs.Model, first []experiment.Outcome) (actions [][]byte, err error) {
	size := func(o experiment.Outcome) int { return m.ActionBytes() * min(o.Steps, envs.KeptActions) }
	var bytes int64
	for _, outcome := range first {
		bytes += int64(size(outcome))
	}
	release, err := admission.Reserve(ctx, bytes)
	if err != nil {
		return nil, err
	}
	defer release()
	var page *actionPage
	for k, outcome := range first {
		if k%pageSize == 0 {
			if page, err = r.actionPage(tx, int64(k)); err != nil {
				return nil, err
			}
		}
		if len(page[k%pageSize]) != size(outcome) {
			return nil, nil
		}
		actions = append(actions, page[k%pageSize])
	}
	return actions, nil
}
