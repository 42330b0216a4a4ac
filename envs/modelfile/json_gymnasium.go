package modelfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

const maxGymSpaces, maxGymDepth = 1024, 16

// readGymnasium comes after the model is built, which it must agree with.
func (j *jsonModel) readGymnasium() error {
	return readField(j.fields, "gymnasium", &j.model.Gymnasium, func(v value) (*envs.GymSpaces, error) {
		left := maxGymSpaces
		for _, space := range v.All() {
			if !withinGymLimits(space, maxGymDepth, &left) {
				return nil, envs.Errorf(envs.LimitExceeded, "there may be at most %d spaces, nested at most %d deep", maxGymSpaces, maxGymDepth)
			}
		}
		spaces := &envs.GymSpaces{}
		err := strictjson.Decode(v.Raw, spaces, strictjson.UniqueNames, strictjson.DecimalPoints)
		if err == nil {
			err = checkGymSpaces(spaces, j.model, j.budget.limits)
		}
		if mistake, ok := errors.AsType[*strictjson.Error](err); ok {
			return nil, atValue(value{Offset: v.Offset + mistake.Offset}, invalidModel("%v", err))
		}
		return spaces, err
	})
}

// withinGymLimits counts spaces before they are decoded, when each takes a hundred times the room.
func withinGymLimits(space value, depth int, left *int) bool {
	*left--
	for _, part := range space.Get("spaces").All() {
		if depth == 0 || !withinGymLimits(part, depth-1, left) {
			return false
		}
	}
	return *left >= 0
}

func checkGymSpaces(g *envs.GymSpaces, m *envs.Model, limits envs.Limits) error {
	if !m.IsMDP() && !m.HasFirstObservation() {
		return invalidModel(`a reset must show a value, so a POMDP also needs "first_observation"`)
	}
	if err := checkActionSpace(&g.Action, m.Actions.Len()); err != nil {
		return strictjson.At("action_space", err)
	}
	leaves, observations := g.Observation.Leaves(), m.Shown().Len()
	if err := limits.CheckEntries(float64(len(leaves)) * float64(observations)); err != nil {
		return err
	}
	if err := checkObservationSpace(&g.Observation, observations); err != nil {
		return strictjson.At("observation_space", err)
	}
	return checkDistinctValues(leaves, m)
}

// checkDistinctValues refuses two observations that planners would tell apart, and a
// client could not. Those that only end episodes are never acted on.
func checkDistinctValues(leaves []*envs.GymSpace, m *envs.Model) error {
	firstEqual := make([][]uint32, len(leaves))
	for i, leaf := range leaves {
		firstEqual[i] = firstEqualValues(leaf)
	}
	owners, key := map[string]int{}, []byte{}
	for observation, matters := range actedOn(m) {
		if !matters {
			continue
		}
		key = key[:0]
		for i, leaf := range leaves {
			key = binary.LittleEndian.AppendUint32(key, firstEqual[i][leaf.ValueOf(observation)])
		}
		if other, taken := owners[string(key)]; taken {
			return invalidModel("the observations %s and %s have the same value, so an agent could not tell them apart, though the optimum would",
				label(m.Shown(), other), label(m.Shown(), observation))
		}
		owners[string(key)] = observation
	}
	return nil
}

// firstEqualValues gives, for each of a space's values, the index of the first that equals it.
func firstEqualValues(s *envs.GymSpace) []uint32 {
	indices, first := make([]uint32, valueCount(s)), map[string]uint32{}
	for i := range indices {
		var value string
		if s.Type == envs.GymText {
			value = s.Texts[i]
		} else {
			value = string(s.Array(i))
		}
		if _, seen := first[value]; !seen {
			first[value] = uint32(i)
		}
		indices[i] = first[value]
	}
	return indices
}

// actedOn marks the observations that a reset can show, or a step that does not terminate.
func actedOn(m *envs.Model) []bool {
	marked, sensed := make([]bool, m.Shown().Len()), make([]bool, m.Sensors())
	mark := func(readings []envs.Reading) {
		for _, r := range readings {
			marked[r.Observation] = true
		}
	}
	for _, state := range m.Start().States {
		if m.IsMDP() {
			marked[state] = true
		} else {
			mark(m.FirstReadings(int(state)))
		}
	}
	for t := range transitionsOf(m) {
		switch {
		case t.Terminated():
		case m.IsMDP():
			marked[t.Next] = true
		case !sensed[t.Sensor()]:
			sensed[t.Sensor()] = true
			mark(m.Readings(t.Sensor()))
		}
	}
	return marked
}

func (w *jsonWriter) gymnasium() {
	if w.m.Gymnasium != nil {
		text, _ := json.Marshal(w.m.Gymnasium) // cannot fail
		w.key("gymnasium")
		w.text(string(text))
	}
}
