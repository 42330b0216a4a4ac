package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// sides is the number of bounds, and so the most cores that a search uses.
const sides = 2

// Rounds start short, so that small problems end soon, and stay short enough for
// a prompt stop.
const (
	shortestRound = 200_000
	longestRound  = 4_000_000
	roundShare    = 32 // a round adds this fraction to the work so far
)

// A search is still gaining while its gap keeps falling to this share of itself.
const gainingRatio = 0.99

// search closes the gap from both sides at once.
type search struct {
	*problem
	lower *lowerBound
	upper *upperBound

	lastGain   float64 // the gap when it last fell to gainingRatio of itself
	lastGainAt int     // the work by then
}

func newSearch(p *problem) *search {
	s := &search{problem: p, lower: newLowerBound(p, new(worker)), upper: newUpperBound(p, new(worker))}
	p.bounds = policy.Bounds{Lower: s.lower.value, Upper: s.upper.value}
	s.lower.Begin(s.lower.run)
	s.upper.Begin(s.upper.run)
	return s
}

// boundsWithin adds a margin to the proven bounds. The lower end is -Inf until there are vectors that earn it.
func (s *search) boundsWithin(margin policy.Bounds) policy.Bounds {
	bounds := s.provenBounds()
	if s.lower.best == nil {
		bounds.Lower = math.Inf(-1)
	}
	return policy.Bounds{Lower: bounds.Lower + margin.Lower, Upper: bounds.Upper + margin.Upper}
}

// close ends both loops. They abandon what they were doing, so read the results first.
func (s *search) close() {
	defer s.lower.Close()
	s.upper.Close()
}

// run searches until the gap is within the precision, or something stops it. After each round it calls goOn.
// If that is what stops it, it gives no reason, and can be run again.
func (s *search) run(goOn func() bool) policy.StopReason {
	for work := 0; ; work = s.round() {
		switch goesOn := goOn(); {
		case s.boundsWithin(policy.Bounds{}).Gap() <= s.precision:
			return policy.Converged
		case s.lower.best != nil && s.bounds.Gap() <= 2*s.rounding():
			return policy.Rounding
		case s.upper.full || s.lower.full && s.hasStalled():
			return policy.MemoryLimit
		case s.budget.Charge(work):
			return policy.ReasonFor(s.budget.Cause())
		case !goesOn:
			return ""
		}
	}
}

// hasStalled reports whether the later half of the work has been for nothing.
func (s *search) hasStalled() bool { return s.upper.Worked() > 2*s.lastGainAt }

// round gives each side the same work, and then passes on what each has found.
func (s *search) round() (work int) {
	work = min(max(s.upper.Worked()/roundShare, shortestRound), longestRound)
	workers := [sides]*worker{s.lower.worker, s.upper.worker}
	s.budget.Each(0, sides, func(_, side int) { workers[side].Run(work) })

	s.bounds = policy.Bounds{Lower: s.lower.value, Upper: s.upper.value}
	if s.lastGain == 0 || s.bounds.Gap() < gainingRatio*s.lastGain {
		s.lastGain, s.lastGainAt = s.bounds.Gap(), s.upper.Worked()
	}
	s.upper.snapshots = append(s.upper.snapshots, s.lower.takeSnapshots()...)
	for i := 0; i < len(s.upper.paths) && s.HasIndefiniteHorizon(); i++ {
		s.longestTrial = max(s.longestTrial, float64(len(s.upper.paths[i])))
	}
	s.lower.receiveTrials(s.upper.paths)
	s.upper.paths = nil
	return work
}
