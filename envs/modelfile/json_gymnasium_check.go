package modelfile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// productOf gives a float, which cannot overflow.
func productOf[T int | int64](factors []T) float64 {
	product := 1.0
	for _, factor := range factors {
		product *= float64(factor)
	}
	return product
}

func valueCount(s *envs.GymSpace) int {
	if s.Type == envs.GymText {
		return len(s.Texts)
	}
	return int(float64(len(s.Values)) / s.ArrayBytes())
}

func checkActionSpace(s *envs.GymSpace, actions int) error {
	if s.Type != envs.GymDiscrete && s.Type != envs.GymMultiDiscrete {
		return invalidModel(`the type must be "discrete" or "multi_discrete", found %s`, quote(s.Type))
	}
	if err := checkArraySpace(s); err != nil {
		return err
	}
	if count := productOf(s.N); count != float64(actions) {
		return invalidModel("it has %.0f actions, but the model has %d", count, actions)
	}
	return nil
}

func checkObservationSpace(s *envs.GymSpace, observations int) error {
	switch s.Type {
	case envs.GymDict, envs.GymTuple:
		return checkParts(s, observations)
	case envs.GymText:
		if s.MinLength < 0 || s.MinLength > s.MaxLength {
			return invalidModel("no text has a length from %d to %d", s.MinLength, s.MaxLength)
		}
	case envs.GymBox, envs.GymDiscrete, envs.GymMultiDiscrete, envs.GymMultiBinary:
		if err := checkArraySpace(s); err != nil {
			return err
		}
		if math.Mod(float64(len(s.Values)), s.ArrayBytes()) != 0 {
			return invalidModel("the values take %d bytes, which is no multiple of one value's %.0f", len(s.Values), s.ArrayBytes())
		}
	default:
		return invalidModel("unknown type %s: use box, discrete, multi_discrete, multi_binary, text, dict or tuple", quote(s.Type))
	}
	return checkIndices(s, observations)
}

func checkParts(s *envs.GymSpace, observations int) error {
	if distinct := slices.Compact(slices.Sorted(slices.Values(s.Keys))); s.Type == envs.GymDict &&
		(len(s.Keys) != len(s.Spaces) || len(distinct) != len(s.Keys)) {
		return invalidModel("a dict needs a key of its own for each of its %d spaces", len(s.Spaces))
	}
	for i := range s.Spaces {
		if err := checkObservationSpace(&s.Spaces[i], observations); err != nil {
			return strictjson.At("spaces", strictjson.At(i, err))
		}
	}
	return nil
}

func checkArraySpace(s *envs.GymSpace) error {
	const mostAxes = 31 // NumPy 1 allows 32, of which a batch takes one
	element, elements := envs.GymElementBytes[s.DType], productOf(s.Shape)
	switch {
	case element == 0:
		return invalidModel("unknown dtype %s: use one of %s", quote(s.DType), strings.Join(slices.Sorted(maps.Keys(envs.GymElementBytes)), ", "))
	case len(s.Shape) > mostAxes || slices.ContainsFunc(s.Shape, func(size int) bool { return size < 1 }):
		return invalidModel("a shape has up to %d sizes, each from 1 up", mostAxes)
	}
	switch s.Type {
	case envs.GymBox:
		fits := func(bound []byte) bool { return len(bound) == element || float64(len(bound)) == s.ArrayBytes() }
		return require(fits(s.Low) && fits(s.High), "low and high must each hold one %s, or %.0f", s.DType, elements)
	case envs.GymMultiBinary:
		return cmp.Or(
			require(s.DType == "int8" && len(s.Shape) > 0, "a multi_binary has a shape, and the dtype int8"),
			require(s.N == nil || len(s.Shape) == 1 && slices.Equal(s.N, []int64{int64(s.Shape[0])}), "a multi_binary's n must equal its shape"))
	}
	return cmp.Or(
		require(strings.Contains(s.DType, "int"), "a %s needs a dtype of integers, found %s", s.Type, s.DType),
		require(s.Type != envs.GymDiscrete || len(s.Shape) == 0, "a discrete has no shape"),
		require(float64(len(s.N)) == elements && slices.Min(s.N) >= 1, "n must list %.0f numbers, each from 1 up", elements),
		require(s.Start == nil || len(s.Start) == len(s.N), "start must list as many numbers as n"))
}

func checkIndices(s *envs.GymSpace, observations int) error {
	values := valueCount(s)
	if s.Indices == nil {
		return require(values == observations, "it has %d values, but there are %d observations", values, observations)
	}
	if len(s.Indices) != observations {
		return invalidModel("it has %d indices, but there are %d observations", len(s.Indices), observations)
	}
	return require(slices.Min(s.Indices) >= 0 && int(slices.Max(s.Indices)) < values, "it has %d values, but its indices run from %d to %d",
		values, slices.Min(s.Indices), slices.Max(s.Indices))
}

func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return invalidModel(format, args...)
}
