package envs

import "encoding/binary"

// KeptActions is how many actions a [Progress] holds of an experiment's episode: the first ones.
// With the episode's random stream they replay it.
const KeptActions = 1000

// ActionBytes is the size of one action in a packed list: a byte if that holds them all,
// and otherwise a little-endian uint32. Such lists are stored.
func (m *Model) ActionBytes() int {
	if m.Actions.size <= 1<<8 {
		return 1
	}
	return 4
}

// AppendAction adds an action to a packed list.
func (m *Model) AppendAction(packed []byte, action int) []byte {
	if m.ActionBytes() == 1 {
		return append(packed, byte(action))
	}
	return binary.LittleEndian.AppendUint32(packed, uint32(action))
}

// ActionAt reads one action of a packed list.
func (m *Model) ActionAt(packed []byte, step int) int {
	if m.ActionBytes() == 1 {
		return int(packed[step])
	}
	return int(binary.LittleEndian.Uint32(packed[4*step:]))
}

// keepActions notes the actions about to be taken, if an experiment's episodes are recorded.
func (t *tracker) keepActions(slots []Slot, actions []int32) {
	if t == nil || t.experiment == nil || t.recorder == nil {
		return
	}
	if t.actions == nil {
		t.actions = make([][]byte, len(slots))
	}
	for i, kept := range t.actions {
		if slot := &slots[i]; slot.Running() && slot.Steps() < KeptActions {
			if slot.Steps() == 0 {
				kept = kept[:0]
			}
			t.actions[i] = t.model.AppendAction(kept, int(actions[i]))
		}
	}
}
