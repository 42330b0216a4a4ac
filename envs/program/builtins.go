package program

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	starlarkmath "go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

func (s *script) builtins() starlark.StringDict {
	return starlark.StringDict{
		"outcome": starlark.NewBuiltin("outcome", s.outcome),
		"chance":  starlark.NewBuiltin("chance", chance),
		"uniform": starlark.NewBuiltin("uniform", uniform),
		"param":   starlark.NewBuiltin("param", param),
		"sum":     starlark.NewBuiltin("sum", sum),
		"math":    starlarkmath.Module,
	}
}

// opaque is a value that a program can pass on, but not look into.
type opaque struct{}

func (opaque) Freeze()              {}
func (opaque) Truth() starlark.Bool { return true }
func (opaque) Hash() (uint32, error) {
	return 0, errors.New("unhashable: pass chance a list of (value, probability) pairs")
}

// number is an argument that may be an integer or a float.
type number float64

func (n *number) Unpack(value starlark.Value) error {
	x, ok := starlark.AsFloat(value)
	if !ok {
		return fmt.Errorf("expected a number, found %s", brief(value))
	}
	*n = number(x)
	return nil
}

// probability is an argument from 0 to 1.
type probability float64

func (p *probability) Unpack(value starlark.Value) error {
	const rounding = 1e-12 // 1 - 0.9 - 0.1 falls just below 0
	x, ok := starlark.AsFloat(value)
	if !ok || !(x >= -rounding && x <= 1+rounding) {
		return fmt.Errorf("a probability must be a number from 0 to 1, found %s", brief(value))
	}
	*p = probability(min(max(x, 0), 1))
	return nil
}

// outcome is one way in which a step can turn out.
type outcome struct {
	opaque
	next        []possibility
	observation []possibility // nil if observe decides
	reward      number
	prob        probability
	terminated  bool
	line        int32
}

func (*outcome) Type() string   { return "outcome" }
func (*outcome) String() string { return "outcome(...)" }

// outcome reads its state and observation at once, so that a mistake in them has this
// line, and so that the program may go on changing its own dict.
func (s *script) outcome(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	o := &outcome{prob: 1, line: thread.CallFrame(1).Pos.Line}
	var next, observation starlark.Value
	err := starlark.UnpackArgs(b.Name(), args, kwargs,
		"next", &next, "reward?", &o.reward, "terminated?", &o.terminated, "prob?", &o.prob, "observation??", &observation)
	if err != nil {
		return nil, err
	}
	if !(math.Abs(float64(o.reward)) <= envs.MaxReward) {
		return nil, fmt.Errorf("the reward is %v; the limit is ±%g", o.reward, envs.MaxReward)
	}
	if o.next, err = s.states.possibilities(next); err == nil && observation != nil {
		o.observation, err = s.observations.possibilities(observation)
	}
	return o, err
}

// distribution is what chance and uniform return. Its probabilities are positive, and sum to 1.
type distribution struct {
	opaque
	values []starlark.Value
	probs  []float64
	thread *starlark.Thread
}

// Starlark asks for the truth of a condition, for the types of unlike values that it compares or adds,
// and for the text of a value that it formats.
func (d *distribution) String() string       { panic(d.refuse()) }
func (d *distribution) Truth() starlark.Bool { panic(d.refuse()) }
func (d *distribution) Type() string         { panic(d.refuse()) }

func (d *distribution) CompareSameType(syntax.Token, starlark.Value, int) (bool, error) {
	return false, d.refuse()
}

// refuse stops a program that treats chance as a drawn value. Otherwise a test such as
// uniform([0, 1]) == 1 would always be false, and the model silently wrong.
func (d *distribution) refuse() error {
	line := int32(0)
	for _, frame := range d.thread.CallStack() {
		line = cmp.Or(frame.Pos.Line, line)
	}
	return mistakeAt(line, "chance is not drawn inside a program, and can only stand in a state or an observation: "+
		"to compute with its values, loop over them and return an outcome for each")
}

// chance takes a dict of probabilities, or a list of pairs, in which values may repeat or be dicts.
func chance(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var table starlark.Iterable
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &table); err != nil {
		return nil, err
	}
	var pairs []starlark.Tuple
	if dict, ok := table.(*starlark.Dict); ok {
		pairs = dict.Items()
	} else {
		for item := range starlark.Elements(table) {
			pair, _ := item.(starlark.Tuple)
			if len(pair) != 2 {
				return nil, fmt.Errorf("chance takes a dict or a list of (value, probability) pairs, found the item %s", brief(item))
			}
			pairs = append(pairs, pair)
		}
	}
	d := &distribution{thread: thread, values: make([]starlark.Value, 0, len(pairs)), probs: make([]float64, 0, len(pairs))}
	for _, pair := range pairs {
		var prob probability
		if err := prob.Unpack(pair[1]); err != nil {
			return nil, fmt.Errorf("chance: %w", err)
		}
		if prob > 0 {
			d.values, d.probs = append(d.values, pair[0]), append(d.probs, float64(prob))
		}
	}
	total := vec.Sum(d.probs)
	if !envs.SumsToOne(total) {
		return nil, fmt.Errorf("chance: the probabilities sum to %.9g, not 1", total)
	}
	for i := range d.probs {
		d.probs[i] /= envs.Normaliser(total)
	}
	return d, nil
}

func uniform(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var values starlark.Iterable
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &values); err != nil {
		return nil, err
	}
	d := &distribution{thread: thread, values: slices.Collect(starlark.Elements(values))}
	if len(d.values) == 0 {
		return nil, errors.New("uniform: there are no values to choose from")
	}
	d.probs = slices.Repeat([]float64{1 / float64(len(d.values))}, len(d.values))
	return d, nil
}

// sum is Python's, which Starlark lacks.
func sum(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (total starlark.Value, err error) {
	var terms starlark.Iterable
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &terms); err != nil {
		return nil, err
	}
	total = starlark.MakeInt(0)
	for term := range starlark.Elements(terms) {
		if truth, ok := term.(starlark.Bool); ok {
			term = starlark.MakeInt(0)
			if truth {
				term = starlark.MakeInt(1)
			}
		}
		if total, err = starlark.Binary(syntax.PLUS, total, term); err != nil {
			return nil, err
		}
	}
	return total, nil
}
