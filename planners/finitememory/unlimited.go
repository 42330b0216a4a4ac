package finitememory

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Planner finds the optimum with unlimited memory. It must stop after its options' Effort.
type Planner func(context.Context, *envs.Model, policy.Options) (*policy.Solution, error)

// unlimited bounds the optimum with unlimited memory, which caps that of any class. Its planner
// starts again with four times the effort whenever the solve's own work has grown as much.
type unlimited struct {
	planner Planner // nil once it can do no more
	bounds  policy.Bounds
	dueAt   int
}

func newUnlimited(m *envs.Model, planner Planner) unlimited {
	if m.IsMDP() {
		planner = nil
	}
	// The planner cannot be paused while it sets up, so the searches first get about as long.
	const mostStages = 250
	setUp := 1_000_000 + 6000*m.Entries() + 2000*m.States.Len()*min(m.Horizon, mostStages)
	return unlimited{planner, policy.Unbounded(), setUp}
}

// canLower reports whether more planning could lower an upper bound.
func (u *unlimited) canLower(upper float64) bool { return u.planner != nil && u.bounds.Lower < upper }

// plan gives the planner a share of the work that the solve has done.
func (u *unlimited) plan(ctx context.Context, m *envs.Model, o policy.Options, worked int) error {
	u.dueAt, o.Effort = 4*worked, time.Duration(float64(worked)/3/workPerSecond*float64(time.Second))
	solution, err := u.planner(ctx, m, o)
	if errors.Is(err, policy.ErrLosesWithoutEnd) {
		u.bounds.Upper = math.Inf(-1)
	}
	if err != nil {
		if u.planner = nil; envs.CodeOf(err) != "" || errors.Is(err, ctx.Err()) {
			err = nil // a model that it refuses only goes without the cap
		}
		return err
	}
	u.bounds = u.bounds.Intersect(solution.Bounds)
	if solution.StopReason != policy.Timeout {
		u.planner = nil
	}
	return nil
}
