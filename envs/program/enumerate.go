package program

import (
	"cmp"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/beliefgym/beliefgym/envs"
)

// enumerator finds the states that the start can reach.
type enumerator struct {
	*script
	tables

	step, offered, observe *starlark.Function
	actionValues           []starlark.Value

	queue                []int32
	reached, entries     int
	row                  []transition // scratch
	sensorIDs            map[string]int32
	observed, unobserved int32 // the line of an outcome that has an observation, and of one that has none
}

func (s *script) enumerate() (tables, error) {
	e := &enumerator{
		script: s, sensorIDs: map[string]int32{},
		step: s.function("step"), offered: s.function("offered"), observe: s.function("observe"),
	}
	for _, stage := range []func() error{e.readSettings, e.readStart, e.expandAll, e.show} {
		if err := stage(); err != nil {
			return tables{}, err
		}
	}
	e.showFinalStates()
	e.Actions, e.Observations, e.Warnings = s.actions.keys, s.observations.keys, s.warnings
	e.StateFields, e.ObservationFields = s.states.fields, s.observations.fields
	return e.tables, nil
}

func (e *enumerator) readSettings() error {
	for _, setting := range []struct {
		name string
		read func(starlark.Value) error
	}{
		{"actions", e.readActions}, {"discount", e.readDiscount}, {"horizon", e.readHorizon},
		{"instructions", e.readInstructions}, {"legend", e.readLegend},
	} {
		if err := e.setting(setting.name, setting.read); err != nil {
			return err
		}
	}
	return nil
}

func (e *enumerator) readActions(value starlark.Value) error {
	list, ok := value.(starlark.Iterable)
	if !ok || !bool(value.Truth()) {
		return fmt.Errorf("actions must be a list of at least one action, found %s", brief(value))
	}
	for action := range starlark.Elements(list) {
		id, err := e.actionID(action)
		if err != nil {
			return err
		}
		if int(id) < len(e.actionValues) {
			return fmt.Errorf("the action %s is listed twice", brief(action))
		}
		action.Freeze()
		e.actionValues = append(e.actionValues, action)
	}
	return e.Limits.CheckCount("actions", float64(len(e.actionValues)))
}

func (e *enumerator) actionID(action starlark.Value) (int32, error) {
	found, err := e.actions.possibilities(action)
	if err != nil {
		return 0, err
	}
	if len(found) > 1 || e.actions.fields != nil {
		return 0, fmt.Errorf("an action must be a string, a number or a tuple, found %s", brief(action))
	}
	return found[0].ID, nil
}

func (e *enumerator) readStart() error {
	value, err := e.call(call{function: e.function("start")})
	if err != nil {
		return err
	}
	switch value.(type) {
	case *starlark.List, *outcome:
	default:
		next, err := e.states.possibilities(value)
		if err != nil {
			return err
		}
		value = &outcome{next: next, prob: 1}
	}
	return eachOutcome(value, func(o *outcome) error {
		if o.reward != 0 || o.terminated || o.observation != nil {
			return mistakeAt(o.line, "an outcome of start takes only a state and prob")
		}
		for _, next := range o.next {
			if err := e.reach(next.ID, true); err != nil {
				return err
			}
			e.States[next.ID].Start += float64(float64(o.prob) * next.Prob)
		}
		return nil
	})
}

// eachOutcome visits the possible outcomes among those that a function returned.
func eachOutcome(value starlark.Value, visit func(*outcome) error) error {
	items, total, line := starlark.Indexable(starlark.Tuple{value}), 0.0, int32(0)
	if list, ok := value.(starlark.Indexable); ok {
		items = list
	}
	for i := range items.Len() {
		o, ok := items.Index(i).(*outcome)
		if !ok {
			return fmt.Errorf("expected an outcome(...) or a list of them, found %s", brief(value))
		}
		total, line = total+float64(o.prob), cmp.Or(line, o.line)
		if o.prob > 0 {
			if err := visit(o); err != nil {
				return err
			}
		}
	}
	if !envs.SumsToOne(total) {
		return mistakeAt(line, "the probabilities of the outcomes sum to %.9g, not 1", total)
	}
	return nil
}

// reach notes that a state occurs, and queues it if an episode can go on from it.
func (e *enumerator) reach(id int32, goesOn bool) error {
	for len(e.States) <= int(id) {
		e.States = append(e.States, state{})
	}
	s := &e.States[id]
	if goesOn && !s.queued {
		s.queued, e.queue = true, append(e.queue, id)
	}
	if s.Key != "" {
		return nil
	}
	s.Key = e.states.keys[id]
	e.reached++
	switch {
	case e.reached > e.Limits.States:
		return tooManyStates("max_states", e.reached)
	case e.reached > e.Limits.ProgramStates:
		return tooManyStates("max_program_states", e.reached)
	}
	return nil
}

func tooManyStates(limit string, found int) error {
	return limitExceeded(limit, "at least %d states exceed the limit of %d: does a field grow without end? The horizon does not bound it", found, found-1)
}

func (e *enumerator) expandAll() (err error) {
	for i := 0; i < len(e.queue) && err == nil; i++ { // the queue grows meanwhile
		err = e.expand(e.queue[i])
	}
	return err
}

// expand finds the transitions of each action in a state.
func (e *enumerator) expand(id int32) error {
	k, value := e.States[id].Key, e.states.value(id)
	offered, err := e.offeredActions(k, value)
	if err != nil {
		return err
	}
	e.row = e.row[:0]
	for action, actionValue := range e.actionValues {
		if offered != nil && !offered[action] {
			continue
		}
		outcomes, err := e.call(call{function: e.step, state: k, action: e.actions.keys[action]}, value, actionValue)
		if err != nil {
			return err
		}
		if err := eachOutcome(outcomes, func(o *outcome) error { return e.add(int32(action), o) }); err != nil {
			return err
		}
	}
	e.States[id].Transitions = slices.Clone(e.row)
	e.entries += len(e.row)
	return e.Limits.CheckEntries(float64(e.entries))
}

func (e *enumerator) add(action int32, o *outcome) error {
	sensor, err := e.ownSensor(o)
	for i := 0; i < len(o.next) && err == nil; i++ {
		next := o.next[i]
		e.row = append(e.row, transition{action, next.ID, sensor, o.terminated, float64(o.prob) * next.Prob, float64(o.reward)})
		err = e.reach(next.ID, !o.terminated)
	}
	return err
}

// offeredActions marks the actions of a state. It returns nil if all are always offered.
func (e *enumerator) offeredActions(k key, value starlark.Value) ([]bool, error) {
	if e.offered == nil {
		return nil, nil
	}
	result, err := e.call(call{function: e.offered, state: k}, value)
	if err != nil {
		return nil, err
	}
	list, ok := result.(starlark.Iterable)
	if !ok || !bool(result.Truth()) {
		return nil, fmt.Errorf("expected a list of at least one action, found %s", brief(result))
	}
	offered := make([]bool, len(e.actionValues))
	for action := range starlark.Elements(list) {
		id, err := e.actionID(action)
		if err != nil || int(id) >= len(offered) {
			return nil, fmt.Errorf("%s is not one of the actions", brief(action))
		}
		offered[id] = true
	}
	return offered, nil
}
