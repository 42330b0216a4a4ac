package rare

import (
	"context"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// step is the reset, or one step, of a probe.
type step struct {
	choice     // zero at the reset
	state  int // that it led to
	envs.Step
}

// choice is an action, with the node that takes it if the agent has a finite memory.
type choice struct {
	action int
	node   int32
}

var noChoice = choice{action: -1}

// prober plays the probes of one agent.
type prober struct {
	simulator.Config
	queue          queue
	plain, reduced stats.Interval // hold the probes' returns

	// The highest weight at which each event has been listed. The first two are by state and action.
	choices, transitions []float32
	observations         map[observationKey]float32
	draws                map[nodeInState]float32
	visited              []bool // by state

	weights []float32 // by the steps taken
	forced  *event
	node    int32  // that a finite memory is in during the step in hand
	path    []step // of the probe in hand, which begins with the history of its event
}

func newProber(c simulator.Config) *prober {
	states, actions := c.Model.States.Len(), c.Model.Actions.Len()
	return &prober{
		Config: c, plain: stats.Empty(), reduced: stats.Empty(),
		choices: make([]float32, states*actions), transitions: make([]float32, states*actions),
		observations: map[observationKey]float32{}, draws: map[nodeInState]float32{}, visited: make([]bool, states),
	}
}

// play forces each event once, until none is left or the steps are used up. If there are
// only a few, it forces them again, since what follows an event may be random too.
func (p *prober) play(ctx context.Context, o Options) error {
	const mostProbes = 1000
	c := p.Config
	c.Intervene = p.intervene
	if c.Agent.MayDraw != nil || c.Agent.Memory != nil { // any other agent repeats its actions by itself
		c.Agent.NewActor = p.newForcedActor
	}
	sim := simulator.New(c)
	p.listStarts()
	var played []*event
	for k, steps := 0, 0; k < o.LeastProbes || k < mostProbes && steps < o.Steps; k++ {
		if p.forced = p.queue.pop(); p.forced != nil {
			played = append(played, p.forced)
		} else if k < o.LeastProbes {
			p.forced = played[k%len(played)]
		} else {
			break
		}
		p.path = append(slices.Clip(p.forced.before), p.forced.last) // a copy, since other events share the history
		outcome, variates, err := sim.Play(ctx, o.Streams(k))
		if err != nil {
			return err
		}
		p.plain = p.plain.Hull(stats.Point(outcome.Discounted))
		p.reduced = p.reduced.Hull(stats.Point(outcome.Discounted - variates.Dot(c.Weights)))
		steps += len(p.path)
	}
	return nil
}

// newForcedActor plays a finite memory itself, so that it can force the nodes too.
func (p *prober) newForcedActor() policy.Actor {
	var act policy.Actor
	return func(ctx context.Context, view *policy.View) (int, error) {
		if view.Steps == 0 { // which the actor may not be shown, and so would keep the last probe's search
			act = p.Agent.NewActor()
		}
		var made choice
		switch t := view.Steps; {
		case t < len(p.forced.before):
			made = p.path[t+1].choice
		case t == len(p.forced.before) && p.forced.next != noChoice:
			made = p.forced.next
		case p.Agent.Memory != nil:
			nodes := p.nodesAfter(p.path[:t+1])
			made = p.choiceAt(nodes[policy.Draw(view.Random.Float64(), len(nodes), func(i int) float64 { return nodes[i].Prob })].Node)
		default:
			return act(ctx, view)
		}
		p.node = made.node
		return made.action, nil
	}
}

// nodesAfter lists the nodes that a finite memory may go to at the end of a history.
func (p *prober) nodesAfter(history []step) []policy.NodeProb {
	last := history[len(history)-1]
	if len(history) == 1 {
		return p.Agent.Memory.First(last.Observation)
	}
	return p.Agent.Memory.Next(last.node, last.Observation)
}

func (p *prober) choiceAt(node int32) choice { return choice{p.Agent.Memory.Action(node), node} }

// intervene replays the history of the forced event. From there on it records what
// happens, and lists what else could have.
func (p *prober) intervene(episode *envs.Episode, belief envs.Belief, action int, drawn envs.Step) envs.Step {
	t := episode.Steps()
	if t < len(p.path) {
		episode.MoveTo(p.path[t].state)
		p.path[t].Truncated = drawn.Truncated
	} else {
		p.path = append(p.path, step{choice{action, p.node}, episode.State(), drawn})
	}
	now := p.path[t]
	p.visited[now.state] = p.visited[now.state] || !now.Done()
	if t > 0 && t >= len(p.forced.before) {
		before, weight := p.path[:t], p.weight(t-1)
		p.listChoices(before, belief, now.choice, weight)
		p.listTransitions(before, now, weight)
		p.listObservations(before, belief, now, weight)
	}
	return now.Step
}

// weight is how much of the return is still to come after some steps, up to a common factor.
func (p *prober) weight(steps int) float32 {
	m := p.Model
	for t := len(p.weights); t <= steps; t++ {
		weight := math.Pow(m.Discount, float64(t))
		if m.Horizon > 0 {
			weight *= m.Weight(m.Remaining(t))
		}
		p.weights = append(p.weights, float32(weight))
	}
	return p.weights[steps]
}
