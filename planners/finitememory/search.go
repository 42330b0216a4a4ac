package finitememory

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// Every arrival counts as visited this often, so that a view which the policy never meets
// still learns what would be good there.
const leastVisits = 1e-13

// search is an iterated local search among the policies of one product. It keeps the
// best that it has met, and offers it to the incumbent.
type search struct {
	*evaluator
	deterministic bool
	incumbent     *incumbent
	sources       []*candidate // the incumbent, and the best of the searches before this one
	seen          []float64    // by source: its estimate when it was last looked at
	random        *rand.Rand

	best        candidate
	climbs      int
	certifiedAt int // the work done by then

	table, trial []float64 // the policy at hand, and a neighbour
	value        float64   // the estimate of table
	gradient     []float64 // a table: what each choice is worth, summed over the visits to its view
	visits       []float64 // by view
	met          []bool    // by view: the policy meets it
}

func newSearch(e *evaluator, deterministic bool, b *incumbent, earlier []*search) *search {
	sources := []*candidate{&b.candidate}
	for _, other := range earlier {
		sources = append(sources, &other.best)
	}
	return &search{
		evaluator: e, deterministic: deterministic, incumbent: b, random: rand.New(rand.NewPCG(1, uint64(len(earlier)))),
		sources: sources, seen: slices.Repeat([]float64{math.Inf(-1)}, len(sources)),
		best: candidate{e.product, e.newTable(), math.Inf(-1)}, table: e.newTable(), trial: e.newTable(),
		gradient: e.newTable(), visits: make([]float64, len(e.views)), met: make([]bool, len(e.views)),
	}
}

// run climbs from one start after another, until the work is closed.
func (s *search) run() {
	for ; !s.work.Closed(); s.climbs++ {
		switch {
		case s.inherit():
			s.climb()
		case s.climbs == 0 && s.deterministic:
			s.startBlind()
		case s.climbs%2 == 0:
			s.restart()
		default:
			copy(s.table, s.best.table)
			s.perturb()
		}
		if s.deterministic {
			s.walk()
		}
	}
}

// leads reports whether the search has found the incumbent, or its equal.
func (s *search) leads() bool {
	return s.product == s.incumbent.product && !exceeds(s.incumbent.estimate, s.best.estimate)
}

// inherit looks at the policies of this class that were found elsewhere since it last did, and
// takes one that beats the search's own. It estimates them anew, as another product may do that
// in another way.
func (s *search) inherit() bool {
	for i, other := range s.sources {
		isNew := other.estimate != s.seen[i] && (other.product == s.product || other.product == s.smaller)
		if !isNew || s.deterministic && draws(other.table) {
			continue
		}
		s.seen[i], s.trial, s.value = other.estimate, s.embed(other.product, other.table), s.best.estimate
		if s.tryTrial() {
			return true
		}
	}
	return false
}

func draws(table []float64) bool {
	return slices.ContainsFunc(table, func(prob float64) bool { return 0 < prob && prob < 1 })
}

// restart climbs from a policy that draws everything: evenly at first, and later with random chances.
func (s *search) restart() {
	copy(s.table, s.offered)
	s.mixInNoise(float64(100 * s.climbs))
	s.ascendAndRound()
}

// perturb climbs from near the policy at hand.
func (s *search) perturb() {
	s.mixInNoise(s.random.ExpFloat64())
	s.ascendAndRound()
}

// mixInNoise adds random chances to the policy at hand, with a weight beside its own.
func (s *search) mixInNoise(weight float64) {
	weight /= float64(s.choices)
	for i, offered := range s.offered {
		noise := s.random.ExpFloat64()
		s.table[i] += offered * weight * noise * noise
	}
	for view := range int32(len(s.views)) {
		vec.Normalise(s.at(s.table, view))
	}
}

func (s *search) ascendAndRound() {
	s.ascend()
	if s.deterministic {
		for view := range int32(len(s.views)) {
			choose(s.at(s.table, view), floats.MaxIdx(s.at(s.table, view)))
		}
		s.climb()
	}
}

func (s *search) climb() {
	if s.deterministic {
		s.switchChoices(noView)
	} else {
		s.ascend()
	}
}

// choose makes one choice certain.
func choose(probs []float64, choice int) {
	clear(probs)
	probs[choice] = 1
}

// tryTrial moves to the neighbour if that is better.
func (s *search) tryTrial() bool {
	value := s.estimate(s.follow(s.trial))
	if !exceeds(value, s.value) {
		return false
	}
	s.table, s.trial, s.value = s.trial, s.table, value
	return true
}

// findGradient follows an estimate of the policy at hand. By the policy gradient theorem
// (Sutton et al. 2000), a choice's derivative is its value summed over the visits.
func (s *search) findGradient() {
	if s.stages == nil {
		if s.chain.discount == nearlyUndiscounted && !s.chain.inverts {
			clear(s.chain.values) // or a cycle that pays nothing would keep its old value
		}
		s.chain.solveValues(roughValues)
		s.lookAhead(s.chain.values, s.chain.discount)
	}
	clear(s.gradient)
	clear(s.visits)
	clear(s.met)
	s.visit(s.follow(s.table), leastVisits, func(view int32, visits float64, q, _ []float64) {
		addScaled(s.at(s.gradient, view), visits, q)
		s.visits[view] += visits
		s.met[view] = s.met[view] || visits > leastVisits
	})
}

// record notes the policy at hand. In the middle of a climb it is certified only now and
// then, so that a stop loses little. So is any other, where estimates could mislead.
func (s *search) record(atTop bool) {
	if exceeds(s.value, s.best.estimate) {
		s.best.table, s.best.estimate = slices.Clone(s.table), s.value
	}
	due := s.work.Worked()-s.certifiedAt > 8*max(s.incumbent.cost, workOfSolve(s.size()/s.choices, 0))
	if (atTop || due) && s.incumbent.isWorthCertifying(s.evaluator, s.value) || atTop && due && s.isApproximate() {
		s.incumbent.certify(s.evaluator, s.table, s.value)
		s.certifiedAt = s.work.Worked()
	}
}
