package planners

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// outcome is what a stand-in planner reaches in one turn. It pauses if it gives no reason.
type outcome struct {
	lower, upper float64
	reason       policy.StopReason
}

const unlisted policy.StopReason = "unlisted"

// script gives stand-in planners their outcomes in order, and records their turns. The number
// of a planner's last turn stands for its policy, as the solution's Iterations.
type script struct {
	outcomes []outcome
	turns    []string
	begun    int
	cancel   context.CancelFunc
}

var errScriptOver = errors.New("the script has no more turns")

func (s *script) planner(name string) solveFunc {
	return func(_ context.Context, _ *envs.Model, o policy.Options) (*policy.Solution, error) {
		s.begun++
		solution := &policy.Solution{Planner: name, StopReason: policy.Timeout}
		for effort := o.Effort; effort > 0; effort = o.MoreEffort() {
			turn := fmt.Sprint(name[:1], " ", effort.Round(time.Millisecond))
			if effort == unlimited {
				turn = name[:1]
			}
			if s.turns = append(s.turns, turn); len(s.turns) > len(s.outcomes) {
				return nil, errScriptOver
			}
			next := s.outcomes[len(s.turns)-1]
			if next.reason == policy.Cancelled {
				s.cancel()
			}
			if name == ReachableBeliefs && next.reason == unlisted {
				break
			} else if name == ReachableBeliefs && next.reason == "" {
				continue
			}
			solution.Bounds, solution.Iterations = policy.Bounds{Lower: next.lower, Upper: next.upper}, len(s.turns)
			if o.Progress(solution.Bounds); next.reason != "" {
				solution.StopReason, solution.Converged = next.reason, next.reason == policy.Converged
				break
			}
		}
		if solution.Iterations == 0 {
			return nil, reachable.ErrUnlisted
		}
		return solution, nil
	}
}

func (s *script) solve(t *testing.T, settings Settings) (*policy.Solution, error) {
	ctx, cancel := context.WithCancel(t.Context())
	s.cancel = cancel
	defer cancel()
	all := candidates{s.planner(IncrementalPruning), s.planner(ReachableBeliefs), s.planner(PointBased)}
	return all.solve(ctx, envtest.BuiltIn(t, "tiger", nil), settings)
}

func TestAutoSchedulesItsTurnsAndMergesTheirBounds(t *testing.T) {
	const timeout, converged, rounding = policy.Timeout, policy.Converged, policy.Rounding
	gaveUp := outcome{reason: unlisted}
	for name, c := range map[string]struct {
		timeout  time.Duration
		outcomes []outcome
		turns    string // by each planner's initial, with its effort
		want     outcome
		policyOf int
	}{
		"pruning converges at once": {time.Minute, []outcome{{5, 5, converged}}, "[i 200ms]", outcome{5, 5, converged}, 1},
		"pruning leads, and gets half": {time.Minute, []outcome{{2, 6, ""}, {0, 9, ""}, gaveUp, {0, 9, ""}, {4, 7, ""}, {3, 8, timeout}},
			"[i 200ms p 20ms r 80ms p 500ms i 30s p]", outcome{4, 7, timeout}, 5},
		"point-based leads": {2 * time.Second, []outcome{{0, 9, ""}, {1, 9, ""}, gaveUp, {2, 6, ""}, {1, 5, ""}, {3, 6, policy.MemoryLimit}},
			"[i 100ms p 20ms r 80ms p 100ms i 400ms p]", outcome{3, 5, policy.MemoryLimit}, 6},
		"the listing's turns double until it converges": {time.Minute, []outcome{{0, 9, ""}, {1, 9, ""}, {}, {2, 9, ""}, {5, 5, converged}},
			"[i 200ms p 20ms r 80ms p 40ms r 160ms]", outcome{5, 5, converged}, 5},
		"the listing gets half of a short time-out": {400 * time.Millisecond, []outcome{{3, 9, ""}, {1, 9, ""}, {}, {2, 9, ""}, {}, {2, 6, timeout}},
			"[i 20ms p 20ms r 80ms p 40ms r 120ms p]", outcome{3, 6, timeout}, 1},
		"point-based goes on when it is nearly there": {time.Minute, []outcome{{0, 9, ""}, {5, 5.15, ""}, {5, 5.05, converged}},
			"[i 200ms p 20ms p 80ms]", outcome{5, 5.05, converged}, 3},
		"only the merged bounds meet": {time.Minute, []outcome{{5, 9, ""}, {0, 5.05, ""}}, "[i 200ms p 20ms]", outcome{5, 5.05, converged}, 1},
		"a converged run is kept as it is": {time.Minute, []outcome{{5.01, 9, ""}, {5, 5.05, converged}},
			"[i 200ms p 20ms]", outcome{5, 5.05, converged}, 2},
		"the ends never cross": {time.Minute, []outcome{{5, 9, ""}, {0, 4.999, ""}}, "[i 200ms p 20ms]", outcome{5, 5, converged}, 1},
		"rounding stops coarse pruning, and then all": {time.Minute, []outcome{{0, 9, rounding}, {4, 6, rounding}},
			"[i 200ms p 20ms]", outcome{4, 6, rounding}, 2},
		"rounding stops fine pruning": {time.Minute, []outcome{{1e9, 1e9 + 1, rounding}}, "[i 200ms]", outcome{1e9, 1e9 + 1, rounding}, 1},
		"cancelled":                   {time.Minute, []outcome{{3, 9, ""}, {2, 6, policy.Cancelled}}, "[i 200ms p 20ms]", outcome{3, 6, policy.Cancelled}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s, last := &script{outcomes: c.outcomes}, policy.Unbounded()
			solution, err := s.solve(t, Settings{Timeout: Duration(c.timeout), Precision: 0.1, Progress: func(b policy.Bounds) {
				if b.Lower < last.Lower || b.Upper > last.Upper {
					t.Errorf("the reports widened from %v to %v", last, b)
				}
				last = b
			}})
			if err != nil || fmt.Sprint(s.turns) != c.turns || s.begun > 3 {
				t.Fatalf("%d runs had the turns %v, want %s: %v", s.begun, s.turns, c.turns, err)
			}
			got := outcome{solution.Lower, solution.Upper, solution.StopReason}
			if got != c.want || solution.Iterations != c.policyOf || solution.Converged != (got.reason == converged) {
				t.Errorf("got %+v after reporting %v, want %v with the policy of turn %d", solution, last, c.want, c.policyOf)
			}
		})
	}
}

func TestAutoFailsWithAnyOfItsTurns(t *testing.T) {
	for good := range 6 {
		s := &script{outcomes: slices.Repeat([]outcome{{0, 9, ""}}, good)}
		if _, err := s.solve(t, Settings{Timeout: DefaultTimeout}); !errors.Is(err, errScriptOver) || len(s.turns) != good+1 {
			t.Errorf("after %v: %v", s.turns, err)
		}
	}
}

// Only counted work pauses these runs, since the context has no deadline.
func TestAPlannerThatIsPausedAndResumedDoesAsItWouldAlone(t *testing.T) {
	m := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Horizon: new(15)})
	for name, solve := range map[string]solveFunc{IncrementalPruning: exact.Solve, PointBased: pointbased.Solve, ReachableBeliefs: reachable.Solve} {
		alone, p := envtest.Must(solve(t.Context(), m, policy.Options{})), newPortfolio(t.Context(), m, policy.Options{})
		r, turns := p.enter(solve, 1), 0
		for ; !r.ended && !p.isOver(); turns++ {
			p.resume(r, 100*time.Microsecond)
		}
		if resumed := envtest.Must(p.result()); math.Abs(resumed.Lower-alone.Lower) > 1e-12 || resumed.Upper != alone.Upper || turns < 2 && name != ReachableBeliefs {
			t.Errorf("%s reached %v in %d turns, and %v alone", name, resumed.Bounds, turns, alone.Bounds)
		}
	}
}

func TestASlowMachineDoesNotChangeThePlannerThatAutoKeeps(t *testing.T) {
	m := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Horizon: new(8)})
	synctest.Test(t, func(t *testing.T) {
		stall := sync.OnceFunc(func() { time.Sleep(time.Second) }) // on the test's clock, and longer than the first run
		solution, err := Solve(t.Context(), m, Settings{Workers: 1, Progress: func(policy.Bounds) { stall() }})
		if err != nil || !solution.Converged || solution.Planner != IncrementalPruning {
			t.Fatalf("got %+v, %v", solution, err)
		}
	})
}
