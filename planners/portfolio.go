package planners

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// unlimited is a turn that only the time-out, or the effort of the whole solve, ends.
const unlimited = time.Duration(math.MaxInt64 / 2)

// portfolio runs planners on a model in turns, one at a time, and keeps the best of their results.
type portfolio struct {
	ctx     context.Context
	model   *envs.Model
	options policy.Options
	began   time.Time
	runs    []*run
	spent   time.Duration // of effort, in all turns

	bounds policy.Bounds // the intersection of all that was reported
	best   *policy.Solution
	err    error
	done   bool // no further turn could do better
}

// run is one planner's solve. It lives on a goroutine of its own, which waits between its turns.
type run struct {
	solve  solveFunc
	memory int64
	turns  chan time.Duration // nil until it has begun; closing it stops the run
	paused chan struct{}      // is sent on after each turn, and closed once the run has ended

	spent  time.Duration
	bounds policy.Bounds
	ended  bool
}

func newPortfolio(ctx context.Context, m *envs.Model, o policy.Options) *portfolio {
	return &portfolio{ctx: ctx, model: m, options: o.WithDefaults(), began: time.Now(), bounds: policy.Unbounded()}
}

// enter adds a planner, with its share of the memory. One that is nil has ended from the start.
func (p *portfolio) enter(solve solveFunc, memoryShare float64) *run {
	r := &run{solve: solve, memory: int64(math.Ceil(memoryShare * float64(p.options.Memory))), bounds: policy.Unbounded(), ended: solve == nil}
	p.runs = append(p.runs, r)
	return r
}

// isOver is never true while there is neither an error nor a run that will give a solution.
func (p *portfolio) isOver() bool {
	hasBounds := p.best != nil || p.bounds != policy.Unbounded()
	return p.done || p.err != nil || p.bounds.Gap() <= p.options.Precision || hasBounds && p.ctx.Err() != nil
}

// resume lets a planner do some more work, unless the solve is over.
func (p *portfolio) resume(r *run, effort time.Duration) {
	if r.ended || effort <= 0 || p.isOver() {
		return
	}
	if p.options.Effort > 0 {
		effort = min(effort, max(p.options.Effort-p.spent, 1)) // even the last planner must give its first bounds
	}
	p.spent += effort
	if r.spent += effort; r.turns == nil {
		r.turns, r.paused = make(chan time.Duration), make(chan struct{})
		go p.execute(r, effort)
	} else {
		r.turns <- effort
	}
	_, paused := <-r.paused
	r.ended = !paused
}

// stop ends a run, which frees its memory, and takes in what it has reached.
func (p *portfolio) stop(r *run) {
	if r.turns != nil && !r.ended {
		close(r.turns)
		<-r.paused
	}
	r.ended = true
}

func (p *portfolio) stopAll() {
	for _, r := range p.runs {
		p.stop(r)
	}
}

func (p *portfolio) execute(r *run, effort time.Duration) {
	defer close(r.paused)
	defer compute.Recover(&p.err)
	o := p.options
	o.Memory, o.Effort = r.memory, effort
	o.MoreEffort = func() time.Duration {
		r.paused <- struct{}{}
		return <-r.turns
	}
	o.Progress = func(bounds policy.Bounds) {
		r.bounds = bounds
		p.bounds = p.bounds.Intersect(bounds)
		p.options.Progress(p.bounds)
	}
	switch solution, err := r.solve(p.ctx, p.model, o); {
	case p.done || p.err != nil || errors.Is(err, reachable.ErrUnlisted):
	case err != nil:
		p.err = err
	default:
		p.best = merge(p.best, solution, o.Precision)
		p.done = p.best.Converged || limitedByRounding(solution)
	}
}

func (p *portfolio) result() (*policy.Solution, error) {
	if p.stopAll(); p.err != nil {
		return nil, p.err
	}
	if p.best.StopReason == policy.Timeout { // which is also what a run says that was only refused another turn
		p.best.StopReason = policy.ReasonFor(p.ctx.Err())
	}
	p.best.Seconds = time.Since(p.began).Seconds()
	return p.best, nil
}

// limitedByRounding reports whether floats allow no planner to do better. The exact planners count
// their rounding by the largest reward anywhere, which may never be earned, so their stops prove less.
func limitedByRounding(s *policy.Solution) bool {
	const share = 1e-8
	return s.StopReason == policy.Rounding && (s.Planner == PointBased || s.Gap() <= share*math.Abs(s.Lower))
}

// merge keeps the better policy and the lower upper bound. A solution that
// converged alone is kept as it is, so that it does not depend on the clock.
func merge(earlier, later *policy.Solution, precision float64) *policy.Solution {
	if earlier == nil || later.Converged {
		return later
	}
	best := *later
	if earlier.Lower > later.Lower || math.IsInf(later.Lower, -1) {
		best = *earlier
	}
	best.Bounds = earlier.Intersect(later.Bounds)
	best.Conclude(precision, later.StopReason)
	return &best
}
