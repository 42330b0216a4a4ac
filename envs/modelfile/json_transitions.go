package modelfile

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/beliefgym/beliefgym/envs"
)

// branch is an outcome as it is written, which may stand for many.
type branch struct {
	prob, reward float64
	spread       []cell // a distribution of the next state, or nil for next
	next         int32  // or stay
	sensor       envs.Sensor
	terminated   bool
	reset        bool
}

const stay = -1

func newBranch() branch { return branch{prob: 1, next: stay, sensor: unregistered} }

// readBranches reads what an action does; nothing means that it is not offered.
func (j *jsonModel) readBranches(v value) (branches []branch, err error) {
	switch {
	case absent(v):
		return nil, nil
	case v.IsArray() && !startsWithNumber(v):
		branches, err = listOf(v, j.readBranch)
	case v.IsObject():
		branches = make([]branch, 1)
		branches[0], err = j.readBranch(v)
	default:
		branches = []branch{newBranch()}
		branches[0].spread, err = j.distribution(&j.states, v)
	}
	if err != nil || len(branches) == 0 {
		return nil, err
	}
	return branches, checkSum(branches, func(b branch) float64 { return b.prob })
}

func (j *jsonModel) readBranch(v value) (branch, error) {
	if v.IsArray() {
		return j.readTuple(v)
	}
	b := newBranch()
	f, err := readFields(v, "prob", "next", "reward", "terminated", "observe", "sensor", "reset")
	err = cmp.Or(err,
		readField(f, "prob", &b.prob, aProbability.read),
		readField(f, "next", &b.spread, func(v value) ([]cell, error) { return j.distribution(&j.states, v) }),
		readField(f, "reward", &b.reward, aReward.read),
		readField(f, "terminated", &b.terminated, readFlag),
		readField(f, "reset", &b.reset, readFlag),
		j.readSensorOf(f, &b.sensor))
	if b.reset && b.spread == nil {
		if b.spread = j.start; j.start == nil {
			b.spread = j.uniform(&j.states)
		}
	}
	return b, err
}

// readTuple reads an outcome as Gymnasium's tables hold it, with an optional sensor.
func (j *jsonModel) readTuple(v value) (branch, error) {
	const shape = "an outcome such as [probability, next state, reward, terminated]"
	b, items := newBranch(), 0
	err := each(v, func(_, item value) (err error) {
		switch items++; items {
		case 1:
			b.prob, err = aProbability.read(item)
		case 2:
			var next int
			next, err = j.states.member(item)
			b.next = int32(next)
		case 3:
			b.reward, err = aReward.read(item)
		case 4:
			b.terminated, err = readFlag(item)
		case 5:
			b.sensor, err = j.sensorByName(item)
		default:
			err = expected(shape, v)
		}
		return err
	})
	if items < 2 && err == nil {
		err = expected(shape, v)
	}
	return b, err
}

// terminal is a state that has a utility in place of transitions.
type terminal struct {
	utility float64
	sensor  envs.Sensor
}

// readTerminals reads utilities by state, or a list of states whose utility is
// their state reward.
func (j *jsonModel) readTerminals(v value) (t table[terminal], err error) {
	if !v.IsArray() {
		t, err = tableOf(&j.states, j.readTerminal)(v)
		if t.rest != nil {
			err = errorAt(0, `"*" cannot be terminal: name each state`)
		}
		return t, cmp.Or(err, j.checkTerminals(t))
	}
	states, err := listOf(v, j.states.member)
	slices.Sort(states)
	for _, state := range slices.Compact(states) {
		t.entries = append(t.entries, entry[terminal]{state, v.Index, terminal{j.stateReward(state), unregistered}})
	}
	return t, cmp.Or(err, j.checkTerminals(t))
}

func (j *jsonModel) readTerminal(v value) (t terminal, err error) {
	if t.sensor = unregistered; v.Type != gjson.JSON {
		t.utility, err = aReward.read(v)
		return t, err
	}
	f, err := readFields(v, "utility", "observe", "sensor")
	err = cmp.Or(err, readField(f, "utility", &t.utility, aReward.read), j.readSensorOf(f, &t.sensor))
	return t, err
}

// stateReward is the one number that "rewards" gives this very state, or 0.
func (j *jsonModel) stateReward(state int) float64 {
	if byAction := j.rewards.own(state); byAction != nil && byAction.rest != nil && byAction.rest.rest != nil {
		return *byAction.rest.rest
	}
	return 0
}

// checkTerminals refuses what a terminal state would silently override. A list
// must have an item for every state, so there its transitions mean nothing.
func (j *jsonModel) checkTerminals(terminals table[terminal]) error {
	for _, e := range terminals.entries {
		name, own := label(j.spec.States, e.index), j.transitions.own(e.index)
		if own != nil && j.fields["transitions"].IsObject() && (own.rest != nil || len(own.entries) > 0) {
			return about(value{Index: e.offset}, errorAt(0, "state %s also has transitions of its own", name))
		}
		if reward := j.stateReward(e.index); reward != 0 && reward != e.item.utility {
			return about(value{Index: e.offset}, errorAt(0, "state %s has the utility %v, but the reward %v", name, e.item.utility, reward))
		}
	}
	return nil
}

func (j *jsonModel) branches(state, action int) []branch {
	if found := search(&j.transitions, state, func(t *table[[]branch]) *[]branch { return t.get(action) }); found != nil {
		return *found
	}
	return nil
}

func (j *jsonModel) tabledReward(state, action, next int) float64 {
	byNext := func(t *table[float64]) *float64 { return t.get(next) }
	if found := search(&j.rewards, state, func(t *table[table[float64]]) *float64 { return search(t, action, byNext) }); found != nil {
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
	if found := search(&j.observe, action, func(t *table[envs.Sensor]) *envs.Sensor { return t.get(next) }); found != nil {
		return *found
	}
	return unregistered
}

func (j *jsonModel) build() (err error) {
	where := j.fields["transitions"]
	entries, err := j.countTransitions()
	if err == nil {
		err = j.builder.Reserve(entries)
	}
	for state := 0; state < j.states.Len() && err == nil; state++ {
		err = j.addState(state)
	}
	if err != nil {
		return within("transitions", where, err)
	}
	if j.model, err = j.builder.Build(); err != nil {
		return err
	}
	if !absent(j.fields["advice"]) {
		j.model.Advice = adviceOf(j.advice, j.model)
	}
	return within("visible_states", j.fields["visible_states"], checkVisible(j.model))
}

func (j *jsonModel) countTransitions() (entries int, err error) {
	for state := 0; state < j.states.Len() && entries <= j.budget.limits.MaxEntries(); state++ {
		if j.terminals.own(state) != nil {
			entries += j.actions.Len()
			continue
		}
		before := entries
		for action := range j.actions.Len() {
			branches := j.branches(state, action)
			if len(branches) == 0 && !j.isMDP() {
				return 0, errorAt(0, "state %s has none for action %s, but a POMDP offers every action in every state",
					label(j.spec.States, state), label(j.spec.Actions, action))
			}
			for _, b := range branches {
				entries += max(len(b.spread), 1)
			}
		}
		if entries == before {
			return 0, errorAt(0, `state %s has none: give it some, or list it under "terminal"`, label(j.spec.States, state))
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
		branches := j.branches(state, action)
		if slices.ContainsFunc(branches, func(b branch) bool { return b.reset }) {
			j.builder.MarkReset(state, action)
		}
		for _, b := range branches {
			if err := j.addBranch(state, action, b); err != nil {
				return err
			}
		}
	}
	return j.builder.Err()
}

func (j *jsonModel) addBranch(state, action int, b branch) error {
	spread := b.spread
	if b.next == stay {
		b.next = int32(state)
	}
	if spread == nil {
		spread = []cell{{b.next, 1}}
	}
	for _, c := range spread {
		next := int(c.column)
		outcome := envs.Outcome{
			Next: next, Prob: b.prob * c.value, Reward: b.reward, Terminated: b.terminated,
			Sensor: j.sensorFor(b.sensor, action, next),
		}
		if tabled := j.tabledReward(state, action, next); tabled != 0 {
			outcome.Reward += tabled
		}
		if outcome.Sensor == unregistered && outcome.Prob > 0 {
			return errorAt(0, `action %s can lead from state %s to state %s, but "observe" does not say what is seen there`,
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
