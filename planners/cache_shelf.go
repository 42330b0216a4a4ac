package planners

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// shelf keeps the most recently used solutions that fit in a number of bytes.
type shelf struct {
	bytes, limit int64
	recent       *simplelru.LRU[question, shelved]
}

type shelved struct {
	budget   Duration
	solution *policy.Solution
	bytes    int64
}

func newShelf(limit int64) *shelf {
	s := &shelf{limit: limit}
	// The only error is for a size below 1.
	s.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ question, evicted shelved) { s.bytes -= evicted.bytes })
	return s
}

// answers reports whether solving again with a budget could do no better.
func (s shelved) answers(budget Duration) bool {
	return s.solution.Converged || s.solution.StopReason == policy.Rounding || budget <= s.budget
}

func (s *shelf) get(q question, budget Duration) *policy.Solution {
	if kept, found := s.recent.Peek(q); !found || !kept.answers(budget) {
		return nil
	}
	kept, _ := s.recent.Get(q) // only an answer counts as a use
	return kept.solution
}

func (s *shelf) put(q question, budget Duration, solution *policy.Solution) {
	item := shelved{budget, solution, bytesOf(solution)}
	if item.bytes > s.limit {
		return
	}
	if kept, found := s.recent.Peek(q); found && kept.answers(budget) && !solution.Converged {
		return
	}
	s.recent.Remove(q)
	s.recent.Add(q, item)
	s.bytes += item.bytes
	for s.bytes > s.limit {
		s.recent.RemoveOldest()
	}
}

// bytesOf estimates the memory that a solution keeps alive.
func bytesOf(solution *policy.Solution) int64 {
	const overhead, perList = 1024, 32
	bytes := int64(overhead)
	if solution.Values != nil {
		bytes += solution.Values.Bytes()
	}
	if solution.Trace != nil {
		for _, step := range solution.Trace.Steps {
			bytes += 2*perList + 12*int64(len(step.Values))
		}
	}
	switch p := solution.Policy.(type) {
	case *policy.Table:
		bytes += p.Bytes()
	case *policy.Controller:
		for _, node := range p.Nodes {
			bytes += 2*perList + 8*int64(len(node.Next))
		}
	case *policy.Vectors:
		bytes += 12 * int64(p.States())
		for _, stage := range p.Stages {
			for _, block := range stage {
				bytes += perList
				for _, vector := range block {
					bytes += perList + 8*int64(len(vector.Values))
				}
			}
		}
	}
	return bytes
}
