package agents

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// A search forgets the values of the beliefs that it has met when they fill this much.
const mostMemoBytes = 16 << 20

var lookaheadKind = Kind{
	Name:     "lookahead",
	Help:     "plans over beliefs for some steps, and expects to be told the state after them",
	Options:  lookaheadOptions{},
	NeedsMDP: true,
	New:      fromMDP(newLookaheadAgent),
}

type lookaheadOptions struct {
	Depth *int `json:"depth" minimum:"0" maximum:"100" doc:"observations that it looks ahead, so that 0 is QMDP; 1 by default"`
}

// newLookaheadAgent makes the agent that searches all actions and observations to some depth,
// with QMDP at the leaves. At the depth of the horizon it is optimal.
func newLookaheadAgent(_ context.Context, spec Spec, m *envs.Model, values mdpValues) (*Agent, error) {
	options, _ := spec.Options.(lookaheadOptions)
	depth := *cmp.Or(options.Depth, new(1))
	agent := greedyWith(m, values.tolerance, func() scorer {
		s := &beliefSearch{model: m, values: values, memo: map[string]float64{}}
		for range depth {
			s.levels = append(s.levels, searchLevel{envs.NewForecaster(m), make([]float64, m.Actions.Len())})
		}
		return func(ctx context.Context, scores []float64, b envs.Belief, remaining int) error {
			err := s.score(ctx, scores, b, depth, remaining)
			values.favourProgress(scores, b)
			return err
		}
	})
	const stateBytes = 48
	agent.ActorBytes = int64(depth)*stateBytes*int64(m.States.Len()) + int64(min(depth/2, 1))*mostMemoBytes
	return agent, nil
}

// beliefSearch is expectimax with branch and bound, as in Paquet, Tobin and Chaib-draa (2005).
// Its memo goes by every bit of a belief, and so changes no result.
type beliefSearch struct {
	model     *envs.Model
	values    mdpValues
	levels    []searchLevel // by the depth that is left below them
	memo      map[string]float64
	memoBytes int
	key       []byte
}

type searchLevel struct {
	forecaster *envs.Forecaster
	scores     []float64
}

// score values each action that may be the best. The others keep their QMDP values, which
// looking deeper could only lower.
func (s *beliefSearch) score(ctx context.Context, scores []float64, b envs.Belief, depth, remaining int) error {
	s.values.scoreQMDP(scores, b, remaining)
	if depth == 0 || remaining == 1 {
		return nil
	}
	first, best := floats.MaxIdx(scores), math.Inf(-1)
	for i := range scores {
		action := (first + i) % len(scores)
		if scores[action] < leastTied([]float64{best}, s.values.tolerance) {
			continue
		}
		scores[action] = s.model.ExpectedReward(b, action)
		for _, branch := range s.levels[depth-1].forecaster.Branches(b, action) {
			value, err := s.value(ctx, branch.Belief, depth-1, max(remaining-1, 0))
			if err != nil {
				return err
			}
			scores[action] += s.model.Discount * branch.Prob * value
		}
		best = max(best, scores[action])
	}
	return nil
}

func (s *beliefSearch) value(ctx context.Context, b envs.Belief, depth, remaining int) (float64, error) {
	const entryBytes = 64
	scores := s.levels[depth].scores
	clear(scores)
	if depth == 0 {
		s.values.scoreQMDP(scores, b, remaining)
		return slices.Max(scores), nil
	}
	s.key = b.AppendKey(binary.AppendUvarint(append(s.key[:0], byte(depth)), uint64(remaining)), 0)
	if value, known := s.memo[string(s.key)]; known {
		return value, nil
	}
	key := string(s.key)
	if err := compute.Err(ctx); err != nil {
		return 0, err
	}
	if err := s.score(ctx, scores, b, depth, remaining); err != nil {
		return 0, err
	}
	if s.memoBytes += entryBytes + len(key); s.memoBytes > mostMemoBytes {
		s.memo, s.memoBytes = map[string]float64{}, 0
	}
	s.memo[key] = slices.Max(scores)
	return s.memo[key], nil
}
