package runs

import (
	"cmp"
	"context"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// Tighten narrows the baseline of a POMDP's run by the one that solve finds. All its episodes,
// past and future, are then measured against the result.
func (s *Service) Tighten(
	ctx context.Context, name string, load problem.Loader, solve func(*envs.Model) (*planners.Baseline, error),
) (summary Summary, err error) {
	var run storedRun
	err = s.store.Read(ctx, func(tx *store.Tx) error {
		run, err = decodeRun(tx.Run(name))
		return err
	})
	switch {
	case err != nil:
		return summary, err
	case run.Kind == envs.KindMDP:
		return summary, envs.Invalidf("the run %q is of an MDP, whose regret comes from the values of its states and not from its baseline", name)
	case run.Baseline == nil:
		return summary, envs.Errorf(envs.Unsolvable, "%s", run.NoRegret)
	}
	m, err := load(ctx, run.Problem)
	if err != nil {
		return summary, err
	}
	if m.Hash() != run.ModelHash {
		return summary, envs.Errorf(Conflict, "the model %q has changed since the run %q began", run.Problem.Env, name)
	}
	found, err := solve(m)
	if err := cmp.Or(err, s.flush(ctx, name)); err != nil {
		return summary, err
	}
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		stored, kept, err := lockRun(tx, name, run.ID)
		if err != nil {
			return err
		}
		if !kept {
			return envs.Errorf(Conflict, "the run %q was deleted while its problem was being solved", name)
		}
		shown, _ := stored.shownBaseline()
		if stored.Tightened = shown.Intersect(found); hasFiniteOptima(stored.Tightened) {
			stored.NoRegret = ""
		}
		summary, err = stored.summary(tx)
		return cmp.Or(err, stored.save(tx))
	})
	return summary, err
}

func hasFiniteOptima(b *planners.Baseline) bool {
	return b.Optimal.IsFinite() && b.OptimalSeeingRewards.IsFinite()
}

// scoredOptimum is what a POMDP's stored regrets are measured from. It never changes, so
// servers that are recording need not hear of a tighter baseline.
func (h *header) scoredOptimum() float64 {
	if !h.Baseline.Optimal.IsFinite() {
		return 0
	}
	return h.Baseline.Optimal.Middle()
}

// shownBaseline is the run's baseline, and what to add to a stored regret to measure it
// from that baseline's optimum.
func (h *header) shownBaseline() (baseline *planners.Baseline, shift float64) {
	switch {
	case h.Tightened != nil:
		baseline = h.Tightened
	case h.Baseline == nil || h.Baseline.Optimal == h.Baseline.OptimalSeeingRewards || !h.Problem.ObserveReward:
		return h.Baseline, 0
	default: // format 1 stored the optimum as if observed rewards were hidden
		baseline = new(*h.Baseline)
		baseline.Optimal = baseline.OptimalSeeingRewards
	}
	return baseline, baseline.Optimal.Middle() - h.scoredOptimum()
}
