package policy

import (
	"math"
	"sync"

	"github.com/beliefgym/beliefgym/envs"
)

// NoBound stands in, with either sign, for a bound that is not known yet on a state's value,
// where an infinity would say that the value is infinite. Only a solve with an indefinite
// horizon can stop that early. Its solution's bounds are then infinite.
const NoBound = 1e300

// OrInfinite turns a figure that [NoBound] has gone into, with any weight, into an infinity.
func OrInfinite(x float64) float64 {
	const largestKnown = 1e150
	if math.Abs(x) > largestKnown {
		return x * math.Inf(1)
	}
	return x
}

const (
	// Q is kept as a table up to this many entries, and worked out from V beyond.
	largestQTable = 1 << 19
	// Gaps this small, as a share of the value, are the noise of adding floats.
	gapNoise = 1e-11
)

// Values holds the value of every state, and so of every action, to an agent that
// sees the state. Its methods take the steps that remain, as [envs.Model.Remaining]
// gives them, and are safe for concurrent use.
//
// With no horizon at discount 1, a state from which every policy may lose without
// end is worth -Inf, as is an action that risks reaching one. A state whose value
// is undefined holds NaN; no episode can reach it.
type Values struct {
	// Stages[k][s] is the value of state s when k+1 steps remain. An infinite-horizon
	// problem has one stage.
	Stages [][]float64
	// Drift is what the last stage added to every state. Each step of a longer
	// horizon adds it again, discounted.
	Drift float64
	// Error is the most by which any finite value, at any stage, can be off.
	Error float64
	// Thinned says that stages were dropped for lack of memory, which Error covers.
	Thinned bool

	model  *envs.Model
	qTable func() []float64 // by stage, state and action; nil if too large
}

// NewValues makes the values of a model.
func NewValues(m *envs.Model, stages [][]float64, drift, maxError float64) *Values {
	v := &Values{Stages: stages, Drift: drift, Error: maxError, model: m}
	v.qTable = sync.OnceValue(v.tabulate)
	return v
}

// V is the value of a state.
func (v *Values) V(state, remaining int) float64 {
	values, shift := v.stage(remaining)
	return values[state] + shift
}

// Q is the value of taking an action first. It is -Inf if the state does not offer it.
func (v *Values) Q(state, action, remaining int) float64 {
	stage := v.stepsOf(remaining) - 1
	i := (stage*v.model.States.Len()+state)*v.model.Actions.Len() + action
	if table := v.qTable(); i < len(table) {
		return table[i]
	}
	return v.lookAhead(state, action, stage+1)
}

// Gap is what an action gives up, V - Q. Its discounted sum along an episode has
// the regret as its mean. It is exactly zero for an optimal action, provided that
// Error is within the default precision, and never negative.
func (v *Values) Gap(state, action, remaining int) float64 {
	value := v.V(state, remaining)
	gap := value - v.Q(state, action, remaining)
	if gap > 2*min(v.Error, DefaultPrecision)+gapNoise*math.Abs(value) {
		return gap
	}
	return 0
}

// Bytes is the most memory that the values keep alive, their model included.
func (v *Values) Bytes() int64 {
	return stageBytes(v.Stages, 8) + 8*int64(v.tableSize()) + modelBytes(v.model)
}

// stepsOf is 1 in an infinite-horizon problem, which has one stage, and reads 0 as the
// whole horizon in any other.
func (v *Values) stepsOf(remaining int) int {
	switch {
	case v.model.Horizon == 0:
		return 1
	case remaining == 0:
		return v.model.Horizon
	}
	return remaining
}

func (v *Values) stage(remaining int) (values []float64, shift float64) {
	steps, kept := v.stepsOf(remaining), len(v.Stages)
	if steps > kept && v.Drift != 0 {
		shift = v.Drift * v.model.Discount * v.model.Weight(steps-kept)
	}
	return v.Stages[min(steps, kept)-1], shift
}

func (v *Values) lookAhead(state, action, steps int) float64 {
	m := v.model
	switch {
	case !m.Offers(state, action):
		return math.Inf(-1)
	case steps == 1 && m.Horizon > 0:
		return m.Reward(state, action)
	}
	values, shift := v.stage(steps - 1)
	future := 0.0
	for _, t := range m.Transitions(state, action) {
		if !t.Terminated() {
			future += t.Prob * (values[t.Next] + shift)
		}
	}
	return m.Reward(state, action) + m.Discount*future
}

// tableSize is zero where filling the table would hold up its first reader. An infinite-horizon
// POMDP always has one: it is smaller than the model, and each belief reads many rows.
func (v *Values) tableSize() int {
	stages := max(v.model.Horizon, 1)
	size := stages * v.model.States.Len() * v.model.Actions.Len()
	if v.model.Horizon == 0 && !v.model.IsMDP() {
		return size
	}
	if size > largestQTable || stages*v.model.Entries() > 8*largestQTable {
		return 0
	}
	return size
}

func (v *Values) tabulate() []float64 {
	states, actions := v.model.States.Len(), v.model.Actions.Len()
	table := make([]float64, v.tableSize())
	for i := range table {
		table[i] = v.lookAhead(i/actions%states, i%actions, i/actions/states+1)
	}
	return table
}
