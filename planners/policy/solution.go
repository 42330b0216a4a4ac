package policy

import (
	"context"
	"errors"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Bounds is an interval that holds a value.
type Bounds = envs.Bounds

// StopReason says why a planner returned.
type StopReason string

// The reasons for which a planner returns.
const (
	Converged   StopReason = "converged"
	Timeout     StopReason = "timeout"
	Cancelled   StopReason = "cancelled"
	MemoryLimit StopReason = "memory_limit"
	Rounding    StopReason = "rounding" // the precision is finer than floats can certify
	// NoFinitePolicy is for discount 1, where every policy that the planner can start from may lose without end.
	NoFinitePolicy StopReason = "no_finite_policy"
)

// ReasonFor is the reason for a stop, given its context's error or its [compute.Budget.Cause].
func ReasonFor(cause error) StopReason {
	switch {
	case errors.Is(cause, context.Canceled):
		return Cancelled
	case errors.Is(cause, compute.ErrMemory):
		return MemoryLimit
	}
	return Timeout
}

// ErrLosesWithoutEnd refuses a POMDP that only an agent who saw the state could bring to an end.
var ErrLosesWithoutEnd = envs.WithOptions(envs.Errorf(envs.Unsolvable,
	"at discount 1 the total reward is unbounded below, since no agent that sees only the observations can be sure to end "+
		"the episode, or to stop losing: set a horizon or a discount below 1"), "horizon", "discount")

// Solution is a policy with an interval: the policy earns at least Lower from the
// start, and no policy earns more than Upper, whatever the reason for the stop.
type Solution struct {
	Planner string `json:"planner"`
	Bounds
	Converged  bool       `json:"converged"`
	StopReason StopReason `json:"stop_reason"`
	Seconds    float64    `json:"seconds"`
	Iterations int        `json:"iterations" doc:"Sweeps, rounds, exact updates or trials"`
	Vectors    int        `json:"vectors" doc:"Alpha vectors of the first step; 0 for an MDP"`

	Policy Policy  `json:"-"`
	Values *Values `json:"-"` // from MDP planners only
	Trace  *Trace  `json:"-"` // from MDP planners, if the options ask for it

	// BoundsAt is what a POMDP planner proved away from the start, or nil if nothing.
	BoundsAt    BeliefBounds `json:"-"`
	BoundsBytes int64        `json:"-"` // what it keeps alive beside the policy
}

// Conclude calls the solution converged if its gap is within the precision, and otherwise gives
// the reason for the stop. If a method converged and the gap is wider, rounding has widened it.
func (s *Solution) Conclude(precision float64, reason StopReason) {
	switch s.Converged = s.Gap() <= precision; {
	case s.Converged:
		s.StopReason = Converged
	case reason == Converged:
		s.StopReason = Rounding
	default:
		s.StopReason = reason
	}
}

// StateActions gives the action by state and remaining steps, as an MDP planner's policy
// does. It is nil for a policy that reads anything else, or draws at random.
func (s *Solution) StateActions(m *envs.Model) func(state, remaining int) int {
	if s.Policy == nil {
		return nil
	}
	if rule := s.Policy.In(m).Rule; rule != nil {
		return rule.Action
	}
	return nil
}

// Bytes estimates the memory that the solution keeps alive.
func (s *Solution) Bytes() int64 {
	const overhead = 1024
	bytes := overhead + s.BoundsBytes
	if s.Policy != nil {
		bytes += s.Policy.Bytes()
	}
	if s.Values != nil {
		bytes += s.Values.Bytes()
	}
	if s.Trace != nil {
		for _, step := range s.Trace.Steps {
			bytes += 2*sliceBytes + 12*int64(len(step.Values))
		}
	}
	return bytes
}

// OwnBytes is [Solution.Bytes] without the model that its values keep alive.
func (s *Solution) OwnBytes() int64 {
	if s.Values == nil {
		return s.Bytes()
	}
	return s.Bytes() - modelBytes(s.Values.model)
}

// Trace records how an MDP planner came to its answer.
type Trace struct {
	Steps     []TraceStep
	Truncated bool // there were more steps than a trace may hold
}

// TraceStep is one sweep of value iteration with the actions that it chose, or
// one round of policy iteration with the policy that it evaluated.
type TraceStep struct {
	Values  []float64
	Actions []int32
}
