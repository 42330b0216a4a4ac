package envs

import "math"

// Spec is what a model states about itself, apart from its tables.
type Spec struct {
	Name        string
	Description string
	// Instructions tell a player the rules, with the parameters in force. Unlike a
	// description, they say nothing of how to play well.
	Instructions string

	BuiltIn     bool
	FromProgram bool
	Params      []Param // of the built-in environment or the program that made the model

	States       Space
	Actions      Space
	Observations Space // empty for an MDP

	Discount float64 // NaN where a file gives none
	Horizon  int     // 0 for none
	// LongestHorizon is set if the tables leave out what happens after so many steps.
	LongestHorizon int

	// VisibleStates is the number of joint values of a POMDPX file's fully observed
	// variables. State s shows value s / (states / VisibleStates). 0 means 1.
	VisibleStates int
	// LeadIn is set if the model's file had a state that stood for reset, which the reader
	// took out. It is that state's place in the file, counted from 1.
	LeadIn int

	Advice    func(state, action int) bool // optional: a mask that is sent but not enforced
	Render    func(state int) string       // optional: a picture of a state, as text
	Layout    *Layout                      // optional: where the states lie on a map
	Gymnasium *GymSpaces                   // optional: the spaces of the environment that the model was made from
	Warnings  []string                     // what a reader accepted but found odd

	TextBytes int64 // about what stored names and pictures take, where no file's size tells
}

// Transition is one way in which an action can turn out. Several transitions of
// one action may reach the same state.
type Transition struct {
	Prob         float64
	Reward       float64 // a POMDP adds the reward of the [Reading] that it draws
	Next         int32
	sensorAndEnd int32 // sensor<<1 | terminated, which keeps a transition at 24 bytes
}

// Terminated reports whether the transition ends the episode.
func (t Transition) Terminated() bool { return t.sensorAndEnd&1 != 0 }

// Sensor is the distribution from which a POMDP draws the observation.
func (t Transition) Sensor() Sensor { return Sensor(t.sensorAndEnd >> 1) }

// Sensor numbers one of a model's distinct distributions over observations: a row of
// the observation function O(o | a, s'), which is also called the sensor model.
type Sensor int32

// Reading is one observation that a [Sensor] can give, with its probability.
type Reading struct {
	Observation int
	Prob        float64
	Reward      float64 // the part of the reward that depends on the observation
}

// Model is an immutable, sparse MDP or POMDP. Neither its fields nor the slices
// that its methods return may be changed.
type Model struct {
	Spec

	transitions []Transition
	rowStart    []int32   // by row, which is state*actions + action; one extra at the end
	rewards     []float64 // expected, by row
	resetRows   []int32

	sensors      [][]Reading // each sorted by observation
	firstSensors []Sensor    // by state; nil where reset shows nothing

	start     Belief
	startSums []float64 // running sums of start.Probs

	utilities       map[int]float64
	terminalEntries []terminalEntry

	ongoingRewards, finalRewards Bounds // of the steps that do not terminate, and of those that do
	masked                       bool
	hidingRewards                *Model                // set if this model's observations include the reward
	rewarded                     []rewardedObservation // by observation, in that case

	hash            func() string
	emitters        func() [][]emitter
	expectedRewards func() *expectedRewards
}

// terminalEntry is a transition into a terminal state, which also pays that state's
// discounted utility and so changes with the discount.
type terminalEntry struct {
	transition int
	ownReward  float64
}

// IsMDP reports whether the observation is the state.
func (m *Model) IsMDP() bool { return m.Observations.Len() == 0 }

// The kinds of model.
const (
	KindMDP   = "mdp"
	KindPOMDP = "pomdp"
)

// Kind is [KindMDP] or [KindPOMDP].
func (m *Model) Kind() string {
	if m.IsMDP() {
		return KindMDP
	}
	return KindPOMDP
}

// HasDiscount is false for a file that gave none. It can be played but not solved.
func (m *Model) HasDiscount() bool { return !math.IsNaN(m.Discount) }

// Transitions lists what an action can do, in the order in which a draw tries
// them. It is empty if the state does not offer the action.
func (m *Model) Transitions(state, action int) []Transition {
	row := state*m.Actions.size + action
	return m.transitions[m.rowStart[row]:m.rowStart[row+1]]
}

// Entries is the number of transitions in the model.
func (m *Model) Entries() int { return len(m.transitions) }

// Reward is the expected reward of an action. That of a fair bet is exactly zero.
func (m *Model) Reward(state, action int) float64 { return m.rewards[state*m.Actions.size+action] }

// CanTerminate reports whether any transition ends the episode.
func (m *Model) CanTerminate() bool { return m.finalRewards != emptyBounds }

// Offers reports whether an action may be taken in a state.
func (m *Model) Offers(state, action int) bool { return len(m.Transitions(state, action)) > 0 }

// Masked reports whether some state does not offer some action.
func (m *Model) Masked() bool { return m.masked }

// HasMask reports whether agents are sent a mask, enforced or advisory.
func (m *Model) HasMask() bool { return m.masked || m.Advice != nil }

// InMask is one entry of the mask that agents are sent.
func (m *Model) InMask(state, action int) bool {
	if m.Advice != nil {
		return m.Advice(state, action)
	}
	return m.Offers(state, action)
}

// Sensors is the number of distinct sensors.
func (m *Model) Sensors() int { return len(m.sensors) }

// Readings lists what a sensor can show, by rising observation.
func (m *Model) Readings(sensor Sensor) []Reading { return m.sensors[sensor] }

// Start is the distribution of the first state, before any first observation.
func (m *Model) Start() Belief { return m.start }

// HasFirstObservation reports whether a POMDP's reset shows something of the state.
func (m *Model) HasFirstObservation() bool { return m.firstSensors != nil }

// FirstReadings lists what a POMDP's reset can show when it starts in a state.
func (m *Model) FirstReadings(state int) []Reading {
	if m.firstSensors == nil {
		return []Reading{{Observation: m.Observations.size, Prob: 1}}
	}
	return m.sensors[m.firstSensors[state]]
}

// StartSymbol names the extra observation of a POMDP whose reset shows nothing.
const StartSymbol = "start"

// Shown is everything that reset and step can return: an MDP's states, or a
// POMDP's observations followed, if it has no first observation, by [StartSymbol].
func (m *Model) Shown() Space {
	switch {
	case m.IsMDP():
		return m.States
	case m.HasFirstObservation():
		return m.Observations
	}
	return Generated(m.Observations.size+1, func(i int) string {
		if i == m.Observations.size {
			return StartSymbol
		}
		return m.Observations.Name(i)
	})
}

// ShownByStep is what a step can return, which leaves out [StartSymbol].
func (m *Model) ShownByStep() Space {
	if m.IsMDP() {
		return m.States
	}
	return m.Observations
}

// Utility gives the utility of a terminal state in a model written with state rewards.
func (m *Model) Utility(state int) (utility float64, terminal bool) {
	utility, terminal = m.utilities[state]
	return utility, terminal
}

// ObservesReward reports whether the reward has been made part of the observation.
func (m *Model) ObservesReward() bool { return m.hidingRewards != nil }

// HidingRewards returns the model as it was before its rewards became observable.
func (m *Model) HidingRewards() *Model {
	if m.hidingRewards != nil {
		return m.hidingRewards
	}
	return m
}

// Hash is a SHA-256 digest, in hex, of all that decides how episodes go. It
// leaves out names and descriptions.
func (m *Model) Hash() string { return m.hash() }
