package finitememory

import "math"

// schedule divides the work between the searches and the branch and bound, by which is gaining.
type schedule struct {
	worked     int
	improvedAt int // the work done when the lower bound last rose
	treeLead   int // how far the branch and bound is ahead of its share

	checkedAt  int     // its progress is checked whenever the work has doubled
	checkedGap float64 // between its bound and the incumbent
	treeIsSlow bool
}

// searchesStalled reports whether most of the work came after their last gain.
func (s *schedule) searchesStalled() bool { return s.worked > 4*s.improvedAt }

func (s *schedule) isTreesTurn() bool { return s.treeLead <= 0 }

// count notes a slice of work, once both sides are running.
func (s *schedule) count(work int, byTree bool, treeGap float64) {
	const eighths, firstCheck = 8, workPerSecond / 20
	const slowRatio = 0.9 // of the gap, after twice the work
	if s.worked >= max(2*s.checkedAt, firstCheck) {
		s.treeIsSlow = s.checkedAt > 0 && treeGap > slowRatio*s.checkedGap && !math.IsInf(treeGap, 1)
		s.checkedAt, s.checkedGap = s.worked, treeGap
	}
	forTree := 7 // eighths of the work
	if !s.searchesStalled() {
		forTree = 1
	} else if s.treeIsSlow {
		forTree = 3
	}
	if s.treeLead -= forTree * work; byTree {
		s.treeLead += eighths * work
	}
}
