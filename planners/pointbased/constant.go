package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// constantPolicy is what taking one action for ever earns.
type constantPolicy struct {
	action  int
	byBlock [][]float64 // by position; nil where it may lose without end, or lead to such a block
}

// evaluateConstants gives the problem the values of taking each action for ever. At discount 1
// backups never find such a policy. If the problem has no finite start, one that is finite everywhere becomes it.
func (s *solver) evaluateConstants(p *problem) error {
	const mostWork = 20_000_000
	for action := 0; action < p.actions && p.actions*p.Entries() <= mostWork && !s.budget.Exhausted(); action++ {
		byBlock, least, err := p.lowerValues(mdp.EvaluateConstant(s.budget.Context(), p.POMDP, action, s.optionsOfPart(1)))
		switch {
		case err != nil && envs.CodeOf(err) != envs.LimitExceeded:
			return err
		case byBlock == nil:
		case p.hasFiniteStart() || math.IsInf(least, -1):
			p.constants = append(p.constants, constantPolicy{action, p.closedUnder(action, byBlock)})
		default:
			p.blind.action, p.blind.isRandom, p.blind.byBlock, p.blind.best.forever = action, false, byBlock, least
		}
	}
	return nil
}

func (p *problem) hasFiniteStart() bool { return !math.IsInf(p.blind.best.forever, -1) }

// lowerValues bounds an evaluated policy from below, in each block where it is finite, and everywhere.
func (p *problem) lowerValues(evaluated *policy.Solution, err error) (byBlock [][]float64, least float64, _ error) {
	if envs.CodeOf(err) == envs.Unsolvable {
		return nil, math.Inf(-1), nil
	} else if err != nil {
		return nil, math.Inf(-1), err
	}
	for _, block := range p.Blocks {
		values := make([]float64, len(block.States))
		for position, state := range block.States {
			values[position] = evaluated.Values.V(int(state), 0) - evaluated.Values.Error
		}
		if lowest := slices.Min(values); lowest > -math.MaxFloat32 && slices.Max(values) < math.MaxFloat32 {
			byBlock, least = append(byBlock, values), min(least, lowest)
		} else {
			byBlock, least = append(byBlock, nil), math.Inf(-1)
		}
	}
	return byBlock, least, nil
}

// closedUnder drops the values of the blocks from which an action leads to one that has none.
func (p *problem) closedUnder(action int, byBlock [][]float64) [][]float64 {
	predecessors, valueless := make([][]int, len(p.Blocks)), []int{}
	for i, block := range p.Blocks {
		for _, to := range block.Dynamics[action].Branches {
			predecessors[to.Target.Index] = append(predecessors[to.Target.Index], i)
		}
		if byBlock[i] == nil {
			valueless = append(valueless, i)
		}
	}
	for i, drop := range graphs.Ancestors(predecessors, valueless) {
		if drop {
			byBlock[i] = nil
		}
	}
	return byBlock
}

// addConstantVectors follows addBlindVectors.
func (lb *lowerBound) addConstantVectors() {
	for _, c := range lb.constants {
		vectors := make([]*alphaVector, len(lb.Blocks))
		for i, values := range c.byBlock {
			vectors[i] = &alphaVector{where: stageBlock{0, i}, action: c.action, values: values}
		}
		for i, block := range lb.Blocks {
			vectors[i].next = linksTo(vectors, &block.Dynamics[c.action])
		}
		for _, v := range vectors {
			if v.values != nil && (!lb.goesOn() || !lb.add(v)) {
				return
			}
		}
	}
}
