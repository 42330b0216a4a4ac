package planners

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// EvaluateExactly bounds what a policy earns from the start, without sampling. The
// interval is as narrow as the options' precision unless the context ends first.
// The policy must fit the model, as those from a planner or from [policyfile.Read] do.
func EvaluateExactly(ctx context.Context, m *envs.Model, p policy.Policy, o policy.Options) (policy.Bounds, error) {
	if !m.HasDiscount() {
		return policy.Bounds{}, m.CheckObjective()
	}
	solution, err := evaluateExactly(ctx, m, p, o.WithDefaults())
	switch stopped := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded); {
	case err == nil:
		return solution.Bounds, nil
	case stopped && m.HasIndefiniteHorizon():
		return policy.Unbounded(), nil
	case stopped: // before the chain was built
		return m.ReturnBounds(m.Horizon), nil
	}
	return policy.Bounds{}, err
}

func evaluateExactly(ctx context.Context, m *envs.Model, p policy.Policy, o policy.Options) (*policy.Solution, error) {
	behaviour := p.In(m)
	switch {
	case behaviour.Rule != nil:
		return mdp.Evaluate(ctx, m, p, o)
	case behaviour.Memory == nil:
		return nil, envs.Invalidf("a policy of kind %q has no exact value: simulate it", p.Kind())
	case behaviour.Memory.First == nil:
		started, err := startAtBestNode(ctx, m, *behaviour.Memory, o)
		if err != nil {
			return nil, err
		}
		behaviour = started.In(m)
	}
	chain, err := newChain(ctx, m, behaviour.Memory, o.Memory)
	if err != nil {
		return nil, err
	}
	return chain.evaluate(ctx, o)
}

// ReadyToPlay returns a policy that an actor can follow. If it has a finite memory, that
// has its first nodes, and can reach neither a missing link nor an action that is not offered.
func ReadyToPlay(ctx context.Context, m *envs.Model, p policy.Policy) (policy.Policy, error) {
	switch memory, o := p.In(m).Memory, (policy.Options{}).WithDefaults(); {
	case memory == nil:
	case memory.First == nil:
		return startAtBestNode(ctx, m, *memory, o)
	case memory.Unchecked:
		if _, err := newChain(ctx, m, memory, o.Memory); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// startAtBestNode gives a policy that has no start the best node for each first belief.
func startAtBestNode(ctx context.Context, m *envs.Model, memory policy.Automaton, o policy.Options) (policy.Policy, error) {
	everyNode := make([]policy.NodeProb, memory.Nodes)
	for node := range everyNode {
		everyNode[node] = policy.NodeProb{Node: int32(node), Prob: 1 / float64(memory.Nodes)}
	}
	memory.First = func(int) []policy.NodeProb { return everyNode }
	chain, err := newChain(ctx, m, &memory, o.Memory)
	if err != nil {
		return nil, err
	}
	o.Precision, o.Progress = o.Precision/100, nil // a near-tie must not cost the whole precision
	solution, err := chain.evaluateEachPair(ctx, o)
	switch {
	case err != nil:
		return nil, err
	case solution.StopReason == policy.MemoryLimit:
		return nil, errChainTooLarge(o.Memory)
	case !solution.Converged && solution.StopReason != policy.Rounding:
		return nil, cmp.Or(ctx.Err(), context.DeadlineExceeded) // a planner may see the deadline before the context does
	}
	first := slices.Repeat([]int{policy.NoNode}, m.Shown().Len())
	for _, start := range m.Starts() {
		best := math.Inf(-1)
		for node := range memory.Nodes {
			value := 0.0
			for i, state := range start.Belief.States {
				value += start.Belief.Probs[i] * solution.Values.V(chain.pairs.Of(pair{int32(node), state}), m.Remaining(0))
			}
			if value > best || node == 0 {
				first[start.Observation], best = node, value
			}
		}
	}
	return memory.StartingAt(first), nil
}
