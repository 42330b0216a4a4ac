package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// A horizon gives each stage its own vectors and points, which spreads the search thin.
const (
	longHorizon     = 8  // from here on, an infinite-horizon problem helps the staged search
	veryLongHorizon = 64 // and from here on it is also searched by itself
)

// searchLongHorizon first solves the infinite-horizon problem, if the discount leaves little beyond
// the horizon, until that remainder is half the gap. Then it searches stage by stage.
func (s *solver) searchLongHorizon(staged *problem) (policy.StopReason, error) {
	infinite, err := s.withoutHorizon(staged, min(staged.Discount, 1-2/float64(staged.Horizon)))
	if err != nil {
		return "", err
	}
	margin := infinite.horizonMargin()
	width := margin(staged.Horizon).Gap()
	isClose := infinite.Discount == staged.Discount && width < s.bounds.Gap()/4
	if isClose {
		infinite.precision = max(s.options.Precision-width, width)
		if reason := s.search(infinite, margin); reason != policy.Converged || s.bounds.Gap() <= s.options.Precision {
			return reason, nil
		}
	}
	infinite.precision, infinite.memory = s.options.Precision, staged.memory/4
	staged.infinite = infinite
	if isClose || staged.Horizon < veryLongHorizon {
		return s.search(staged, noMargin), nil
	}
	truncated, err := s.newTruncatedSearch(staged)
	if err != nil {
		return "", err
	}
	defer truncated.close()
	return s.alternate(truncated, staged), nil
}

// withoutHorizon is the same problem with no horizon, at some discount.
func (s *solver) withoutHorizon(staged *problem, discount float64) (_ *problem, err error) {
	m := *staged.Model
	if m.POMDP, err = m.With(envs.Changes{Horizon: new(0), Discount: &discount}); err != nil {
		return nil, err
	}
	fullyObserved, err := s.solveFullyObserved(m.POMDP, 1)
	if err != nil {
		return nil, err
	}
	return s.newProblem(&m, fullyObserved), nil
}

// alternate gives turns of doubling length to the two searches, the longer to whichever has
// the narrower interval. If one can go no further, the other goes on alone.
func (s *solver) alternate(truncated *truncatedSearch, p *problem) policy.StopReason {
	const firstTurnPerStage, leadersShare = 100_000, 4
	p.memory /= 2
	var staged *search
	var truncatedReason, reason policy.StopReason
	stagedBounds, stagedLeads := policy.Unbounded(), false
	isOver := func() bool { return s.bounds.Gap() <= s.options.Precision || s.budget.Stopped() }
	for turn := firstTurnPerStage * p.Horizon; !isOver() && (truncatedReason == "" || reason == ""); turn = min(2*turn, math.MaxInt/16) {
		truncatedTurn, stagedTurn := leadersShare*turn, turn
		if stagedBounds.Gap() < truncated.proved.Gap() {
			truncatedTurn, stagedTurn = turn, leadersShare*turn
		}
		if truncatedReason == "" {
			truncatedReason = truncated.advance(truncatedTurn, func() bool {
				stagedLeads = !s.narrow(truncated.proved) && stagedLeads
				return !isOver()
			})
		}
		if staged == nil && !isOver() {
			staged = newSearch(p)
			defer staged.close()
		}
		if reason == "" && !isOver() {
			until := staged.upper.Worked() + stagedTurn
			reason = staged.run(func() bool {
				stagedBounds = staged.boundsWithin(policy.Bounds{})
				stagedLeads = s.narrow(stagedBounds) || stagedLeads
				return staged.upper.Worked() < until && !isOver()
			})
		}
	}
	if s.trials += truncated.upper.trials; stagedLeads {
		s.vectors, s.margin = staged.lower.export(), noMargin
	} else if truncated.provedBy != nil && truncated.proved.Lower >= s.bounds.Lower {
		s.controller = truncated.controllerOf(truncated.provedBy)
	}
	if staged != nil {
		s.trials += staged.upper.trials
	}
	if s.budget.Stopped() {
		return policy.ReasonFor(s.budget.Cause())
	}
	return reason
}

// noMargin is for a search of the very horizon that was asked for.
func noMargin(int) policy.Bounds { return policy.Bounds{} }

// horizonMargin gives what to add to the bounds of a discounted infinite-horizon problem so that they
// hold for a horizon. What a policy earns beyond it is at most the best state's value, and the
// best policy for the horizon could go on to add at least the blind bound.
func (p *problem) horizonMargin() policy.Margin {
	values, discount := p.WithTermination(policy.Bounds{Lower: p.blindValue(0), Upper: p.mostValue()}), p.Discount
	return func(horizon int) policy.Bounds {
		beyond := values.Scale(math.Pow(discount, float64(horizon)))
		return policy.Bounds{Lower: -beyond.Upper, Upper: -beyond.Lower}
	}
}

// mostValue is the most that an infinite-horizon problem is worth in any state that can be reached.
func (p *problem) mostValue() float64 {
	most, values := math.Inf(-1), p.fullyObserved.Values
	for _, block := range p.Blocks {
		for _, state := range block.States {
			most = max(most, values.V(int(state), 0)+values.Error)
		}
	}
	return most
}
