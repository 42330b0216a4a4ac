package planners

import (
	"cmp"
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// DefaultBaselineTimeout is the time that all of a baseline's figures share.
const DefaultBaselineTimeout = Duration(10 * time.Second)

// Baseline is what an agent in a model is measured against.
type Baseline struct {
	Optimal              Optimum `json:"optimal" doc:"The best for an agent that plans on observations alone, which under observe_reward include the rewards"`
	OptimalSeeingRewards Optimum `json:"optimal_seeing_rewards" doc:"The best for an agent that also learns from its rewards, as any client can"`

	Memoryless *Optimum `json:"memoryless,omitempty" doc:"POMDP: the best for an agent that acts on its latest observation alone, and may draw at random"`

	FullyObserved *float64 `json:"fully_observed" doc:"The best for an agent that sees the state; null if time ran out first"`
	Random        *float64 `json:"random" doc:"The value of drawing evenly among the actions on offer; null if time ran out first, or if it has no finite value"`

	FullyObservedBounds policy.Bounds  `json:"fully_observed_bounds" doc:"Holds fully_observed, even when that is null"`
	RandomBounds        *policy.Bounds `json:"random_bounds,omitempty" doc:"Holds random, even when that is null; absent if no finite bounds are known"`
}

// Optimum is an interval that holds the best value.
type Optimum struct {
	policy.Bounds
	Converged  bool              `json:"converged"`
	StopReason policy.StopReason `json:"stop_reason"`
}

// Baselines finds a model's baseline, within a time-out that by default is
// [DefaultBaselineTimeout]. If the model observes its rewards, its two optima are the same.
func Baselines(ctx context.Context, solve Solver, m *envs.Model, timeout Duration) (*Baseline, error) {
	if m.IsMDP() {
		return solveBaseline(ctx, solve, m, Settings{Timeout: timeout})
	}
	var baseline *Baseline
	var memoryless Optimum
	group, ctx := errgroup.WithContext(ctx) // side by side, so that the optimum keeps all its time
	group.Go(func() (err error) {
		memoryless, err = SolveMemoryless(ctx, solve, m, timeout)
		return err
	})
	group.Go(func() (err error) {
		baseline, err = solveBaseline(ctx, solve, m, Settings{Timeout: timeout})
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	baseline.Memoryless = memoryless.Within(baseline, m)
	return baseline, nil
}

// BaselinesForRegret is [Baselines] without the memoryless figure, and with a time-out that
// counts work, as in [CountingWork].
func BaselinesForRegret(ctx context.Context, solve Solver, m *envs.Model, effort Duration) (*Baseline, error) {
	return solveBaseline(ctx, solve, m, Settings{Timeout: effort, CountsWork: true})
}

// solveBaseline shares the settings' time-out among its solves.
func solveBaseline(ctx context.Context, solve Solver, m *envs.Model, s Settings) (*Baseline, error) {
	if err := cmp.Or(m.CheckObjective(), s.Check()); err != nil {
		return nil, err
	}
	budget := &sharedBudget{solver: solve, whole: cmp.Or(s.Timeout, DefaultBaselineTimeout), left: budgetParts, countsWork: s.CountsWork}
	share := 0.25 // plenty for an MDP, beside the solves over beliefs
	if m.IsMDP() {
		share = 0.75
	}
	seen, err := budget.solve(ctx, m.HidingRewards(), SeeingAgent, share)
	if err != nil {
		return nil, err
	}
	baseline := &Baseline{
		Optimal: optimumOf(seen), OptimalSeeingRewards: optimumOf(seen),
		FullyObserved: pointValue(seen), FullyObservedBounds: seen.Bounds,
	}
	if m.IsMDP() {
		share = 1
	}
	switch random, err := budget.solve(ctx, m.HidingRewards(), RandomAgent, share); {
	case err == nil:
		baseline.Random, baseline.RandomBounds = pointValue(random), &random.Bounds
	case envs.CodeOf(err) != envs.Unsolvable:
		return nil, err
	}
	if !m.IsMDP() {
		if err := baseline.solveOverBeliefs(ctx, budget, m); err != nil {
			return nil, err
		}
	}
	return baseline, nil
}

func (b *Baseline) solveOverBeliefs(ctx context.Context, budget *sharedBudget, m *envs.Model) error {
	withRewards, err := SeeingRewards(ctx, m)
	if err != nil {
		return err
	}
	solveBoth, share := withRewards != m, 1.0
	if solveBoth {
		share = 0.5
	}
	best, err := budget.solve(ctx, m, BestAgent, share)
	if err != nil {
		return err
	}
	seeing := best
	if solveBoth {
		if seeing, err = budget.solve(ctx, withRewards, BestAgent, 1); err != nil {
			return err
		}
	}
	b.Optimal, b.OptimalSeeingRewards = optimumOf(best), optimumOf(seeing)
	// Seeing more is never worth less, so each solve bounds the others.
	b.OptimalSeeingRewards.narrow(b.Optimal.Lower, b.FullyObservedBounds.Upper)
	b.Optimal.narrow(math.Inf(-1), b.OptimalSeeingRewards.Upper)
	return nil
}

func optimumOf(s *policy.Solution) Optimum { return Optimum{s.Bounds, s.Converged, s.StopReason} }

// Intersect keeps the best that either of two baselines of one model knows.
func (b Baseline) Intersect(other *Baseline) *Baseline {
	b.Optimal.intersect(other.Optimal)
	b.OptimalSeeingRewards.intersect(other.OptimalSeeingRewards)
	if b.Memoryless == nil {
		b.Memoryless = other.Memoryless
	} else if other.Memoryless != nil {
		b.Memoryless = new(*b.Memoryless)
		b.Memoryless.intersect(*other.Memoryless)
	}
	if other.FullyObservedBounds.Gap() < b.FullyObservedBounds.Gap() {
		b.FullyObserved, b.FullyObservedBounds = other.FullyObserved, other.FullyObservedBounds
	}
	if b.RandomBounds == nil || other.RandomBounds != nil && other.RandomBounds.Gap() < b.RandomBounds.Gap() {
		b.Random, b.RandomBounds = other.Random, other.RandomBounds
	}
	return &b
}

func (o *Optimum) intersect(other Optimum) {
	if o.narrow(other.Lower, other.Upper); !o.Converged {
		o.Converged, o.StopReason = other.Converged, other.StopReason
	}
}

// narrow never lets the ends cross, as rounding could make them.
func (o *Optimum) narrow(lower, upper float64) {
	o.Lower = max(o.Lower, min(lower, o.Upper))
	o.Upper = min(o.Upper, max(upper, o.Lower))
}

// pointValue is the value as one number, if it is known as well as it can be.
func pointValue(s *policy.Solution) *float64 {
	middle := (s.Lower + s.Upper) / 2
	if s.IsFinite() && (s.Converged || s.StopReason == policy.Rounding && s.Gap() <= policy.DefaultPrecision*math.Abs(middle)) {
		return &middle
	}
	return nil
}
