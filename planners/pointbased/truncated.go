package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// truncatedSearch solves a problem with no horizon for the sake of one with a long horizon. It
// keeps nothing by stage, so it finds a sensible policy in any memory.
type truncatedSearch struct {
	*search
	staged *problem
	excess float64 // the most by which the optimum with the horizon exceeds this problem's; +Inf if unknown

	proved     policy.Bounds  // for the horizon
	provedBy   []*alphaVector // by root: following their links earns proved.Lower
	evaluateAt int            // in work
}

// newTruncatedSearch keeps discount 1 if the total is then finite, and otherwise takes the discount
// that looks about as far ahead as the horizon does.
func (s *solver) newTruncatedSearch(staged *problem) (*truncatedSearch, error) {
	t := &truncatedSearch{staged: staged, excess: math.Inf(1), proved: policy.Bounds{Lower: math.Inf(-1), Upper: s.bounds.Upper}}
	p := new(*staged.infinite)
	if p.Discount == staged.Discount {
		t.excess = p.horizonMargin()(staged.Horizon).Upper
	} else if staged.Discount == 1 {
		indefinite, err := s.withoutHorizon(staged, 1)
		found := false
		if err == nil && !s.budget.Exhausted() && !math.IsInf(indefinite.fullyObserved.Values.Error, 1) {
			err = s.findStarts(indefinite)
			found = indefinite.hasFiniteStart()
		}
		if code := envs.CodeOf(err); err != nil && code != envs.Unsolvable && code != envs.LimitExceeded {
			return nil, err
		}
		if found {
			p, t.excess = indefinite, indefinite.chanceToOutlast(staged.Horizon)*max(-indefinite.blindValue(0), 0)
		}
	}
	p.memory, p.precision = staged.memory/2, s.options.Precision/2
	t.search = newSearch(p)
	return t, nil
}

// chanceToOutlast bounds the chance that the best policy for a horizon is still going at its end. If
// every step has a cost, that policy's mean length from anywhere is bounded by what the blind policy
// pays. By Markov's inequality it then ends within e times that with a chance of 1 - 1/e, again and again.
func (p *problem) chanceToOutlast(horizon int) float64 {
	ongoing, final := p.RewardBoundsByEnding()
	if ongoing.Upper >= 0 {
		return 1
	}
	meanLength := (max(final.Upper, 0)+max(p.mostValue(), 0)-min(p.blindValue(0), 0))/-ongoing.Upper + 1
	return math.Exp(-math.Floor(float64(horizon) / math.Ceil(math.E*meanLength)))
}

// advance searches for some more work, and calls goOn whenever it may have proved more.
func (t *truncatedSearch) advance(work int, goOn func() bool) policy.StopReason {
	const leastWork = 2_000_000
	until := t.upper.Worked() + work
	reason := t.run(func() bool {
		if t.proveCheaply(); t.upper.Worked() >= t.evaluateAt {
			t.evaluate(leastWork + 4*t.upper.Worked())
		}
		return goOn() && t.upper.Worked() < until
	})
	if reason != "" && !t.budget.Stopped() {
		t.evaluate(math.MaxInt)
		goOn()
	}
	return reason
}

// onlyLoses says that cutting an episode short can only help, so that a lower bound needs no evaluation.
func (t *truncatedSearch) onlyLoses() bool {
	return t.HasIndefiniteHorizon() && t.RewardBounds().Upper <= 0
}

func (t *truncatedSearch) proveCheaply() {
	own := t.boundsWithin(policy.Bounds{})
	if t.proved.Upper = min(t.proved.Upper, own.Upper+t.excess); t.onlyLoses() {
		t.offer(own.Lower)
	}
}

// evaluate values the present policy over the horizon, and leaves the search twice that work until the next time.
func (t *truncatedSearch) evaluate(mostWork int) {
	if t.lower.best == nil || t.onlyLoses() {
		return
	}
	value, work := t.staged.valueOverHorizon(t.lower.best, max(t.precision/4, t.gap()/1000), mostWork)
	t.evaluateAt = t.upper.Worked() + max(2*work, t.upper.Worked()/4)
	t.offer(value)
}

func (t *truncatedSearch) offer(value float64) {
	if value > t.proved.Lower {
		t.proved.Lower, t.provedBy = value, append(t.provedBy[:0], t.lower.best...)
	}
}
