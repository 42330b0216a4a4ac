package envs

import "sort"

// Step is what one action gave.
type Step struct {
	Observation int
	Reward      float64
	Terminated  bool
	Truncated   bool
}

// Done reports whether the step was the episode's last.
func (s Step) Done() bool { return s.Terminated || s.Truncated }

// Episode plays a model, one episode after another, from one random stream. A
// copy replays it exactly.
type Episode struct {
	Random Random

	model    *Model
	state    int32
	steps    int32
	maxSteps int32
	running  bool
}

// NewEpisode returns an episode that needs a reset before its first step.
func NewEpisode(model *Model, random Random) Episode {
	return Episode{Random: random, model: model, maxSteps: int32(model.MaxSteps())}
}

// State is the true state. It must never reach an agent of a POMDP.
func (e *Episode) State() int { return int(e.state) }

// Steps is the number of steps since the last reset.
func (e *Episode) Steps() int { return int(e.steps) }

// Running reports whether the episode has been reset and has not ended.
func (e *Episode) Running() bool { return e.running }

// Reset starts a new episode and returns its first observation.
func (e *Episode) Reset() (observation int) {
	m, u := e.model, e.Random.Float64()
	drawn := sort.Search(len(m.startSums)-1, func(i int) bool { return m.startSums[i] > u })
	e.state, e.steps, e.running = m.start.States[drawn], 0, true
	switch {
	case m.IsMDP():
		return int(e.state)
	case !m.HasFirstObservation():
		return m.Observations.size
	}
	return drawReading(m.FirstReadings(int(e.state)), e.Random.Float64()).Observation
}

// MoveTo puts the episode in a state, in place of what its last reset or step drew,
// even if that was an ending.
func (e *Episode) MoveTo(state int) { e.state, e.running = int32(state), e.steps < e.maxSteps }

// Check returns the error that Step would give for an action.
func (e *Episode) Check(action int) error {
	m := e.model
	switch {
	case !e.running && e.steps == 0:
		return Errorf(NeedsReset, "the episode has not started: reset it first")
	case !e.running:
		return Errorf(NeedsReset, "the episode has ended: reset it first")
	case uint(action) >= uint(m.Actions.size):
		return Errorf(InvalidAction, "there is no action %d: indices run from 0 to %d", action, m.Actions.size-1)
	case m.masked && !m.Offers(int(e.state), action):
		return Errorf(InvalidAction, "action %q is not offered in state %q", m.Actions.Name(action), m.States.Name(int(e.state)))
	}
	return nil
}

// Step takes an action. An error changes nothing.
func (e *Episode) Step(action int) (Step, error) {
	if err := e.Check(action); err != nil {
		return Step{}, err
	}
	return e.advance(action), nil
}

// advance takes an action that has been checked.
func (e *Episode) advance(action int) Step {
	next, step := e.model.Draw(int(e.state), action, &e.Random)
	e.state = int32(next)
	e.steps++
	step.Truncated = e.steps >= e.maxSteps
	e.running = !step.Done()
	return step
}

// Draw samples one outcome of an action that the state offers. It uses one
// uniform number for the transition and, in a POMDP, one for the observation.
func (m *Model) Draw(state, action int, random *Random) (next int, step Step) {
	transitions, u := m.Transitions(state, action), random.Float64()
	drawn, sum := 0, 0.0
	for i := range len(transitions) - 1 {
		sum += transitions[i].Prob
		drawn += oneIf(sum <= u)
		if i >= shortRow && sum > u {
			break
		}
	}
	t := &transitions[drawn]
	step = Step{Observation: int(t.Next), Reward: t.Reward, Terminated: t.Terminated()}
	if !m.IsMDP() {
		reading := drawReading(m.sensors[t.Sensor()], random.Float64())
		step.Observation = reading.Observation
		step.Reward += reading.Reward
	}
	return int(t.Next), step
}

func drawReading(readings []Reading, u float64) *Reading {
	drawn, sum := 0, 0.0
	for i := range len(readings) - 1 {
		sum += readings[i].Prob
		drawn += oneIf(sum <= u)
		if i >= shortRow && sum > u {
			break
		}
	}
	return &readings[drawn]
}

// shortRow is how far a draw goes on counting past its outcome. A processor cannot
// predict where a draw stops, and a wrong guess costs more than these few additions.
const shortRow = 8

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
