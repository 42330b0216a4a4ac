package planners

import (
	"container/list"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// shelf keeps the most recently used solutions that fit in a number of bytes.
type shelf struct {
	bytes, limit int64
	byUse        *list.List // of *shelved, the most recent first
	places       map[question]*list.Element
}

type shelved struct {
	question question
	budget   Duration
	solution *policy.Solution
	bytes    int64
}

func newShelf(limit int64) shelf {
	return shelf{limit: limit, byUse: list.New(), places: map[question]*list.Element{}}
}

// answers reports whether solving again with a budget could do no better.
func (s *shelved) answers(budget Duration) bool {
	return s.solution.Converged || s.solution.StopReason == policy.Rounding || budget <= s.budget
}

func (s *shelf) get(q question, budget Duration) *policy.Solution {
	place := s.places[q]
	if place == nil || !shelvedAt(place).answers(budget) {
		return nil
	}
	s.byUse.MoveToFront(place)
	return shelvedAt(place).solution
}

func (s *shelf) put(q question, budget Duration, solution *policy.Solution) {
	item := &shelved{q, budget, solution, bytesOf(solution)}
	if item.bytes > s.limit {
		return
	}
	if place := s.places[q]; place != nil {
		if shelvedAt(place).answers(budget) && !solution.Converged {
			return
		}
		s.remove(place)
	}
	s.places[q] = s.byUse.PushFront(item)
	for s.bytes += item.bytes; s.bytes > s.limit; {
		s.remove(s.byUse.Back())
	}
}

func (s *shelf) remove(place *list.Element) {
	item := shelvedAt(place)
	s.byUse.Remove(place)
	delete(s.places, item.question)
	s.bytes -= item.bytes
}

func shelvedAt(place *list.Element) *shelved {
	item, _ := place.Value.(*shelved)
	return item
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
