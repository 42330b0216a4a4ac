package reachable

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

// A support that this many beliefs share repays the compiling of its steps, unless it is tiny.
const fewestToCompile = 8

// step is Bayes' rule for one action from one support, as a sparse matrix for each observation.
// It is several times as fast as [envs.Forecaster], which must find the next states anew.
type step struct {
	branches []envs.Branch // whose probabilities are overwritten by each use
	terms    [][]term      // by branch
}

type term struct {
	from, to int32 // positions in the two supports
	prob     float64
}

// successors gives what can follow a node and an action, until the next call, and the work done.
func (l *lister) successors(node int32, action int) (_ []envs.Branch, work int) {
	b, s := l.At(node), l.beliefs[node].support
	if s.beliefs < fewestToCompile || len(s.states) < fewestToCompile {
		return l.forecaster.Branches(b, action), costOfForecast * len(s.states)
	}
	if s.steps == nil {
		s.steps = make([]*step, l.actions)
	}
	if s.steps[action] == nil {
		s.steps[action] = l.compile(b, action)
	}
	branches := s.steps[action].branches
	for i, terms := range s.steps[action].terms {
		probs := branches[i].Belief.Probs
		clear(probs)
		for _, t := range terms {
			probs[t.to] += b.Probs[t.from] * t.prob
		}
		branches[i].Prob, work = vec.Normalise(probs), work+costOfTerm*len(terms)
	}
	return branches, work
}

func (l *lister) compile(b envs.Belief, action int) *step {
	const termBytes, stateBytes = 32, 12
	s := &step{branches: l.model.Branches(b, action)}
	s.terms = make([][]term, len(s.branches))
	for from, state := range b.States {
		for _, part := range l.forecaster.Branches(envs.Certain(int(state)), action) {
			i, _ := slices.BinarySearchFunc(s.branches, part.Observation, func(x envs.Branch, o int) int { return x.Observation - o })
			for j, next := range part.Belief.States {
				to, _ := slices.BinarySearch(s.branches[i].Belief.States, next)
				s.terms[i] = append(s.terms[i], term{int32(from), int32(to), part.Prob * part.Belief.Probs[j]})
			}
			l.bytes += (termBytes + stateBytes) * len(part.Belief.States)
		}
	}
	return s
}
