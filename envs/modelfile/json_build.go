package modelfile

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

func (j *jsonModel) outcomes(state, action int) []jsonOutcome {
	if found := firstMatch(&j.transitions, state, func(t *table[[]jsonOutcome]) *[]jsonOutcome { return t.get(action) }); found != nil {
		return *found
	}
	return nil
}

func (j *jsonModel) tabledReward(state, action, next int) float64 {
	byNext := func(t *table[float64]) *float64 { return t.get(next) }
	if found := firstMatch(&j.rewards, state, func(t *table[table[float64]]) *float64 { return firstMatch(t, action, byNext) }); found != nil {
		return *found
	}
	return 0
}

// sensorFor is an outcome's own sensor or, failing that, the one under "observe".
func (j *jsonModel) sensorFor(own envs.Sensor, action, next int) envs.Sensor {
	if j.isMDP() {
		return 0
	}
	if own != unregistered {
		return own
	}
	if found := firstMatch(&j.observe, action, func(t *table[envs.Sensor]) *envs.Sensor { return t.get(next) }); found != nil {
		return *found
	}
	return unregistered
}

func (j *jsonModel) build() (err error) {
	entries, err := j.countTransitions()
	if err == nil {
		err = j.builder.Reserve(entries)
	}
	for state := 0; state < j.states.Len() && err == nil; state++ {
		err = j.addState(state)
	}
	if err != nil {
		return atValue(j.fields.get("transitions"), err, "transitions")
	}
	if j.model, err = j.builder.Build(); err != nil {
		return err
	}
	if !j.fields.get("advice").IsNull() {
		j.model.Advice = adviceOf(j.advice, j.model)
	}
	return atValue(j.fields.get("visible_states"), checkVisible(j.model), "visible_states")
}

func (j *jsonModel) countTransitions() (entries int, err error) {
	for state := range j.states.Len() {
		if j.terminals.own(state) != nil {
			entries += j.actions.Len()
			continue
		}
		before := entries
		for action := range j.actions.Len() {
			outcomes := j.outcomes(state, action)
			if len(outcomes) == 0 && !j.isMDP() {
				return 0, invalidModel("state %s has none for action %s, but a POMDP offers every action in every state",
					label(j.spec.States, state), label(j.spec.Actions, action))
			}
			for _, o := range outcomes {
				if o.prob > 0 {
					entries += max(len(o.nextStates), 1)
				}
			}
			if err := j.budget.limits.CheckEntries(float64(entries)); err != nil {
				return 0, err
			}
		}
		if entries == before {
			return 0, invalidModel(`state %s has none: give it some, or list it under "terminal"`, label(j.spec.States, state))
		}
	}
	return entries, nil
}

func (j *jsonModel) addState(state int) error {
	if t := j.terminals.own(state); t != nil {
		sensor := j.sensorFor(t.sensor, 0, state)
		if sensor == unregistered { // it is shown only as the episode ends
			sensor = j.builder.Sensor(envs.Reading{Prob: 1})
		}
		j.builder.Terminal(state, t.utility, sensor)
		return nil
	}
	for action := range j.actions.Len() {
		outcomes := j.outcomes(state, action)
		if slices.ContainsFunc(outcomes, func(o jsonOutcome) bool { return o.reset }) {
			j.builder.MarkReset(state, action)
		}
		for _, o := range outcomes {
			if err := j.addOutcome(state, action, o); err != nil {
				return err
			}
		}
	}
	return j.builder.Err()
}

func (j *jsonModel) addOutcome(state, action int, o jsonOutcome) error {
	nextStates := o.nextStates
	if o.next == sameState {
		o.next = int32(state)
	}
	if nextStates == nil {
		nextStates = []cell{{o.next, 1}}
	}
	for _, c := range nextStates {
		next := int(c.column)
		outcome := envs.Outcome{
			Next: next, Prob: o.prob * c.value, Reward: o.reward, Terminated: o.terminated,
			Sensor: j.sensorFor(o.sensor, action, next),
		}
		if tabled := j.tabledReward(state, action, next); tabled != 0 {
			outcome.Reward += tabled
		}
		if outcome.Sensor == unregistered && outcome.Prob > 0 {
			return invalidModel(`action %s can lead from state %s to state %s, but "observe" does not say what is seen there`,
				label(j.spec.Actions, action), label(j.spec.States, state), label(j.spec.States, next))
		}
		j.builder.Add(state, action, outcome)
	}
	return nil
}

// adviceOf makes a mask of the actions that are both advised and offered.
func adviceOf(advice table[[]int], m *envs.Model) func(state, action int) bool {
	return func(state, action int) bool {
		advised := advice.get(state)
		return m.Offers(state, action) && (advised == nil || slices.Contains(*advised, action))
	}
}
