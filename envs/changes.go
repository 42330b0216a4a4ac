package envs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Changes turns a model into a variant of itself. The zero value changes nothing.
type Changes struct {
	Discount      *float64
	Horizon       *int      // 0 removes the horizon
	Start         []float64 // one probability per state
	EndAt         []int     // a step into one of these states ends the episode
	EndOnReset    bool      // rows marked as resets end the episode
	ObserveReward bool      // the reward becomes part of a POMDP's observation

	// NoFirstObservation makes reset show nothing, so that the start is the agent's belief.
	NoFirstObservation bool

	// Limits, if given, bounds the observations that ObserveReward makes, and is told of what is copied.
	Limits *Limits
}

// NoDiscountWarning is among the warnings of a model until it is given a discount.
const NoDiscountWarning = "the file gives no discount: set one to solve it"

// With returns the changed model, which shares what it can with this one.
func (m *Model) With(changes Changes) (*Model, error) {
	changed := *m.HidingRewards()
	if changes.Discount != nil {
		if err := checkDiscount(InvalidRequest, *changes.Discount); err != nil {
			return nil, err
		}
		changed.Discount = *changes.Discount
		changed.Warnings = slices.DeleteFunc(slices.Clone(m.Warnings), func(w string) bool { return w == NoDiscountWarning })
	}
	if changes.Horizon != nil {
		if err := checkHorizon(InvalidRequest, *changes.Horizon); err != nil {
			return nil, err
		}
		changed.Horizon = *changes.Horizon
	}
	if changes.Start != nil {
		if err := changed.setStart(InvalidRequest, changes.Start); err != nil {
			return nil, err
		}
	}
	if changes.NoFirstObservation {
		changed.firstSensors = nil
		changed.Gymnasium = nil // the start symbol has no value
	}
	utilitiesChange := changes.Discount != nil && len(m.terminalEntries) > 0
	if utilitiesChange || len(changes.EndAt) > 0 || changes.EndOnReset {
		if err := changed.rewriteTransitions(changes); err != nil {
			return nil, err
		}
	}
	if !m.IsMDP() && (changes.ObserveReward || m.ObservesReward()) {
		return changed.withCaches().observingRewards(changes.Limits)
	}
	return changed.withCaches(), nil
}

func (m *Model) rewriteTransitions(changes Changes) error {
	ending := make([]bool, m.States.size)
	for _, state := range changes.EndAt {
		if _, err := m.States.Resolve("state", Ref{Index: state}); err != nil {
			return err
		}
		ending[state] = true
	}
	if changes.EndOnReset && len(m.resetRows) == 0 {
		return Invalidf("end_on_reset needs a model with reset rows, and this one has none: name the ending states with end_at")
	}
	if err := cmp.Or(changes.Limits, &Limits{}).Grow("entries", float64(len(m.transitions))*EntryBytes); err != nil {
		return err
	}
	m.transitions = slices.Clone(m.transitions)
	m.endAt(ending)
	if changes.EndOnReset {
		for _, row := range m.resetRows {
			for i := range m.row(int(row)) {
				m.row(int(row))[i].sensorAndEnd |= 1
			}
		}
	}
	m.addTerminalUtilities()
	m.summarise()
	return nil
}

// IsReset reports whether an action was marked as restarting the process.
func (m *Model) IsReset(state, action int) bool {
	_, found := slices.BinarySearch(m.resetRows, int32(state*m.Actions.size+action))
	return found
}

// RewardSeparator stands between an observation's name and the reward that came with it.
const RewardSeparator = "|"

// rewardedObservation is an observation together with the reward that came with it.
type rewardedObservation struct {
	observation int
	reward      float64
}

func (x rewardedObservation) compare(y rewardedObservation) int {
	return cmp.Or(x.observation-y.observation, cmp.Compare(x.reward, y.reward))
}

// ObservationWith numbers, in a model that observes rewards, what a step of [Model.HidingRewards] has shown and paid.
func (m *Model) ObservationWith(observation int, reward float64) int {
	index, _ := slices.BinarySearchFunc(m.rewarded, rewardedObservation{observation, reward}, rewardedObservation.compare)
	return index
}

// rewardedSensor is a sensor together with the reward of the transition that uses it.
type rewardedSensor struct {
	sensor Sensor
	reward float64
}

// observingRewards makes one observation of each pair of observation and reward
// that can occur. A first observation is paired with reward 0.
func (m *Model) observingRewards(limits *Limits) (*Model, error) {
	seeing := *m
	seeing.hidingRewards = m
	seeing.transitions = slices.Clone(m.transitions)
	seeing.firstSensors = slices.Clone(m.firstSensors)

	var sources []rewardedSensor
	renumbered, entries := map[rewardedSensor]Sensor{}, 0
	renumber := func(source rewardedSensor) Sensor {
		sensor, known := renumbered[source]
		if !known {
			sensor = Sensor(len(sources))
			renumbered[source], sources = sensor, append(sources, source)
			entries += len(m.sensors[source.sensor])
		}
		return sensor
	}
	for i, t := range m.transitions {
		seeing.transitions[i].sensorAndEnd = int32(renumber(rewardedSensor{t.Sensor(), t.Reward}))<<1 | t.sensorAndEnd&1
	}
	for state, sensor := range m.firstSensors {
		seeing.firstSensors[state] = renumber(rewardedSensor{sensor, 0})
	}
	limits = cmp.Or(limits, &Limits{States: math.MaxInt32, Entries: len(m.transitions) + DefaultMaxEntries})
	if err := limits.CheckEntries(float64(len(m.transitions) + entries)); err != nil {
		return nil, fmt.Errorf("observe_reward: %w", err)
	}
	pairs, sensors := m.pairWithRewards(sources)
	if err := limits.CheckCount("observations", float64(len(pairs))); err != nil {
		return nil, fmt.Errorf("observe_reward: %w", err)
	}
	seeing.Observations, seeing.sensors, seeing.rewarded = m.Observations.withRewards(pairs), sensors, pairs
	if g := m.Gymnasium; g != nil {
		if err := limits.CheckEntries(float64(len(pairs) * (len(g.Observation.Leaves()) + 1))); err != nil {
			return nil, fmt.Errorf("observe_reward: %w", err)
		}
		seeing.Gymnasium = g.withRewards(pairs)
	}
	return seeing.withCaches(), nil
}

func (m *Model) pairWithRewards(sources []rewardedSensor) ([]rewardedObservation, [][]Reading) {
	indices := map[rewardedObservation]int{}
	for _, source := range sources {
		for _, r := range m.sensors[source.sensor] {
			indices[rewardedObservation{r.Observation, source.reward + r.Reward}] = 0
		}
	}
	pairs := slices.SortedFunc(maps.Keys(indices), rewardedObservation.compare)
	for i, pair := range pairs {
		indices[pair] = i
	}
	sensors := make([][]Reading, len(sources))
	for i, source := range sources {
		for _, r := range m.sensors[source.sensor] {
			r.Observation = indices[rewardedObservation{r.Observation, source.reward + r.Reward}]
			sensors[i] = append(sensors[i], r)
		}
		slices.SortStableFunc(sensors[i], func(x, y Reading) int { return x.Observation - y.Observation })
	}
	return pairs, sensors
}

func (s Space) withRewards(pairs []rewardedObservation) Space {
	return Generated(len(pairs), func(i int) string {
		return s.Name(pairs[i].observation) + RewardSeparator + strconv.FormatFloat(pairs[i].reward+0, 'g', -1, 64) // +0 turns -0 into 0
	}).WithVariables(s.variablesVia(func(i int) int { return pairs[i].observation })...)
}
