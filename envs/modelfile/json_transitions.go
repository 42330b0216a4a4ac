package modelfile

import (
	"cmp"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// jsonOutcome is an outcome as it is written, which may stand for many.
type jsonOutcome struct {
	prob, reward float64
	nextStates   []cell // a distribution of the next state, or nil for next
	next         int32  // or sameState
	sensor       envs.Sensor
	terminated   bool
	reset        bool
}

const sameState = -1

func newOutcome() jsonOutcome { return jsonOutcome{prob: 1, next: sameState, sensor: unregistered} }

// readOutcomes reads what an action does; nothing means that it is not offered.
func (j *jsonModel) readOutcomes(v value) (outcomes []jsonOutcome, err error) {
	switch {
	case v.IsNull():
		return nil, nil
	case v.IsList() && !startsWithNumber(v):
		outcomes, err = listOf(v, j.readOutcome)
	case v.IsObject():
		outcomes = make([]jsonOutcome, 1)
		outcomes[0], err = j.readOutcome(v)
	default:
		outcomes = []jsonOutcome{newOutcome()}
		outcomes[0].nextStates, err = j.distribution(&j.states, v)
	}
	if err != nil || len(outcomes) == 0 {
		return nil, err
	}
	return outcomes, checkSum(outcomes, func(o jsonOutcome) float64 { return o.prob })
}

func (j *jsonModel) readOutcome(v value) (jsonOutcome, error) {
	if v.IsList() {
		return j.readTuple(v)
	}
	o := newOutcome()
	f, err := readFields(v, "prob", "next", "reward", "terminated", "observe", "sensor", "reset")
	err = cmp.Or(err,
		readField(f, "prob", &o.prob, aProbability.read),
		readField(f, "next", &o.nextStates, func(v value) ([]cell, error) { return j.distribution(&j.states, v) }),
		readField(f, "reward", &o.reward, aReward.read),
		readField(f, "terminated", &o.terminated, readFlag),
		readField(f, "reset", &o.reset, readFlag),
		j.readSensorOf(f, &o.sensor))
	if o.reset && o.nextStates == nil {
		o.nextStates = j.start
		if j.start == nil {
			o.nextStates = j.uniform(&j.states)
		}
	}
	return o, err
}

// readTuple reads an outcome as Gymnasium's tables hold it, with an optional sensor.
func (j *jsonModel) readTuple(v value) (_ jsonOutcome, err error) {
	const shape = "an outcome such as [probability, next state, reward, terminated]"
	o, items := newOutcome(), 0
	for _, item := range v.All() {
		switch items++; items {
		case 1:
			o.prob, err = aProbability.read(item)
		case 2:
			var next int
			next, err = j.states.member(item)
			o.next = int32(next)
		case 3:
			o.reward, err = aReward.read(item)
		case 4:
			o.terminated, err = readFlag(item)
		case 5:
			o.sensor, err = j.sensorByName(item)
		default:
			err = expected(shape, v)
		}
		if err != nil {
			return o, err
		}
	}
	if items < 2 {
		err = expected(shape, v)
	}
	return o, err
}

// terminal is a state that has a utility in place of transitions.
type terminal struct {
	utility float64
	sensor  envs.Sensor
}

// readTerminals reads utilities by state, or a list of states whose utility is
// their state reward.
func (j *jsonModel) readTerminals(v value) (t table[terminal], err error) {
	if !v.IsList() {
		t, err = tableOf(&j.states, j.readTerminal)(v)
		if t.rest != nil {
			err = invalidModel(`"*" cannot be terminal: name each state`)
		}
		return t, cmp.Or(err, j.checkTerminals(t))
	}
	states, err := listOf(v, j.states.member)
	slices.Sort(states)
	for _, state := range slices.Compact(states) {
		t.entries = append(t.entries, entry[terminal]{state, v.Offset, terminal{j.stateReward(state), unregistered}})
	}
	return t, cmp.Or(err, j.checkTerminals(t))
}

func (j *jsonModel) readTerminal(v value) (t terminal, err error) {
	t.sensor = unregistered
	if !v.IsCollection() {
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
		if own != nil && j.fields.get("transitions").IsObject() && (own.rest != nil || len(own.entries) > 0) {
			return atValue(value{Offset: e.offset}, invalidModel("state %s also has transitions of its own", name))
		}
		if reward := j.stateReward(e.index); reward != 0 && reward != e.item.utility {
			return atValue(value{Offset: e.offset}, invalidModel("state %s has the utility %v, but the reward %v", name, e.item.utility, reward))
		}
	}
	return nil
}
