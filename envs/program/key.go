package program

import (
	"encoding/binary"
	"math"
	"strings"

	"go.starlark.net/starlark"
)

// key is a state, an action or an observation as bytes. Equal values, such as 1 and 1.0,
// have equal keys, and keys sort as their values do. A key is a tag and what that holds.
type key string

const (
	tagEnd byte = iota // of a string or a tuple
	tagNone
	tagFalse
	tagTrue
	tagNumber // 8 bytes
	tagString // its bytes, and tagEnd
	tagTuple  // its items, and tagEnd
	tagDict   // its fields' values, in the order of [domain.fields]
)

const (
	largestInteger = 1 << 53 // floats hold every integer below this
	numberLength   = 1 + 8
	signBit        = 1 << 63
)

// appendNumber flips a float's bits so that they sort as unsigned bytes.
func appendNumber(k []byte, x float64) []byte {
	bits := math.Float64bits(math.Abs(x)) | signBit
	if x < 0 {
		bits = ^bits
	}
	return binary.BigEndian.AppendUint64(append(k, tagNumber), bits)
}

func (k key) number() float64 {
	bits := binary.BigEndian.Uint64([]byte(k[1:numberLength]))
	if bits&signBit == 0 {
		return -math.Float64frombits(^bits &^ signBit)
	}
	return math.Float64frombits(bits &^ signBit)
}

// firstLength is the length of the first of several keys in a row.
func (k key) firstLength() int {
	switch k[0] {
	case tagNumber:
		return numberLength
	case tagString:
		return strings.IndexByte(string(k), tagEnd) + 1
	case tagTuple:
		length := 1
		for k[length] != tagEnd {
			length += k[length:].firstLength()
		}
		return length + 1
	}
	return 1
}

// parts yields the items of a tuple, or the values of a dict's fields.
func (k key) parts(yield func(int, key) bool) {
	for i, rest := 0, k[1:]; rest != "" && rest[0] != tagEnd; i++ {
		length := rest.firstLength()
		if !yield(i, rest[:length]) {
			return
		}
		rest = rest[length:]
	}
}

// value is the frozen value of a key. A whole number comes back as an integer.
func (k key) value(fields []starlark.Value) starlark.Value {
	switch k[0] {
	case tagNone:
		return starlark.None
	case tagFalse, tagTrue:
		return starlark.Bool(k[0] == tagTrue)
	case tagNumber:
		if x := k.number(); x != math.Trunc(x) || math.Abs(x) >= largestInteger {
			return starlark.Float(x)
		}
		return starlark.MakeInt64(int64(k.number()))
	case tagString:
		return starlark.String(k[1 : len(k)-1])
	case tagTuple:
		var items starlark.Tuple
		for _, item := range k.parts {
			items = append(items, item.value(nil))
		}
		return items
	}
	dict := starlark.NewDict(len(fields))
	for i, field := range k.parts {
		_ = dict.SetKey(fields[i], field.value(nil)) // it fails only on a frozen dict
	}
	dict.Freeze()
	return dict
}

// name writes a key for people, as in left, (1,2) or x=1,y=2.
func (k key) name(fields []string) string {
	var parts []string
	switch k[0] {
	case tagString:
		return string(k[1 : len(k)-1])
	case tagTuple:
		for _, item := range k.parts {
			parts = append(parts, item.name(nil))
		}
		return "(" + strings.Join(parts, ",") + ")"
	case tagDict:
		for i, value := range k.parts {
			parts = append(parts, fields[i]+"="+value.name(nil))
		}
		return strings.Join(parts, ",")
	}
	return k.value(nil).String()
}
