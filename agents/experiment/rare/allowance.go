package rare

import (
	"context"
	"math"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Allowances are those for an agent's returns, as they are and less their control variates.
type Allowances struct{ Plain, Reduced stats.Allowance }

// Minus is the allowances for the difference of two agents' returns.
func (a Allowances) Minus(b Allowances) Allowances {
	return Allowances{a.Plain.Minus(b.Plain), a.Reduced.Minus(b.Reduced)}
}

// Options says how to probe an agent.
type Options struct {
	Streams     func(probe int) simulator.Streams
	LeastProbes int // are played, however long they take
	Steps       int // after which no further probe begins
	// StateValues gives the fully observed values, or nil if there are none. It is
	// called only if the agent can reach a state that no probe did.
	StateValues func() *policy.Values
}

// Allow finds what a sample of an agent's returns may miss. For a recorded run, the
// config has a model and no agent.
func Allow(ctx context.Context, c simulator.Config, o Options) (*Allowances, error) {
	m, probes := c.Model, newProber(c)
	if c.Agent.NewActor != nil {
		if err := probes.play(ctx, o); err != nil {
			return nil, err
		}
	}
	r := probes.reach()
	plain := stats.Allowance{Extremes: probes.plain, Jump: r.rewards.Gap(), Support: stats.Between(m.ReturnOf(r.rewards, m.MaxSteps(), r.terminates))}
	if r.terminates {
		plain.Jump = r.rewards.WithZero().Gap()
	}
	if m.Horizon == 0 && m.Discount < 1 {
		plain.Bias = stats.Between(m.ReturnBeyond(r.rewards, m.MaxSteps()))
	}
	if !r.allProbed {
		plain.Jump = max(plain.Jump, valueSpread(m, o.StateValues(), r.states))
	}
	reduced := plain
	reduced.Extremes = probes.reduced
	return &Allowances{plain, reduced}, ctx.Err()
}

// valueSpread is how far apart the finite values of some states lie.
func valueSpread(m *envs.Model, values *policy.Values, states []int32) float64 {
	if values == nil {
		return 0
	}
	spread := stats.Empty()
	for _, state := range states {
		if value := values.V(int(state), m.Horizon); math.Abs(value) < policy.NoBound {
			spread = spread.Hull(stats.Point(value))
		}
	}
	return max(spread.Width(), 0)
}
