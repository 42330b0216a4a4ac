package planners

import (
	"cmp"
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

type pair struct{ node, state int32 }

// chain is the Markov chain that an automaton and a model make together, over the
// pairs of a node and a state that can be reached.
type chain struct {
	model *envs.Model
	agent *policy.Automaton
	pairs graphs.Numbering[pair]
	start []float64 // of the first pairs
	moves []move    // by rising origin
	after map[nodeSensor][]policy.NodeProb
}

type move struct {
	from, to int32 // to is -1 if the episode ends
	prob     float64
}

type nodeSensor struct {
	node   int32
	sensor envs.Sensor
}

func errChainTooLarge(memory int64) error {
	return envs.WithLimit(envs.Errorf(envs.LimitExceeded,
		"the policy and the model together have too many states to evaluate within the limit of %d MB", memory>>20), "max_memory")
}

// newChain explores forward from the start.
func newChain(ctx context.Context, m *envs.Model, agent *policy.Automaton, memory int64) (*chain, error) {
	const pairBytes, moveBytes = 200, 80 // here, in the model that is built and in its planner
	c := &chain{model: m, agent: agent, after: map[nodeSensor][]policy.NodeProb{}}
	var held admission.Growth
	check := func() error {
		bytes := int64(c.pairs.Len())*pairBytes + int64(len(c.moves))*moveBytes
		if bytes > memory {
			return errChainTooLarge(memory)
		}
		return cmp.Or(held.To(ctx, bytes), compute.Err(ctx))
	}
	for _, start := range m.Starts() {
		firsts := agent.First(start.Observation)
		if len(firsts) == 0 {
			return nil, envs.Invalidf("the policy has no start for observation %q, which reset can show",
				m.Shown().Name(start.Observation))
		}
		for _, first := range firsts {
			c.addStart(first, start)
			if err := check(); err != nil {
				return nil, err
			}
		}
	}
	for from, at := range c.pairs.All {
		if err := c.expand(int32(from), at); err != nil {
			return nil, err
		}
		if err := check(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *chain) addStart(first policy.NodeProb, start envs.Branch) {
	for i, state := range start.Belief.States {
		index := c.pairs.Of(pair{first.Node, state})
		if index == len(c.start) {
			c.start = append(c.start, 0)
		}
		c.start[index] += start.Prob * start.Belief.Probs[i] * first.Prob
	}
}

func (c *chain) expand(from int32, at pair) error {
	m, node, state := c.model, at.node, int(at.state)
	action := c.agent.Action(node)
	if !m.Offers(state, action) {
		return envs.Errorf(envs.InvalidAction, "%s can be reached in state %q, which does not offer its action %q",
			c.agent.Name(node), m.States.Name(state), m.Actions.Name(action))
	}
	for _, t := range m.Transitions(state, action) {
		if t.Terminated() {
			c.moves = append(c.moves, move{from, -1, t.Prob})
			continue
		}
		nexts, err := c.nodesAfter(node, t)
		if err != nil {
			return err
		}
		for _, next := range nexts {
			c.moves = append(c.moves, move{from, int32(c.pairs.Of(pair{next.Node, t.Next})), t.Prob * next.Prob})
		}
	}
	return nil
}

// nodesAfter gives the chance of each next node, over what a transition can show.
func (c *chain) nodesAfter(node int32, t envs.Transition) ([]policy.NodeProb, error) {
	if c.model.IsMDP() {
		return c.follow(node, int(t.Next))
	}
	key := nodeSensor{node, t.Sensor()}
	if merged, known := c.after[key]; known {
		return merged, nil
	}
	var merged []policy.NodeProb
	positions := map[int32]int{}
	for _, reading := range c.model.Readings(t.Sensor()) {
		nexts, err := c.follow(node, reading.Observation)
		if err != nil {
			return nil, err
		}
		for _, next := range nexts {
			if _, known := positions[next.Node]; !known {
				positions[next.Node] = len(merged)
				merged = append(merged, policy.NodeProb{Node: next.Node})
			}
			merged[positions[next.Node]].Prob += reading.Prob * next.Prob
		}
	}
	c.after[key] = merged
	return merged, nil
}

func (c *chain) follow(node int32, observation int) ([]policy.NodeProb, error) {
	nexts := c.agent.Next(node, observation)
	if len(nexts) == 0 {
		return nil, envs.Invalidf("%s does not say what to do on observation %q, which can follow it",
			c.agent.Name(node), c.model.Shown().Name(observation))
	}
	return nexts, nil
}

// evaluate solves the chain as an MDP with one action.
func (c *chain) evaluate(ctx context.Context, o policy.Options) (*policy.Solution, error) {
	builder, err := c.newBuilder(c.pairs.Len(), 1)
	if err != nil {
		return nil, err
	}
	builder.Start(append(c.start, make([]float64, c.pairs.Len()-len(c.start))...))
	product, err := builder.Build()
	if err != nil {
		return nil, err
	}
	return mdp.EvaluateRandom(ctx, product, o)
}

// evaluateEachPair values every pair, though at discount 1 some may lose without end. The MDP
// planner refuses such a loss only if it cannot be avoided, so an added start offers a way out.
func (c *chain) evaluateEachPair(ctx context.Context, o policy.Options) (*policy.Solution, error) {
	if !c.model.HasIndefiniteHorizon() {
		return c.evaluate(ctx, o)
	}
	const enter, quit = 0, 1
	start := c.pairs.Len()
	builder, err := c.newBuilder(start+1, 2)
	if err != nil {
		return nil, err
	}
	for first, prob := range c.start {
		builder.Add(start, enter, envs.Outcome{Next: first, Prob: prob})
	}
	builder.Add(start, quit, envs.Outcome{Next: start, Prob: 1, Terminated: true})
	builder.Start(envs.Certain(start).Dense(start + 1))
	product, err := builder.Build()
	if err != nil {
		return nil, err
	}
	return mdp.Solve(ctx, product, o)
}

// newBuilder begins an MDP whose first states are the pairs, and whose action 0 follows the chain.
func (c *chain) newBuilder(states, actions int) (*envs.Builder, error) {
	m := c.model
	name := func(i int) string {
		if i >= c.pairs.Len() {
			return envs.StartSymbol
		}
		return fmt.Sprintf("%s, at %s", m.States.Name(int(c.pairs.Keys[i].state)), c.agent.Name(c.pairs.Keys[i].node))
	}
	builder := mdp.NewBuilder(m, envs.Generated(states, name), actions)
	if err := builder.Reserve(len(c.moves) + len(c.start) + 1); err != nil {
		return nil, err
	}
	for _, move := range c.moves {
		from := c.pairs.Keys[move.from]
		builder.Add(int(move.from), 0, envs.Outcome{
			Next: int(max(move.to, 0)), Prob: move.prob, Terminated: move.to < 0,
			Reward: m.Reward(int(from.state), c.agent.Action(from.node)),
		})
	}
	return builder, nil
}
