package instances

import (
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

// Replies are written by hand because they are the server's hot path: they allocate
// nothing, and hold no text that could need escaping.

// appendValue appends one field's value for one slot.
type appendValue func(out []byte, in *Instance, i int) []byte

func (in *Instance) appendReset(out []byte) []byte {
	out = in.appendField(append(out, '{'), `"observation":`, appendObservation)
	return append(in.appendInfo(out, false), "}\n"...)
}

func (in *Instance) appendStep(out []byte) []byte {
	out = in.appendField(append(out, '{'), `"observation":`, appendObservation)
	out = in.appendField(out, `"reward":`, appendReward)
	out = in.appendField(out, `"terminated":`, appendTerminated)
	out = in.appendField(out, `"truncated":`, appendTruncated)
	return append(in.appendInfo(out, in.setup.sendsFinal()), "}\n"...)
}

func (in *Instance) appendInfo(out []byte, withFinal bool) []byte {
	out = append(out, `,"info":{`...)
	if in.setup.sendsMask() {
		out = in.appendField(out, `"action_mask":`, appendMask)
	}
	if in.setup.RevealState {
		out = in.appendField(out, `"state":`, appendState)
	}
	if withFinal && (in.setup.batched() || in.slot(0).Done()) {
		out = in.appendField(out, `"final_obs":`, appendFinalObservation)
		if in.setup.sendsMask() {
			out = in.appendField(out, `"final_action_mask":`, appendFinalMask)
		}
		if in.setup.RevealState {
			out = in.appendField(out, `"final_state":`, appendFinalState)
		}
	}
	return append(out, '}')
}

// appendField appends a member of an object: one value, or for a batch an array of them.
func (in *Instance) appendField(out []byte, key string, value appendValue) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	out = append(out, key...)
	if !in.setup.batched() {
		return value(out, in, 0)
	}
	out = append(out, '[')
	for i := range in.setup.NumEnvs {
		out = append(value(out, in, i), ',')
	}
	return closeArray(out)
}

// closeArray turns the comma after an array's last value into its bracket.
func closeArray(out []byte) []byte { return append(out[:len(out)-1], ']') }

func (in *Instance) slot(i int) *envs.Slot { return &in.batch.Slots()[i] }

func appendObservation(out []byte, in *Instance, i int) []byte {
	if in.setup.rules.Beliefs {
		return appendBelief(out, in.batch.Belief(i), in.Model().States.Len())
	}
	observation, _ := in.setup.observations(in.slot(i))
	return strconv.AppendInt(out, int64(observation), 10)
}

func appendFinalObservation(out []byte, in *Instance, i int) []byte {
	switch {
	case !in.slot(i).Done():
		return append(out, "null"...)
	case in.setup.rules.Beliefs:
		return appendBelief(out, in.batch.FinalBelief(i), in.Model().States.Len())
	}
	_, final := in.setup.observations(in.slot(i))
	return strconv.AppendInt(out, int64(final), 10)
}

func appendReward(out []byte, in *Instance, i int) []byte {
	return appendNumber(out, in.slot(i).Reward)
}

func appendTerminated(out []byte, in *Instance, i int) []byte {
	return strconv.AppendBool(out, in.slot(i).Terminated)
}

func appendTruncated(out []byte, in *Instance, i int) []byte {
	return strconv.AppendBool(out, in.slot(i).Truncated)
}

func appendState(out []byte, in *Instance, i int) []byte {
	return strconv.AppendInt(out, int64(in.slot(i).State()), 10)
}

func appendFinalState(out []byte, in *Instance, i int) []byte {
	if !in.slot(i).Done() {
		return append(out, "null"...)
	}
	return strconv.AppendInt(out, int64(in.slot(i).FinalState), 10)
}

func appendMask(out []byte, in *Instance, i int) []byte {
	return appendMaskOf(out, in.Model(), in.slot(i).State())
}

func appendFinalMask(out []byte, in *Instance, i int) []byte {
	if !in.slot(i).Done() {
		return append(out, "null"...)
	}
	return appendMaskOf(out, in.Model(), int(in.slot(i).FinalState))
}

func appendMaskOf(out []byte, m *envs.Model, state int) []byte {
	out = append(out, '[')
	for action := range m.Actions.Len() {
		out = append(out, '0'+bit(m.InMask(state, action)), ',')
	}
	return closeArray(out)
}

func appendBelief(out []byte, b envs.Belief, states int) []byte {
	out = append(out, '[')
	next := 0
	for state := range int32(states) {
		if next < len(b.States) && b.States[next] == state {
			out = append(appendNumber(out, b.Probs[next]), ',')
			next++
		} else {
			out = append(out, '0', ',')
		}
	}
	return closeArray(out)
}

func appendNumber(out []byte, x float64) []byte {
	if whole := int32(x); float64(whole) == x {
		return strconv.AppendInt(out, int64(whole), 10)
	}
	return strconv.AppendFloat(out, x, 'g', -1, 64)
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}
