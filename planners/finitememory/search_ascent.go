package finitememory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs/vec"
)

const (
	firstMove       = 0.2 // about how far a view's chances move in the first step
	longestMove     = 1e3 // before projection; it lets a small advantage count beside a large one
	stepGrowth      = 1.5
	stepsPerCheck   = 8
	mostFailedSteps = 12
)

// ascend is projected gradient ascent from the policy at hand. As in Rprop (Riedmiller and
// Braun 1993), each view has its own step size, which grows until its gradient turns back.
func (s *search) ascend() {
	s.value = s.estimate(s.follow(s.table))
	sizes, checked := make([]float64, len(s.views)), s.value
	for step := 1; !s.work.Closed(); step++ {
		s.findGradient()
		if !s.deterministic {
			s.record(false)
		}
		s.adaptSteps(sizes)
		if !s.stepUp(sizes) {
			break
		}
		if step%stepsPerCheck == 0 {
			if s.value-checked < s.worthwhileGain() {
				break
			}
			checked = s.value
		}
	}
	if !s.deterministic {
		s.record(true)
	}
}

// worthwhileGain is the least that a few steps must add. An ascent far below the best policy
// ends early, and so does one whose result will be rounded.
func (s *search) worthwhileGain() float64 {
	const fine, beforeRounding, checksToCatchUp = 1e-9, 1e-3, 50 // the first two as shares of the value
	share := fine
	if s.deterministic {
		share = beforeRounding
	}
	return max(share*math.Abs(s.value), (s.best.estimate-s.value)/checksToCatchUp)
}

// adaptSteps turns each view's gradient into the advantages of its choices over the best, and
// sets its step size. After a step, the trial holds the policy from before it.
func (s *search) adaptSteps(sizes []float64) {
	for view := range int32(len(sizes)) {
		advantages, probs, offered := s.at(s.gradient, view), s.at(s.table, view), s.at(s.offered, view)
		best, spread := advantages[bestOffered(advantages, offered)], 0.0
		for choice := range advantages {
			advantages[choice] = offered[choice] * (advantages[choice] - best) / s.visits[view]
			if probs[choice] > 0 {
				spread = max(spread, -advantages[choice])
			}
		}
		switch {
		case !(spread > 0):
		case sizes[view] == 0:
			sizes[view] = firstMove / spread
		case dot(probs, advantages) < dot(s.at(s.trial, view), advantages):
			sizes[view] /= 2
		default:
			sizes[view] = min(stepGrowth*sizes[view], longestMove/spread)
		}
	}
	s.work.Spend(workOfAdapting * len(s.table))
}

func bestOffered(values, offered []float64) int {
	best := slices.Index(offered, 1)
	for choice, value := range values {
		if value > values[best] && offered[choice] > 0 {
			best = choice
		}
	}
	return best
}

// stepUp shortens the steps until they improve the policy, and reports whether they did.
func (s *search) stepUp(sizes []float64) bool {
	for range mostFailedSteps {
		copy(s.trial, s.table)
		for view, size := range sizes {
			probs := s.at(s.trial, int32(view))
			addScaled(probs, size, s.at(s.gradient, int32(view)))
			project(probs, s.at(s.offered, int32(view)))
		}
		if !s.work.Spend(workOfProjecting*len(s.table)) || floats.EqualApprox(s.trial, s.table, noise) {
			break
		}
		if s.tryTrial() {
			return true
		}
		floats.Scale(1.0/3, sizes)
	}
	return false
}

// project moves a point to the nearest distribution over the choices on offer (Michelot 1986).
func project(point, offered []float64) {
	level := math.Inf(-1)
	for {
		sum, count := 0.0, 0.0
		for i, x := range point {
			if x > level && offered[i] > 0 {
				sum, count = sum+x, count+1
			}
		}
		if !((sum-1)/count > level) {
			break
		}
		level = (sum - 1) / count
	}
	for i, x := range point {
		if point[i] = offered[i] * (x - level); point[i] < noise {
			point[i] = 0
		}
	}
	vec.Normalise(point)
}
