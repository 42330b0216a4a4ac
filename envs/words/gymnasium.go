package words

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// byValue words a hosted environment's observations, with a line for each part, and bounds their bytes.
func byValue(space *envs.GymSpace, all characters) (word func(int) string, longest int) {
	labels, leaves := labelsOf(space, "Observation"), space.Leaves()
	for i, leaf := range leaves {
		longest += all.measure(labels[i]+": \n") + longestValue(leaf, all)
	}
	return func(index int) string {
		parts := make([]string, len(leaves))
		for i, leaf := range leaves {
			parts[i] = labels[i] + ": " + value(leaf, leaf.ValueOf(index))
		}
		return strings.Join(parts, "\n")
	}, longest
}

// labelsOf names a space's leaves as Python would reach them.
func labelsOf(space *envs.GymSpace, label string) (labels []string) {
	if !space.HasParts() {
		return []string{label}
	}
	for i := range space.Spaces {
		key := strconv.Itoa(i)
		if space.Type == envs.GymDict {
			key = envs.Printable(space.Keys[i])
		}
		labels = append(labels, labelsOf(&space.Spaces[i], label+"["+key+"]")...)
	}
	return labels
}

func value(leaf *envs.GymSpace, index int) string {
	if leaf.Type == envs.GymText {
		return lines(leaf.Texts[index])
	}
	return string(appendArray(nil, leaf.DType, leaf.Shape, leaf.Array(index)))
}

func longestValue(leaf *envs.GymSpace, all characters) (longest int) {
	if leaf.Type != envs.GymText {
		const digitsPerByte, signAndComma, brackets = 3, 7, 2 // which also covers a float's exponent
		each := digitsPerByte*envs.GymElementBytes[leaf.DType] + signAndComma
		for _, length := range slices.Backward(leaf.Shape) {
			each = length*each + brackets + len(", ")
		}
		return each
	}
	for _, text := range leaf.Texts {
		longest = max(longest, all.measure(lines(text)))
	}
	return longest
}

func appendArray(out []byte, dtype string, shape []int, data []byte) []byte {
	if len(shape) == 0 {
		return appendElement(out, dtype, data)
	}
	out = append(out, '[')
	for row := range slices.Chunk(data, len(data)/shape[0]) {
		out = append(appendArray(out, dtype, shape[1:], row), ", "...)
	}
	return append(out[:len(out)-len(", ")], ']')
}

func appendElement(out []byte, dtype string, data []byte) []byte {
	var padded [8]byte
	copy(padded[:], data)
	bits, spare := binary.LittleEndian.Uint64(padded[:]), 64-8*len(data)
	switch {
	case dtype == "float64":
		return strconv.AppendFloat(out, math.Float64frombits(bits), 'g', -1, 64)
	case dtype == "float32":
		return strconv.AppendFloat(out, float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
	case dtype == "float16":
		return strconv.AppendFloat(out, float16(bits), 'g', 5, 32)
	case strings.HasPrefix(dtype, "int"):
		return strconv.AppendInt(out, int64(bits)<<spare>>spare, 10)
	}
	return strconv.AppendUint(out, bits, 10)
}

func float16(bits uint64) float64 {
	sign, exponent, fraction := bits>>15, bits>>10&31, bits&1023
	if exponent == 31 { // infinite, or not a number
		return math.Float64frombits(sign<<63 | 2047<<52 | fraction)
	}
	const biasGap = 1023 - 15
	return math.Ldexp(math.Float64frombits(sign<<63|exponent<<52|fraction<<42), biasGap)
}

// hasActionValues reports whether a hosted environment's actions differ from their indices.
func hasActionValues(m *envs.Model) bool {
	g := m.Gymnasium
	return g != nil && (g.Action.Type != envs.GymDiscrete || g.Action.Start != nil && g.Action.Start[0] != 0)
}

func actionValue(space *envs.GymSpace, index int) string {
	values := make([]int64, len(space.N))
	for i, size := range slices.Backward(space.N) {
		values[i], index = int64(index)%size, index/int(size)
		if space.Start != nil {
			values[i] += space.Start[i]
		}
	}
	if space.Type == envs.GymDiscrete {
		return fmt.Sprint(values[0])
	}
	return fmt.Sprint(values)
}
