package program

import (
	"cmp"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// assembly hands tables to a builder, with states and observations in sorted order.
type assembly struct {
	tables
	*envs.Builder

	stateIDs                       []int32 // by place
	statePlaces, observationPlaces []int32 // by ID
	registered                     []envs.Sensor
}

func (t tables) model(header Header, limits envs.Limits) (*envs.Model, error) {
	a := &assembly{tables: t, registered: slices.Repeat([]envs.Sensor{noSensor}, len(t.Sensors))}
	spec, err := a.spec(header)
	if err != nil {
		return nil, err
	}
	a.Builder = envs.NewBuilder(spec, limits)
	entries := 0
	for _, id := range a.stateIDs {
		entries += cmp.Or(len(a.States[id].Transitions), len(a.Actions))
	}
	if err := a.Reserve(entries); err != nil {
		return nil, err
	}
	start, first := make([]float64, len(a.stateIDs)), make([]envs.Sensor, len(a.stateIDs))
	for place, id := range a.stateIDs {
		for _, t := range a.transitions(id) {
			a.Add(place, int(t.Action), envs.Outcome{
				Next: int(a.statePlaces[t.Next]), Prob: t.Prob, Reward: t.Reward, Terminated: t.Terminated, Sensor: a.sensor(t.Sensor),
			})
		}
		start[place] = a.States[id].Start
	}
	a.Start(start)
	if a.HasFirstObservation {
		for place, id := range a.stateIDs {
			first[place] = a.sensor(a.States[id].FirstSensor)
		}
		a.FirstSensors(first)
	}
	return a.Build()
}

// transitions makes a state that was never expanded absorbing.
func (a *assembly) transitions(id int32) []transition {
	s := a.States[id]
	if len(s.Transitions) == 0 {
		for action := range a.Actions {
			s.Transitions = append(s.Transitions, transition{int32(action), id, s.FirstSensor, true, 1, 0})
		}
	}
	return s.Transitions
}

func (a *assembly) spec(header Header) (spec envs.Spec, err error) {
	spec = envs.Spec{
		Description: header.Description, Instructions: a.Instructions, FromProgram: true, Params: header.Params,
		Discount: a.Discount, Horizon: a.Horizon, Warnings: a.Warnings,
	}
	stateKeys, observationKeys := make([]key, len(a.States)), make([]key, len(a.Observations))
	for id, s := range a.States {
		stateKeys[id] = s.Key
	}
	for _, readings := range a.Sensors {
		for _, r := range readings {
			observationKeys[r.ID] = a.Observations[r.ID]
		}
	}
	var states, observations []key
	states, a.stateIDs, a.statePlaces = sortKeys(stateKeys)
	observations, _, a.observationPlaces = sortKeys(observationKeys)

	var errs [3]error
	spec.States, errs[0] = newSpace("state", states, a.StateFields)
	spec.Actions, errs[1] = newSpace("action", a.Actions, nil)
	spec.Observations, errs[2] = newSpace("observation", observations, a.ObservationFields)
	spec.TextBytes = bytesOf(states) + bytesOf(a.Actions) + bytesOf(observations)
	var pictures []string
	if a.HasPictures {
		pictures = make([]string, len(states))
		for place, id := range a.stateIDs {
			pictures[place] = a.States[id].Picture
		}
		spec.Render = func(state int) string { return pictures[state] }
		spec.TextBytes += bytesOf(pictures)
	}
	spec.Layout = inferLayout(spec.States, pictures, a.Legend, func(state int) bool { return len(a.States[a.stateIDs[state]].Transitions) == 0 })
	return spec, cmp.Or(errs[:]...)
}

func bytesOf[Text ~string](texts []Text) (bytes int64) {
	const header = 16
	for _, text := range texts {
		bytes += int64(header + len(text))
	}
	return bytes
}

// sensor registers a sensor on its first use, so that the hash does not depend on the order of the search.
func (a *assembly) sensor(id int32) envs.Sensor {
	if id == noSensor {
		return 0
	}
	if a.registered[id] == noSensor {
		var readings []envs.Reading
		for _, r := range a.Sensors[id] {
			readings = append(readings, envs.Reading{Observation: int(a.observationPlaces[r.ID]), Prob: r.Prob})
		}
		slices.SortFunc(readings, func(x, y envs.Reading) int { return x.Observation - y.Observation })
		a.registered[id] = a.Sensor(readings...)
	}
	return a.registered[id]
}
