package envs

// Belief is a sparse distribution over states.
type Belief struct {
	States []int32 // rising
	Probs  []float64

	// faint repeats Probs with a wider range, and is empty unless one of them is
	// close to underflow. Later evidence can then still revive that state.
	faint []wideProb
}

// Certain returns the belief that is sure of one state.
func Certain(state int) Belief { return Belief{States: []int32{int32(state)}, Probs: []float64{1}} }

// Set makes b a copy of another belief, reusing b's memory.
func (b *Belief) Set(other Belief) {
	b.States = append(b.States[:0], other.States...)
	b.Probs = append(b.Probs[:0], other.Probs...)
	b.faint = append(b.faint[:0], other.faint...)
}

func (b *Belief) clear() { b.States, b.Probs, b.faint = b.States[:0], b.Probs[:0], b.faint[:0] }

// Dense returns one probability for each of a number of states.
func (b Belief) Dense(states int) []float64 {
	dense := make([]float64, states)
	for i, state := range b.States {
		dense[state] = b.Probs[i]
	}
	return dense
}

// Draw samples a state.
func (b Belief) Draw(random *Random) int {
	u := random.Float64()
	for i, p := range b.Probs {
		u -= p
		if u < 0 {
			return int(b.States[i])
		}
	}
	return b.MostLikely()
}

// MostLikely returns the likeliest state; of several within rounding, the lowest.
func (b Belief) MostLikely() int {
	const tie = 1e-12
	best := 0
	for i, p := range b.Probs {
		if p > b.Probs[best]+tie {
			best = i
		}
	}
	return int(b.States[best])
}

// ExpectedReward is what an action pays on average under a belief.
func (m *Model) ExpectedReward(b Belief, action int) float64 {
	sum := 0.0
	for i, state := range b.States {
		sum += b.Probs[i] * m.Reward(int(state), action)
	}
	return sum
}

// Branch is one observation that may come, with the belief that follows it.
type Branch struct {
	Observation int
	Prob        float64
	Belief      Belief
}

// Starts lists what reset may show, by rising observation. The value of the
// start is the mean over them.
func (m *Model) Starts() []Branch {
	var splitter splitter
	for i, state := range m.start.States {
		if m.IsMDP() {
			splitter.add(int(state), state, m.start.Probs[i])
			continue
		}
		for _, r := range m.FirstReadings(int(state)) {
			splitter.add(r.Observation, state, m.start.Probs[i]*r.Prob)
		}
	}
	return splitter.branches()
}

// Branches lists the observations after which the episode goes on, by rising
// observation. Their probabilities sum to the chance that it does go on. It
// allocates; inner loops use a [Filter].
func (m *Model) Branches(b Belief, action int) []Branch {
	var splitter splitter
	for i, state := range b.States {
		for _, t := range m.Transitions(int(state), action) {
			switch {
			case t.Terminated():
			case m.IsMDP():
				splitter.add(int(t.Next), t.Next, b.Probs[i]*t.Prob)
			default:
				for _, r := range m.sensors[t.Sensor()] {
					splitter.add(r.Observation, t.Next, b.Probs[i]*t.Prob*r.Prob)
				}
			}
		}
	}
	return splitter.branches()
}
