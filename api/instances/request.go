package instances

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/beliefgym/beliefgym/envs"
)

// ResetRequest is a reset's body.
type ResetRequest struct {
	envs.Restart
	Seq Sequence
}

// StepRequest is a step's body. Reading into one reuses its memory.
type StepRequest struct {
	Actions []int32
	Seq     Sequence
}

func (r ResetRequest) fingerprint() uint32 {
	text, _ := json.Marshal(r.Restart) // numbers and booleans always encode
	return crc32.ChecksumIEEE(text)
}

func (r *StepRequest) fingerprint() uint32 {
	const odd = 0x9e3779b1 // so that changing any one action changes the sum
	sum := uint32(1)
	for _, action := range r.Actions {
		sum = sum*odd + uint32(action)
	}
	return sum
}

// ReadReset reads a reset's JSON, which may be empty.
func ReadReset(body []byte) (request ResetRequest, err error) {
	err = eachField(body, func(name string, value gjson.Result) (err error) {
		switch {
		case name == "seed" && value.IsArray():
			request.Seeds, err = readList(value, []*uint64{}, readSeed)
		case name == "seed":
			request.Seed, err = readSeed(value)
		case name == "reset_mask" && value.IsArray():
			request.Mask, err = readList(value, []bool{}, readFlag)
		case name == "reset_mask" && value.Type != gjson.Null:
			err = expected("reset_mask", "an array of booleans", value)
		case name == "seq":
			request.Seq, err = readSequence(value)
		case name != "reset_mask":
			err = unknownField(name, "seed", "reset_mask", "seq")
		}
		return err
	})
	return request, err
}

// ReadJSON reads a step's JSON, whose actions are the names or indices of an instance's.
func (r *StepRequest) ReadJSON(body []byte, in *Instance) error {
	r.Actions, r.Seq = r.Actions[:0], Sequence{}
	readOne := func(value gjson.Result) (int32, error) { return readAction(value, in.Model().Actions) }
	found := false
	err := eachField(body, func(name string, value gjson.Result) (err error) {
		found = found || name == "action"
		switch {
		case name == "seq":
			r.Seq, err = readSequence(value)
		case name != "action":
			err = unknownField(name, "action", "seq")
		case in.setup.batched() && !value.IsArray():
			err = expected("action", fmt.Sprintf("an array of %d actions", in.setup.NumEnvs), value)
		case in.setup.batched():
			r.Actions, err = readList(value, r.Actions[:0], readOne)
		default:
			r.Actions = append(r.Actions[:0], 0)
			r.Actions[0], err = readOne(value)
		}
		return err
	})
	if err == nil && !found {
		return envs.Invalidf(`action is missing: send {"action": …} with a name or an index`)
	}
	return err
}

// ReadPacked reads one little-endian int32 for each of an instance's environments.
func (r *StepRequest) ReadPacked(body []byte, in *Instance) error {
	width := in.setup.width()
	if len(body) != 4*width {
		return envs.Invalidf("a packed step of %d environments is %d bytes, one little-endian int32 each; found %d",
			width, 4*width, len(body))
	}
	r.Actions, r.Seq = slices.Grow(r.Actions[:0], width)[:width], Sequence{}
	for i := range r.Actions {
		r.Actions[i] = int32(binary.LittleEndian.Uint32(body[4*i:]))
	}
	return nil
}

// readAction leaves the range of an index to the batch, which ignores some actions.
func readAction(value gjson.Result, actions envs.Space) (int32, error) {
	if value.Type == gjson.Number && math.Abs(value.Num) <= math.MaxInt32 && value.Num == math.Trunc(value.Num) {
		return int32(value.Num), nil
	}
	if value.Type != gjson.String || value.Str == "" {
		return 0, envs.Errorf(envs.InvalidAction, "an action is a name, or an index from 0 to %d; found %.40s", actions.Len()-1, value.Raw)
	}
	action, err := actions.Resolve("action", envs.Ref{Name: value.Str})
	if err != nil {
		return 0, envs.Errorf(envs.InvalidAction, "%.1000s", err.Error())
	}
	return int32(action), nil
}

func readSeed(value gjson.Result) (*uint64, error) {
	if value.Type == gjson.Null {
		return nil, nil
	}
	seed, err := readWhole("a seed", value)
	return &seed, err
}

func readSequence(value gjson.Result) (Sequence, error) {
	if value.Type == gjson.Null {
		return Sequence{}, nil
	}
	number, err := readWhole("seq", value)
	return Sequence{number, true}, err
}

func readFlag(value gjson.Result) (bool, error) {
	if !value.IsBool() {
		return false, expected("an entry of reset_mask", "true or false", value)
	}
	return value.Bool(), nil
}
