package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// The chances of a random action. FSVI needs more, as the MDP policy never gathers information.
	fsviExploration, policyExploration = 0.2, 0.1
	// An infinite-horizon problem's episodes are simulated for this many steps, as a rule.
	usualDepth = 40
)

// path is the beliefs of one trial, from a root on.
type path []momdp.Belief

// sampler chooses where the lower bound is backed up. None is best on every model.
type sampler struct {
	sample func() path
	share  int // of the work
	spent  int
}

func (lb *lowerBound) newSamplers() []sampler {
	return []sampler{{sample: lb.sampleFSVI, share: 1}, {sample: lb.samplePolicy, share: 3}, {sample: lb.sampleHSVI, share: 3}}
}

// nextSampler is the one that lies furthest behind its share.
func (lb *lowerBound) nextSampler() *sampler {
	next := &lb.samplers[0]
	for i, s := range lb.samplers {
		if s.spent/s.share < next.spent/next.share {
			next = &lb.samplers[i]
		}
	}
	return next
}

// sampleFSVI acts as an agent that sees the state would, which finds distant rewards at once.
func (lb *lowerBound) sampleFSVI() path {
	action := lb.fullyObserved.StateActions(lb.POMDP)
	return lb.simulate(fsviExploration, func(_ momdp.Belief, state, remaining int) int { return action(state, remaining) })
}

// samplePolicy visits the beliefs on which the value of the present policy rests,
// and now and then one beside them.
func (lb *lowerBound) samplePolicy() path {
	return lb.simulate(policyExploration, func(b momdp.Belief, _, remaining int) int {
		best, _ := lb.bestAt(b, remaining, lb.tolerance())
		return best.action
	})
}

// sampleHSVI goes where the other side has found the gap to be widest.
func (lb *lowerBound) sampleHSVI() path {
	if len(lb.hsviPaths) == 0 {
		return lb.samplePolicy()
	}
	latest := lb.hsviPaths[len(lb.hsviPaths)-1]
	lb.hsviPaths = lb.hsviPaths[:len(lb.hsviPaths)-1]
	return latest
}

func (lb *lowerBound) receiveTrials(paths []path) {
	const kept = 256
	lb.hsviPaths = append(lb.hsviPaths, paths...)
	lb.hsviPaths = slices.Delete(lb.hsviPaths, 0, max(len(lb.hsviPaths)-kept, 0))
}

// simulate plays one episode from a hidden state, and returns its beliefs.
func (lb *lowerBound) simulate(exploration float64, choose func(b momdp.Belief, state, remaining int) int) path {
	uniform := lb.random.Float64
	b := lb.Roots[policy.Draw(uniform(), len(lb.Roots), func(i int) float64 { return lb.Roots[i].Prob })].Belief
	position := b.States[policy.Draw(uniform(), len(b.States), func(i int) float64 { return b.Probs[i] })]
	beliefs, depth := path{b}, lb.simulationDepth()
	exploration *= 2 * uniform() // some episodes must get far with no random action
	for remaining := lb.Horizon; len(beliefs) < depth && !lb.Closed(); remaining = afterStep(remaining) {
		action := lb.random.IntN(lb.actions)
		if uniform() >= exploration {
			action = choose(b, int(b.Block.States[position]), remaining)
		}
		lb.spend(lb.successors.Expand(b, action, remaining) + costSimulateStep.of(len(b.States)))
		branch, next, goesOn := b.Block.Dynamics[action].Draw(position, uniform)
		if !goesOn || lb.successors.Beliefs[branch].Prob == 0 {
			break
		}
		b, position = lb.successors.Beliefs[branch].Clone(), next
		beliefs = append(beliefs, b)
	}
	return beliefs
}

// simulationDepth reaches the horizon if there is one, since every stage needs
// vectors of its own. Otherwise vectors found early in an episode serve late in it too,
// and only one episode in a few goes further, for rewards that lie far away.
func (lb *lowerBound) simulationDepth() int {
	if lb.Horizon > 0 {
		return lb.Horizon
	}
	depth := usualDepth
	for lb.random.IntN(4) == 0 {
		depth *= 2
	}
	return 2 + int(math.Min(2*lb.effectiveHorizon(), float64(depth)))
}
