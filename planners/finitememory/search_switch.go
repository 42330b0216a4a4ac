package finitememory

import (
	"cmp"
	"math"
	"slices"
)

const (
	noView = -1
	// This many of the most promising switches are tried alone before a climb ends.
	mostSingleSwitches = 6
	// A walk ends after this many kicks in a row that gain nothing.
	mostFailedKicks = 10
)

// change is a switch of one view's choice, with the gain that the gradient promises.
type change struct {
	view   int32
	choice int
	gain   float64
}

// startBlind climbs from the best policy that takes one action wherever it can.
func (s *search) startBlind() {
	s.value = math.Inf(-1)
	for action := range s.model.Actions.Len() {
		wanted := make([]float64, s.choices)
		wanted[action] = 1
		for view := range int32(len(s.views)) {
			choose(s.at(s.trial, view), bestOffered(wanted, s.at(s.offered, view)))
		}
		s.tryTrial()
	}
	s.record(true)
	s.switchChoices(noView)
}

// switchChoices improves a deterministic policy as policy iteration would, keeping one view
// as it is. States share views, so a switch can do harm: it takes only those that prove better.
func (s *search) switchChoices(kept int32) {
	s.value = s.estimate(s.follow(s.table))
	var changes []change
	for improved := true; improved && !s.work.Closed(); {
		s.findGradient()
		s.record(false)
		changes = s.promisingChanges(changes[:0], kept)
		improved = false
		for count := len(changes); count > 1 && !improved; count /= 3 {
			improved = s.tryChanges(changes[:count])
		}
		for i := 0; i < min(len(changes), mostSingleSwitches) && !improved; i++ {
			improved = s.tryChanges(changes[i : i+1])
		}
	}
	s.record(true)
}

// promisingChanges lists each view's best switch, by falling gain. It makes those at once
// whose views are never met.
func (s *search) promisingChanges(changes []change, kept int32) []change {
	for view := range int32(len(s.views)) {
		gradient, probs := s.at(s.gradient, view), s.at(s.table, view)
		best, present := bestOffered(gradient, s.at(s.offered, view)), dot(probs, gradient)
		switch {
		case view == kept || !exceeds(gradient[best], present):
		case s.met[view]:
			changes = append(changes, change{view, best, gradient[best] - present})
		default:
			choose(probs, best)
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.gain, a.gain) })
	s.work.Spend(workOfRanking * len(s.table))
	return changes
}

func (s *search) tryChanges(changes []change) bool {
	copy(s.trial, s.table)
	for _, c := range changes {
		choose(s.at(s.trial, c.view), c.choice)
	}
	return !s.work.Closed() && s.tryTrial()
}

// walk kicks the policy at hand out of its local optimum: it forces a random choice on a view,
// lets the others adapt, and climbs again. It goes on from any result that is no worse.
func (s *search) walk() {
	home, homeValue := slices.Clone(s.table), s.value
	for failed := 0; failed < mostFailedKicks && !s.work.Closed(); failed++ {
		_, views := s.reach(s.table)
		view, choice := views[s.random.IntN(len(views))], s.random.IntN(s.choices)
		if s.at(s.offered, view)[choice] == 0 || s.at(s.table, view)[choice] == 1 {
			continue
		}
		choose(s.at(s.table, view), choice)
		s.switchChoices(view)
		s.switchChoices(noView)
		if exceeds(s.value, homeValue) {
			failed = 0
		}
		if exceeds(homeValue, s.value) {
			copy(s.table, home)
		} else {
			copy(home, s.table)
			homeValue = s.value
		}
	}
}
