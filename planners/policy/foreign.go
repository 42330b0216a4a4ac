package policy

import (
	"bufio"
	"bytes"
	"slices"
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

// What the formats of other tools share. They know neither stages nor blocks.

// onlyStage returns the vectors, by block, of a policy that such a format can hold.
func onlyStage(p Policy, format Format) (*Vectors, [][]Vector, error) {
	v, ok := p.(*Vectors)
	switch {
	case !ok:
		return nil, nil, format.cannotHold("a policy of kind " + strconv.Quote(p.Kind()) + ", only vectors")
	case len(v.Stages) > 1:
		return nil, nil, format.cannotHold("a policy that changes with the steps that remain")
	}
	return v, v.Stages[0], nil
}

// filler stands in for the states outside a vector's block, with what every plan
// earns at least. The vector thus stays a lower bound, and is never preferred there.
type filler struct {
	worst []byte
	over  []bool // by state: nothing more can be earned or lost
}

func newFiller(stage [][]Vector, m *envs.Model) filler {
	worst := 0.0
	if m.Horizon > 0 || m.Discount < 1 {
		worst = AnyPolicyEarns(m).Lower
	}
	for _, vectors := range stage {
		for _, vector := range vectors {
			worst = min(worst, slices.Min(vector.Values))
		}
	}
	// Our episodes end on entering an absorbing state. APPL looks ahead into it, and
	// would shun the goal if that seemed worth the worst.
	over := slices.Repeat([]bool{true}, m.States.Len())
	for state := range over {
		leaves := func(t envs.Transition) bool { return int(t.Next) != state }
		for action := 0; action < m.Actions.Len() && over[state]; action++ {
			over[state] = m.Reward(state, action) == 0 && !slices.ContainsFunc(m.Transitions(state, action), leaves)
		}
	}
	return filler{append(strconv.AppendFloat(nil, worst, 'g', -1, 64), ' '), over}
}

// writeValues writes a vector's values for the states from one up to another.
func (f filler) writeValues(out *bufio.Writer, values []float64, block []int32, from, to int) {
	i, _ := slices.BinarySearch(block, int32(from))
	for state := from; state < to; state++ {
		text := f.worst
		if i < len(block) && int(block[i]) == state {
			text = append(strconv.AppendFloat(out.AvailableBuffer(), values[i], 'g', -1, 64), ' ')
			i++
		} else if f.over[state] {
			text = append(out.AvailableBuffer(), "0 "...)
		}
		_, _ = out.Write(text)
	}
}

func parseValues(text []byte, expected int) ([]float64, error) {
	values := make([]float64, 0, min(expected, len(text)))
	for {
		values, text = appendShortDecimals(values, text)
		text = bytes.TrimSpace(text)
		if len(text) == 0 {
			return values, nil
		}
		end := 1
		for end < len(text) && text[end] > ' ' {
			end++
		}
		field := text[:end]
		value, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			if bytes.ContainsRune(field, ',') {
				return nil, envs.Invalidf("expected a number, found %.40q: write a decimal point, and spaces between numbers", field)
			}
			return nil, envs.Invalidf("expected a number, found %.40q", field)
		}
		values, text = append(values, value), bytes.TrimPrefix(text[end:], []byte(" "))
	}
}

func parseIndex(text, kind string, count int) (int, error) {
	index, err := strconv.Atoi(text)
	if err != nil || index < 0 || index >= count {
		return 0, envs.Invalidf("expected the index of %s, from 0 to %d, found %.40q", kind, count-1, text)
	}
	return index, nil
}

// asController returns the controller of a policy that is one or has one.
func asController(p Policy, format Format) (*Controller, error) {
	switch p := p.(type) {
	case *Controller:
		return p, nil
	case *Vectors:
		if p.Graph != nil {
			return p.Graph, nil
		}
		return nil, format.cannotHold(
			"vectors without a controller, which only an endless incremental-pruning solve that converges provides")
	}
	return nil, format.cannotHold("a policy of kind " + strconv.Quote(p.Kind()) + ", only a controller")
}
