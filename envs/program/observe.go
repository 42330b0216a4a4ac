package program

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// mostPictures is the number of states past which render is not called. Pictures are drawn
// in advance, since the program no longer runs when one is asked for.
const mostPictures = 100_000

// ownSensor is what an outcome itself says is observed, or noSensor.
func (e *enumerator) ownSensor(o *outcome) (int32, error) {
	sensor := int32(noSensor)
	if o.observation == nil {
		e.unobserved = o.line
	} else {
		e.observed, sensor = o.line, e.sensor(o.observation)
	}
	if e.observe == nil && e.observed > 0 && e.unobserved > 0 {
		return 0, mistakeAt(e.unobserved, "this outcome has no observation, but the one on line %d has: give it one, or define observe", e.observed)
	}
	return sensor, nil
}

// sensor numbers a distribution over observations. Equal ones share a number.
func (e *enumerator) sensor(readings []possibility) int32 {
	encoded := make([]byte, 0, 64)
	for _, r := range readings {
		encoded = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(encoded, uint32(r.ID)), math.Float64bits(r.Prob))
	}
	id, known := e.sensorIDs[string(encoded)]
	if !known {
		id, e.Sensors = int32(len(e.Sensors)), append(e.Sensors, readings)
		e.sensorIDs[string(encoded)] = id
	}
	return id
}

func (e *enumerator) callSensor(c call, args ...starlark.Value) (int32, error) {
	observation, err := e.call(c, args...)
	if err != nil {
		return 0, err
	}
	readings, err := e.observations.possibilities(observation)
	return e.sensor(readings), err
}

// show finds what each state shows: after each action that reaches it, on reset, and as a picture.
func (e *enumerator) show() error {
	first, render := e.function("first_observation"), e.function("render")
	e.enter(call{})
	switch isMDP := e.observe == nil && e.observed == 0; {
	case isMDP && first != nil:
		return mistakeAt(e.lines["first_observation"], "first_observation needs observe, or outcomes with observations: an MDP shows its state")
	case !isMDP && e.offered != nil:
		return mistakeAt(e.lines["offered"], "only an MDP may define offered: in a POMDP the actions on offer would give the state away")
	}
	e.HasFirstObservation, e.HasPictures = first != nil, render != nil && e.reached <= mostPictures
	if e.observe == nil && first == nil && !e.HasPictures {
		return nil
	}
	arrivals := e.arrivals()
	for id := range e.States {
		s := &e.States[id]
		if s.Key == "" {
			continue
		}
		value := e.states.value(int32(id))
		err := e.observeArrivals(s.Key, value, arrivals[id])
		if err == nil && first != nil && s.queued {
			s.FirstSensor, err = e.callSensor(call{function: first, state: s.Key}, value)
		}
		if err == nil && e.HasPictures {
			s.Picture, err = e.draw(render, s, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// showFinalStates has each state that was never expanded go on showing what it showed on arrival.
func (e *enumerator) showFinalStates() {
	for _, s := range e.States {
		for _, t := range s.Transitions {
			if next := &e.States[t.Next]; !next.queued {
				next.FirstSensor = t.Sensor
			}
		}
	}
}

// arrivals lists, by next state, the transitions whose observation is left to observe.
func (e *enumerator) arrivals() [][]*transition {
	arrivals := make([][]*transition, len(e.States))
	for _, s := range e.States {
		for i, t := range s.Transitions {
			if t.Sensor == noSensor && e.observe != nil {
				arrivals[t.Next] = append(arrivals[t.Next], &s.Transitions[i])
			}
		}
	}
	return arrivals
}

// observeArrivals calls observe once for each action that reaches a state.
func (e *enumerator) observeArrivals(k key, value starlark.Value, arrivals []*transition) (err error) {
	slices.SortFunc(arrivals, func(x, y *transition) int { return cmp.Compare(x.Action, y.Action) })
	for i, t := range arrivals {
		if i > 0 && t.Action == arrivals[i-1].Action {
			t.Sensor = arrivals[i-1].Sensor
			continue
		}
		c := call{function: e.observe, state: k, action: e.actions.keys[t.Action]}
		if t.Sensor, err = e.callSensor(c, e.actionValues[t.Action], value); err != nil {
			return err
		}
	}
	return nil
}

func (e *enumerator) draw(render *starlark.Function, s *state, value starlark.Value) (picture string, err error) {
	drawn, err := e.call(call{function: render, state: s.Key}, value)
	if err == nil {
		picture, err = asText(drawn)
	}
	if err != nil && !s.queued { // a final state such as "done" need not have a picture
		picture, err = s.Key.name(e.states.fields), nil
	}
	return strings.TrimSuffix(picture, "\n") + "\n", err
}
