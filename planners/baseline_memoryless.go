package planners

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// memorylessEffort is the most work that a baseline's memoryless figure gets. Its interval
// seldom closes, while its lower end is found early.
const memorylessEffort = 300 * time.Millisecond

// SolveMemoryless bounds the best that a policy can earn from its latest observation alone.
// It does a small, counted amount of work, within a share of a baseline's time-out.
func SolveMemoryless(ctx context.Context, solve Solver, m *envs.Model, timeout Duration) (Optimum, error) {
	const share = 8
	s := Settings{Limit: Limit{Window: 1}, Timeout: max(cmp.Or(timeout, DefaultBaselineTimeout)/share, 1), Effort: memorylessEffort}
	switch solution, err := solve(ctx, m, s); {
	case envs.CodeOf(err) == envs.LimitExceeded:
		return Optimum{Bounds: policy.Unbounded(), StopReason: policy.MemoryLimit}, nil
	case err != nil:
		return Optimum{}, err
	default:
		return optimumOf(solution), nil
	}
}

// Within narrows a memoryless optimum by the rest of a baseline: the random agent has no
// memory, and no agent earns more than the optimum.
func (o Optimum) Within(b *Baseline, m *envs.Model) *Optimum {
	random := math.Inf(-1)
	if b.RandomBounds != nil {
		random = b.RandomBounds.Lower
	}
	if o.narrow(random, b.Optimal.Upper); o.Gap() <= defaultPrecision(m) {
		o.Converged, o.StopReason = true, policy.Converged
	}
	return &o
}
