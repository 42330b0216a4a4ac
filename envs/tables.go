package envs

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// The passes over a model's tables that finish it, before anyone shares it.
//
// float64(x*y) rounds a product before it is added. Without it, Go fuses the two on
// some processors, and a model's tables and hash would depend on the machine.

func (m *Model) row(row int) []Transition { return m.transitions[m.rowStart[row]:m.rowStart[row+1]] }

func (m *Model) describeRow(row int) string {
	return fmt.Sprintf("action %q in state %q", m.Actions.Name(row%m.Actions.size), m.States.Name(row/m.Actions.size))
}

func (m *Model) normaliseRows() error {
	actions := m.Actions.size
	for state := range m.States.size {
		if m.rowStart[state*actions] == m.rowStart[(state+1)*actions] {
			return Errorf(InvalidModel, "state %q has no transitions", m.States.Name(state))
		}
	}
	for row := range len(m.rowStart) - 1 {
		transitions, sum := m.row(row), 0.0
		for _, t := range transitions {
			sum += t.Prob
		}
		switch {
		case len(transitions) == 0 && !m.IsMDP():
			return Errorf(InvalidModel, "%s has no transitions, but a POMDP offers every action in every state", m.describeRow(row))
		case len(transitions) == 0:
			m.masked = true
		case !SumsToOne(sum):
			return Errorf(InvalidModel, "the probabilities of %s sum to %.9g, not 1", m.describeRow(row), sum)
		case Normaliser(sum) != 1:
			for i := range transitions {
				transitions[i].Prob /= sum
			}
		}
	}
	return nil
}

func (m *Model) setStart(code Code, probs []float64) (err error) {
	if m.start, err = newBelief(code, "the start distribution", m.States, probs); err != nil {
		return err
	}
	m.startSums = slices.Clone(m.start.Probs)
	for i := 1; i < len(m.startSums); i++ {
		m.startSums[i] += m.startSums[i-1]
	}
	return nil
}

func (m *Model) findTerminalEntries() error {
	if len(m.utilities) == 0 {
		return nil
	}
	if !m.HasDiscount() {
		return Errorf(InvalidModel, "a model with terminal utilities needs a discount")
	}
	terminal := make([]bool, m.States.size)
	for state := range m.utilities {
		terminal[state] = true
	}
	for row := range len(m.rowStart) - 1 {
		if terminal[row/m.Actions.size] {
			continue
		}
		for i := int(m.rowStart[row]); i < int(m.rowStart[row+1]); i++ {
			if t := &m.transitions[i]; terminal[t.Next] {
				t.sensorAndEnd |= 1
				m.terminalEntries = append(m.terminalEntries, terminalEntry{transition: i, ownReward: t.Reward})
			}
		}
	}
	return nil
}

func (m *Model) addTerminalUtilities() {
	for _, a := range m.terminalEntries {
		t := &m.transitions[a.transition]
		t.Reward = a.ownReward + float64(m.Discount*m.utilities[int(t.Next)])
	}
}

// absorbingStates marks the states that every action keeps at zero reward. It
// returns nil if there are none.
func (m *Model) absorbingStates() []bool {
	var absorbing []bool
	pays := m.sensorRewards()
	for state := range m.States.size {
		own := m.transitions[m.rowStart[state*m.Actions.size]:m.rowStart[(state+1)*m.Actions.size]]
		leavesOrPays := func(t Transition) bool {
			sensor := pays[t.Sensor()]
			return int(t.Next) != state || t.Reward+sensor.least != 0 || t.Reward+sensor.most != 0
		}
		if !slices.ContainsFunc(own, leavesOrPays) {
			if absorbing == nil {
				absorbing = make([]bool, m.States.size)
			}
			absorbing[state] = true
		}
	}
	return absorbing
}

func (m *Model) endAt(ending []bool) {
	if ending == nil {
		return
	}
	for i := range m.transitions {
		if t := &m.transitions[i]; ending[t.Next] {
			t.sensorAndEnd |= 1
		}
	}
}

type rewardSummary struct{ mean, meanSize, least, most float64 }

// sensorRewards summarises what each sensor's readings add to the reward. An MDP
// gets one entry that adds nothing.
func (m *Model) sensorRewards() []rewardSummary {
	summaries := make([]rewardSummary, max(len(m.sensors), 1))
	for sensor, readings := range m.sensors {
		summary := rewardSummary{least: math.Inf(1), most: math.Inf(-1)}
		for _, r := range readings {
			summary.mean += float64(r.Prob * r.Reward)
			summary.meanSize += float64(r.Prob * math.Abs(r.Reward))
			summary.least, summary.most = min(summary.least, r.Reward), max(summary.most, r.Reward)
		}
		summaries[sensor] = summary
	}
	return summaries
}

func (m *Model) summarise() {
	pays := m.sensorRewards()
	m.rewards = make([]float64, len(m.rowStart)-1)
	ranges := [2]Bounds{emptyBounds, emptyBounds} // by whether the step terminates
	for row := range m.rewards {
		expected, size := 0.0, 0.0
		for _, t := range m.row(row) {
			sensor := &pays[t.Sensor()]
			expected += float64(t.Prob * (t.Reward + sensor.mean))
			size += float64(t.Prob * (math.Abs(t.Reward) + sensor.meanSize))
			ranges[t.sensorAndEnd&1].include(t.Reward+sensor.least, t.Reward+sensor.most)
		}
		m.rewards[row] = ZeroIfCancelled(expected, size)
	}
	m.ongoingRewards, m.finalRewards = ranges[0], ranges[1]
}

// ZeroIfCancelled is a sum, or exactly zero if it is only the rounding of terms whose sizes add
// up to so much. At discount 1, that rounding would turn a fair bet into a gain or a loss without end.
func ZeroIfCancelled(sum, size float64) float64 {
	const rounding = 0x1p-50
	if math.Abs(sum) <= rounding*size {
		return 0
	}
	return sum
}

// withCaches attaches what is computed on first use.
func (m *Model) withCaches() *Model {
	m.hash = sync.OnceValue(m.computeHash)
	m.expectedRewards = sync.OnceValue(m.scanExpectedRewards)
	m.emitters = sync.OnceValue(m.indexEmitters)
	return m
}

// OwnReward is what the nth transition of an action pays apart from the
// discounted utility of a terminal state that it reaches.
func (m *Model) OwnReward(state, action, nth int) float64 {
	index := int(m.rowStart[state*m.Actions.size+action]) + nth
	if i, found := slices.BinarySearchFunc(m.terminalEntries, index, func(a terminalEntry, index int) int { return a.transition - index }); found {
		return m.terminalEntries[i].ownReward
	}
	return m.transitions[index].Reward
}
