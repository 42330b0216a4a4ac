package simulator

import (
	"cmp"
	"context"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/activity"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// An episode looks at its context, and lets other goroutines run, once in this many steps.
const stepsPerCheck = 1024

// What a new belief and its action cost, in steps that need neither.
const workPerBelief, workPerState = 8, 3

// Streams is the randomness of one episode.
type Streams struct{ World, Agent envs.Random }

// Outcome is how one episode went. Prepared cases are stored with these field names.
type Outcome struct {
	Return     float64 `json:"return"`
	Discounted float64 `json:"discounted_return"`
	Steps      int     `json:"steps"`
	Terminated bool    `json:"terminated"`
	Impossible int     `json:"impossible_observations,omitempty"` // by the model that the agent assumes
}

// Step is one step of an episode: where it stood, what was done, and what came of that.
type Step struct {
	State, Observation, Action, NextState int
	Next                                  envs.Step
}

// Config says who plays where. Only Model and Agent are required.
type Config struct {
	Model *envs.Model
	Agent policy.Behaviour
	// MaxSteps, if set, cuts episodes off before the model does.
	MaxSteps int

	Values  ValueFunctions
	Weights Variates // a variate whose weight is zero is not measured

	// OnDecision sees every decision, with the discount of its step.
	OnDecision func(view *policy.View, action int, discount float64)
	// OnStep sees every step.
	OnStep func(Step)
	// Intervene may change what each reset and step has drawn, and move the episode to
	// match. It gets the belief and the action that came before; a reset has neither.
	Intervene func(episode *envs.Episode, belief envs.Belief, action int, drawn envs.Step) envs.Step
}

// Simulator plays episodes with one agent, on one goroutine.
type Simulator struct {
	config    Config
	act       policy.Actor
	tracker   *tracker
	terms     variateTerms
	measuring bool // some variate has a weight
	mayAbsorb bool // the agent would repeat an action for ever if nothing changed, and nobody watches

	view         policy.View
	random       envs.Random
	episode      envs.Episode
	lastReward   float64
	stepsRun     int
	decisionWork int
	stepsShown   int // to the phase that it plays in
}

// New makes a simulator. It tracks the belief only if something needs it.
func New(c Config) *Simulator {
	c.MaxSteps = cmp.Or(c.MaxSteps, c.Model.MaxSteps())
	measuring := c.Weights != Variates{}
	needsBelief := measuring || c.Agent.Input.NeedsBelief() || c.OnDecision != nil || c.Intervene != nil
	stationary := c.Agent.Stationary && c.Weights[StateValue] == 0 && c.Weights[BeliefValue] == 0
	return &Simulator{
		config: c, act: c.Agent.NewActor(), tracker: newTracker(c.Model, c.Agent, needsBelief, stationary),
		terms: newVariateTerms(c), measuring: measuring,
		mayAbsorb: c.Agent.Stationary && c.Agent.Assumption == nil && c.OnDecision == nil && c.OnStep == nil,
	}
}

// Work is all that the simulator has done, in steps that need no new belief.
func (s *Simulator) Work() int { return s.stepsRun + s.decisionWork }

// LastReward is what the last step paid, if the last episode terminated.
func (s *Simulator) LastReward() float64 { return s.lastReward }

// Play plays one episode, and measures its control variates.
func (s *Simulator) Play(ctx context.Context, random Streams) (outcome Outcome, variates Variates, err error) {
	m, intervene := s.config.Model, s.config.Intervene
	s.episode, s.random = envs.NewEpisode(m, random.World), random.Agent
	s.view = policy.View{Observation: s.episode.Reset(), Random: &s.random}
	if intervene != nil {
		s.view.Observation = intervene(&s.episode, envs.Belief{}, 0, envs.Step{Observation: s.view.Observation}).Observation
	}
	here, err := s.tracker.begin(s.view.Observation, s.episode.State())
	if err != nil {
		return outcome, variates, err
	}
	for discount := 1.0; ; discount *= m.Discount {
		s.stepsRun++
		if here.impossible {
			outcome.Impossible++
		}
		if !here.decided || s.config.OnDecision != nil || s.stepsRun%stepsPerCheck == 0 {
			if err := s.decide(ctx, here, discount); err != nil {
				return outcome, variates, err
			}
		}
		if here.absorbing {
			outcome.Steps = s.config.MaxSteps
			return outcome, variates, nil
		}
		state := s.episode.State()
		step, err := s.episode.Step(here.action)
		if err != nil {
			return outcome, variates, err
		}
		if intervene != nil {
			step = intervene(&s.episode, here.world, here.action, step)
		}
		if s.config.OnStep != nil {
			step.Truncated = step.Truncated || s.episode.Steps() == s.config.MaxSteps
			s.config.OnStep(Step{state, s.view.Observation, here.action, s.episode.State(), step})
		}
		outcome.Return += step.Reward
		outcome.Discounted += discount * step.Reward
		if s.measuring {
			variates[Reward] += discount * step.Reward
			variates.add(-discount, &here.expected)
		}
		if step.Done() || s.episode.Steps() == s.config.MaxSteps {
			outcome.Steps, outcome.Terminated, s.lastReward = s.episode.Steps(), step.Terminated, step.Reward
			return outcome, variates, nil
		}
		s.view.Observation, s.view.Steps = step.Observation, s.episode.Steps()
		if known := here.child(step.Observation); known != nil {
			here = known
		} else if here, err = s.advance(here); err != nil {
			return outcome, variates, err
		}
		if s.measuring {
			variates.add(discount, &here.value)
		}
	}
}

// decide gives a node its action, unless it has one from an earlier episode.
func (s *Simulator) decide(ctx context.Context, here *node, discount float64) (err error) {
	if s.stepsRun%stepsPerCheck == 0 || s.config.Agent.Searches() {
		activity.PhaseOf(ctx).AddSteps(s.stepsRun - s.stepsShown)
		s.stepsShown = s.stepsRun
	}
	if s.stepsRun%stepsPerCheck == 0 {
		compute.Yield()
		if err := compute.Err(ctx); err != nil {
			return err
		}
	}
	s.view.Belief, s.view.Assumed = here.world, here.assumed
	if !here.decided {
		if here.action, err = s.act(ctx, &s.view); err != nil {
			return err
		}
		if err := s.episode.Check(here.action); err != nil {
			return err
		}
		if s.measuring {
			s.terms.setExpected(here, s.view.Steps)
		}
		if s.tracker.filters.world != nil {
			s.decisionWork += workPerBelief + workPerState*len(here.world.States)
		}
		here.decided, here.absorbing = true, s.mayAbsorb && isAbsorbing(s.config.Model, here.world, here.action)
	}
	if s.config.OnDecision != nil {
		s.config.OnDecision(&s.view, here.action, discount)
	}
	return nil
}

// isAbsorbing reports whether an action surely keeps a known state, and pays nothing.
func isAbsorbing(m *envs.Model, b envs.Belief, action int) bool {
	if len(b.States) != 1 {
		return false
	}
	transitions := m.Transitions(int(b.States[0]), action)
	only := transitions[0]
	return len(transitions) == 1 && only.Next == b.States[0] && only.Reward == 0 && !only.Terminated() &&
		(m.IsMDP() || !slices.ContainsFunc(m.Readings(only.Sensor()), func(r envs.Reading) bool { return r.Reward != 0 }))
}

func (s *Simulator) advance(from *node) (*node, error) {
	here, err := s.tracker.advance(from, s.view.Observation, s.episode.State(), s.view.Steps)
	if err == nil && s.measuring && !here.decided {
		s.terms.setValue(here, s.view.Steps)
	}
	return here, err
}
