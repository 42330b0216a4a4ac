package simulator

import (
	"context"
	"errors"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// The limits past which an agent's beliefs are too many to list.
const (
	widestLayer  = 2048    // beliefs that are possible after one number of steps
	largestChain = 2 << 20 // probabilities, over all the beliefs
	mostMoves    = 8 << 20 // edges followed
)

const (
	// Beliefs are merged if they differ only in these lowest bits of each probability, which
	// absorbs rounding and never mistakes an unlikely state for an impossible one.
	mergedBits = 12
	// A belief whose discounted chance falls below this is dropped. The interval
	// widens by the most that it could still earn.
	negligibleMass = 1e-15
)

// chain is the Markov chain that a deterministic Markov agent makes of its beliefs.
type chain struct {
	model      *envs.Model
	act        policy.Actor
	agent      *agents.Agent
	merges     bool // or else each belief has the very bits that it has in an episode
	forecaster *envs.Forecaster
	filters    filters
	scratch    beliefs
	vertices   beliefTable[vertex]
}

type vertex struct {
	beliefs
	moves  map[int]*move // by action
	last   *move
	inflow float64 // the discounted chance of being here after the next step
}

// move is what one action does to a belief.
type move struct {
	action int
	reward float64
	edges  []edge
}

type edge struct {
	to   *vertex
	prob float64
}

type visit struct {
	at   *vertex
	mass float64
}

// ChainValue bounds the value of a deterministic Markov agent that acts on beliefs. It gives up,
// soon, unless the agent can reach only a few.
func ChainValue(ctx context.Context, m *envs.Model, agent *agents.Agent) (value envs.Bounds, found bool, err error) {
	evaluate := chainReturn
	if m.HasIndefiniteHorizon() {
		evaluate = chainTotal
	}
	if value, found, err = evaluate(ctx, m, agent, true); errors.Is(err, errRoundingDecides) {
		return evaluate(ctx, m, agent, false)
	}
	return value, found, err
}

// chainReturn is [ChainValue] with a horizon, or a discount below 1.
func chainReturn(ctx context.Context, m *envs.Model, agent *agents.Agent, merges bool) (value envs.Bounds, found bool, err error) {
	const unnoticed = 1e-9 // of the value
	value, found, err = newChain(m, agent, merges).pushMass(ctx, negligibleMass)
	finest := m.FinestReward()
	if !found || value.Gap() <= unnoticed*max(value.Lower, -value.Upper, finest) {
		return value, found, err
	}
	// Some reward is so large that less may be dropped.
	rewards := m.RewardBounds()
	negligible := negligibleMass * finest / max(-rewards.Lower, rewards.Upper)
	if finer, found, err := newChain(m, agent, merges).pushMass(ctx, negligible); found || err != nil {
		return finer, found, err
	}
	return value, true, nil
}

func newChain(m *envs.Model, agent *agents.Agent, merges bool) *chain {
	c := &chain{
		model: m, agent: agent, act: agent.NewActor(), merges: merges,
		forecaster: envs.NewForecaster(m), filters: newFilters(m, agent.Behaviour, !merges), vertices: newBeliefTable[vertex](0),
	}
	if merges {
		c.vertices.ignoredBits = mergedBits
	}
	return c
}

// starts lists the vertices at which an episode may start.
func (c *chain) starts() (starts []visit) {
	for _, start := range c.model.Starts() {
		_ = c.filters.first(&c.scratch, start.Observation) // it refuses only what is impossible
		starts = append(starts, visit{c.vertex(start), start.Prob})
	}
	return starts
}

// pushMass sums the rewards step by step, and drops a belief whose discounted chance is negligible.
func (c *chain) pushMass(ctx context.Context, negligible float64) (value envs.Bounds, found bool, err error) {
	m, layer := c.model, c.starts()
	var reached []*vertex
	earned, dropped, moves := 0.0, 0.0, 0
	for steps := 0; len(layer) > 0 && (m.Horizon == 0 || steps < m.Horizon); steps++ {
		for _, v := range layer {
			taken, err := c.move(ctx, v.at, steps)
			if err != nil {
				return value, false, err
			}
			earned += v.mass * taken.reward
			if m.Remaining(steps) != 1 {
				reached = taken.push(v.mass*m.Discount, reached)
			}
			moves += 1 + len(taken.edges)
			if len(reached) > widestLayer || moves > mostMoves || c.vertices.size > largestChain {
				return value, false, nil
			}
		}
		layer = layer[:0]
		for _, at := range reached {
			if at.inflow < negligible {
				dropped += at.inflow * m.Weight(m.Remaining(steps+1))
			} else {
				layer = append(layer, visit{at, at.inflow})
			}
			at.inflow = 0
		}
		reached = reached[:0]
	}
	missed := m.RewardBounds().WithZero().Scale(dropped)
	return envs.Bounds{Lower: earned + missed.Lower, Upper: earned + missed.Upper}, true, nil
}

// push sends mass along a move's edges, and appends the vertices that had none.
func (mv *move) push(mass float64, reached []*vertex) []*vertex {
	for _, e := range mv.edges {
		if e.to.inflow == 0 && mass*e.prob > 0 {
			reached = append(reached, e.to)
		}
		e.to.inflow += mass * e.prob
	}
	return reached
}

// move is what the agent does at a vertex.
func (c *chain) move(ctx context.Context, at *vertex, steps int) (*move, error) {
	if at.last != nil && c.agent.Stationary {
		return at.last, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	action, err := c.actAt(ctx, &at.beliefs, steps)
	if err == nil && c.merges && c.agent.RoundingSensitive {
		err = c.checkRounding(ctx, at, steps, action)
	}
	if err != nil {
		return nil, err
	}
	if state := int(at.world.States[0]); !c.model.Offers(state, action) {
		return nil, envs.Errorf(envs.InvalidAction, "the policy takes action %q in state %q, which does not offer it",
			c.model.Actions.Name(action), c.model.States.Name(state))
	}
	at.last = at.moves[action]
	if at.last == nil {
		at.last = &move{action: action, reward: c.model.ExpectedReward(at.world, action)}
		for _, branch := range c.forecaster.Branches(at.world, action) {
			_ = c.filters.update(&c.scratch, &at.beliefs, action, branch.Observation) // it refuses only what is impossible
			at.last.edges = append(at.last.edges, edge{c.vertex(branch), branch.Prob})
		}
		if at.moves == nil {
			at.moves = map[int]*move{}
		}
		at.moves[action] = at.last
	}
	return at.last, nil
}

func (c *chain) actAt(ctx context.Context, b *beliefs, steps int) (action int, err error) {
	return c.act(ctx, &policy.View{Belief: b.world, Assumed: b.assumed, Steps: steps})
}

// vertex is that of a branch, past which the filters have just moved the scratch beliefs.
func (c *chain) vertex(branch envs.Branch) *vertex {
	both := beliefs{world: c.scratch.world, assumed: c.scratch.assumed}
	if c.merges {
		both.world = branch.Belief
	}
	found, isNew := c.vertices.find(&both, 0)
	if isNew {
		found.set(&both)
	}
	return found
}
