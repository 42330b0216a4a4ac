package policy

import (
	"context"
	"iter"

	"github.com/beliefgym/beliefgym/envs"
)

// Policy is a way of acting. It is immutable. Only its file formats need to know its type.
type Policy interface {
	// Kind names the kind, as policy files and results do.
	Kind() string
	// Bytes estimates the memory that the policy keeps alive.
	Bytes() int64
	// In says how the policy acts in a world that it fits. It does no work in advance.
	In(world *envs.Model) Behaviour
}

// ValueFunction is a policy that also knows what it earns from the world's beliefs.
type ValueFunction interface {
	Policy
	// Value is a lower bound on that. It reports false for a belief that it does not cover.
	Value(b envs.Belief, remaining int) (value float64, covered bool)
	// Cost is about how many dot products with a belief one value takes.
	Cost(remaining int) int
	// PrunedTo keeps what decides the values of some beliefs. The result is cheaper, is
	// stationary, and only approximates the values elsewhere.
	PrunedTo(beliefs []envs.Belief, remaining int) ValueFunction
}

// Behaviour is how a policy or an agent acts in one world. Only NewActor is required.
// Each other field lets its users save work or prove more.
type Behaviour struct {
	NewActor func() Actor
	Input    Input

	// DeterministicMarkov says that the belief and the number of steps decide the action: the
	// actor draws nothing and remembers nothing. Its actions are then cached by those two.
	DeterministicMarkov bool
	// Stationary says that the belief alone decides it.
	Stationary bool

	// Assumption is the model that updates its belief, if that is not the world.
	Assumption *Assumption
	// ModelUnknown says that it uses the world's beliefs only because its file holds no model.
	ModelUnknown bool

	// Rule is set if it acts on the state alone, and Memory if it acts on observations
	// through a finite memory. Either one gives it an exact value.
	Rule   *DecisionRule
	Memory *Automaton
	// Clocked is set if it acts through a finite memory that also reads the clock.
	Clocked *Timed

	// Actions yields those that it can ever take, perhaps repeatedly. Nil stands for all.
	Actions iter.Seq[int]
	// MayTake is set if the state tells which actions it may take.
	MayTake func(state, action int) bool
	// MayDraw is set if it takes actions by chance, and says which. A Memory says so itself.
	MayDraw func(state, observation, action int) bool
}

// HasExactValue reports whether the behaviour and the world make a finite Markov chain.
func (b Behaviour) HasExactValue() bool { return b.Rule != nil || b.Memory != nil }

// Searches reports whether it computes each action anew from a belief, which makes its steps slow.
func (b *Behaviour) Searches() bool { return b.Input == Beliefs && !b.DeterministicMarkov }

// Actor chooses the actions of one episode after another, on one goroutine. The
// view is valid only during the call.
type Actor func(ctx context.Context, view *View) (action int, err error)

// Stateless is the NewActor of an actor that keeps nothing between calls.
func Stateless(act Actor) func() Actor { return func() Actor { return act } }

// View is all that an actor knows when it must act.
type View struct {
	Belief      envs.Belief // sure of the true state on an MDP, and for an actor that sees it
	Assumed     envs.Belief // its own belief, if it has an assumption
	Observation int         // the latest, numbered as the model shows it
	Steps       int         // taken so far; 0 begins a new episode
	Random      *envs.Random
}

// Input says what an actor reads of its views, beside the steps taken.
type Input int

// The things on which an actor can base its actions.
const (
	Beliefs         Input = iota
	TrueState             // as a belief that is sure of it
	Observations          // all of the episode's, so it must be shown every step
	LastObservation       // the latest alone
	ActionMask            // only which actions are on offer, which an MDP's observation tells
)

// NeedsBelief reports whether the actor reads its view's belief.
func (i Input) NeedsBelief() bool { return i == Beliefs || i == TrueState }

// DecisionRule gives actions by the state and the steps that remain; 0 means no horizon.
type DecisionRule struct {
	// Probs fills in the chance of each action. They sum to 1 over those on offer.
	Probs func(into []float64, state, remaining int)
	// Action is nil if the rule may draw at random.
	Action func(state, remaining int) int
	// Stages is the number of remaining steps from which the rule stays the same.
	Stages int
}

// DeterministicRule is the rule that always takes the action that a function gives.
func DeterministicRule(stages int, action func(state, remaining int) int) *DecisionRule {
	return &DecisionRule{Stages: stages, Action: action, Probs: func(into []float64, state, remaining int) {
		clear(into)
		into[action(state, remaining)] = 1
	}}
}

// Automaton is a finite memory, as a stochastic Moore machine: its node decides the action,
// and the observation decides the chances of the next node. No chances mean a missing link.
type Automaton struct {
	Nodes  int
	Action func(node int32) int
	First  func(observation int) []NodeProb
	Next   func(node int32, observation int) []NodeProb
	Name   func(node int32) string // for errors

	// StartingAt is set in place of First if the policy starts at whichever node is worth
	// most. It returns the policy with a first node for each thing that reset can show.
	StartingAt func(nodes []int) Policy
	// Unchecked says that it might reach a missing link, or an action that is not on offer.
	Unchecked bool
}

// NodeProb is a node of an [Automaton], with its chance.
type NodeProb struct {
	Node int32
	Prob float64
}

// stageIndex finds the stage for a number of remaining steps, among stages kept
// for 1, 2, … steps. The last serves every larger number, and 0, which means no horizon.
func stageIndex(stages, remaining int) int {
	if remaining == 0 || remaining > stages {
		return stages - 1
	}
	return remaining - 1
}
