package envs

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"sync"
)

// GymSpaces gives a model the spaces of the Gymnasium environment that it was made from.
// Episodes still run on indices, which a client turns into values.
type GymSpaces struct {
	Observation GymSpace `json:"observation_space" doc:"With the value of each index that reset and step can return"`
	Action      GymSpace `json:"action_space" doc:"Discrete or multi_discrete. An action's index counts its values with the last element changing fastest"`

	digested sync.Once
	digest   string
	bytes    int
}

// GymSpace is a Gymnasium space. Its arrays are little-endian, with the last axis changing fastest.
type GymSpace struct {
	Type   string     `json:"type" enum:"box,discrete,multi_discrete,multi_binary,text,dict,tuple"`
	Keys   []string   `json:"keys,omitempty" doc:"A dict's, one for each of its spaces"`
	Spaces []GymSpace `json:"spaces,omitempty" doc:"The parts of a dict or a tuple"`

	DType string  `json:"dtype,omitempty" doc:"NumPy's name for the type of an element"`
	Shape []int   `json:"shape,omitempty" doc:"Absent for a single number"`
	Low   []byte  `json:"low,omitempty" doc:"A box's bound: one element for all, or one for each"`
	High  []byte  `json:"high,omitempty" doc:"As low"`
	N     []int64 `json:"n,omitempty" doc:"By element of a discrete or multi_discrete, how many values it has. For a multi_binary, its length if that was given as one number"`
	Start []int64 `json:"start,omitempty" doc:"By element, the least of those values; by default 0"`

	MinLength int    `json:"min_length,omitempty" doc:"A text's, in characters"`
	MaxLength int    `json:"max_length,omitempty"`
	Charset   string `json:"charset,omitempty"`

	Values  []byte   `json:"values,omitempty" doc:"Arrays of the shape, one after another"`
	Texts   []string `json:"texts,omitempty" doc:"A text's values"`
	Indices []int32  `json:"indices,omitempty" doc:"By observation, which of the values it has. Without them, each observation has its own"`
}

// The types of [GymSpace].
const (
	GymBox           = "box"
	GymDiscrete      = "discrete"
	GymMultiDiscrete = "multi_discrete"
	GymMultiBinary   = "multi_binary"
	GymText          = "text"
	GymDict          = "dict"
	GymTuple         = "tuple"
)

// Hash is a SHA-256 digest of the spaces and values, in hex, by which clients can keep them.
// It is empty for a model that has none.
func (g *GymSpaces) Hash() string {
	if g == nil {
		return ""
	}
	g.digested.Do(func() {
		text, _ := json.Marshal(g) // cannot fail
		sum := sha256.Sum256(text)
		g.digest, g.bytes = hex.EncodeToString(sum[:]), len(text)
	})
	return g.digest
}

// Bytes is about what the spaces and values take.
func (g *GymSpaces) Bytes() int {
	if g.Hash() == "" {
		return 0
	}
	return g.bytes
}

// HasParts reports whether the space is a dict or a tuple, which has no values of its own.
func (s *GymSpace) HasParts() bool { return s.Type == GymDict || s.Type == GymTuple }

// Leaves lists the parts that have values, depth first.
func (s *GymSpace) Leaves() (leaves []*GymSpace) {
	if !s.HasParts() {
		return []*GymSpace{s}
	}
	for i := range s.Spaces {
		leaves = append(leaves, s.Spaces[i].Leaves()...)
	}
	return leaves
}

// ValueOf is the index of an observation's value in a space without parts.
func (s *GymSpace) ValueOf(observation int) int {
	if s.Indices == nil {
		return observation
	}
	return int(s.Indices[observation])
}

// GymElementBytes has the types that a space's elements may have, with their sizes.
var GymElementBytes = map[string]int{
	"bool": 1, "int8": 1, "int16": 2, "int32": 4, "int64": 8, "uint8": 1, "uint16": 2, "uint32": 4, "uint64": 8,
	"float16": 2, "float32": 4, "float64": 8,
}

// ArrayBytes is the size of one array. It is a float, so that no shape overflows it.
func (s *GymSpace) ArrayBytes() float64 {
	bytes := float64(GymElementBytes[s.DType])
	for _, length := range s.Shape {
		bytes *= float64(length)
	}
	return bytes
}

// Array is one of the values of a space that holds arrays.
func (s *GymSpace) Array(index int) []byte {
	size := int(s.ArrayBytes())
	return s.Values[index*size:][:size]
}

// withRewards makes each observation a dict of the original's and of the reward.
func (g *GymSpaces) withRewards(pairs []rewardedObservation) *GymSpaces {
	float := func(array []byte, x float64) []byte {
		return binary.LittleEndian.AppendUint64(array, math.Float64bits(x))
	}
	reward := GymSpace{Type: GymBox, DType: "float64", Shape: []int{1}, Low: float(nil, math.Inf(-1)), High: float(nil, math.Inf(1))}
	for _, pair := range pairs {
		reward.Values = float(reward.Values, pair.reward+0) // +0 turns -0 into 0
	}
	return &GymSpaces{Action: g.Action, Observation: GymSpace{
		Type: GymDict, Keys: []string{"observation", "reward"}, Spaces: []GymSpace{g.Observation.forPairs(pairs), reward},
	}}
}

func (s *GymSpace) forPairs(pairs []rewardedObservation) GymSpace {
	paired := *s
	if s.HasParts() {
		paired.Spaces = make([]GymSpace, len(s.Spaces))
		for i := range s.Spaces {
			paired.Spaces[i] = s.Spaces[i].forPairs(pairs)
		}
		return paired
	}
	paired.Indices = make([]int32, len(pairs))
	for i, pair := range pairs {
		paired.Indices[i] = int32(s.ValueOf(pair.observation))
	}
	return paired
}
