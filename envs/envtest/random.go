package envtest

import (
	"cmp"
	"math/rand/v2"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

// Shape says what kind of random model to make.
type Shape struct {
	States       int // 0 draws 2 to 5
	Actions      int // 0 draws 2 or 3
	Observations int // of a POMDP; 0 draws 2 or 3
	Successors   int // the most next states of one action; 0 means 3

	Discount float64 // 0 means 0.9; set a true 0 with [envs.Model.With]
	Horizon  int

	Terminations       bool // some outcomes end the episode
	Masks              bool // an MDP's states offer only some actions
	Duplicates         bool // some outcomes reach the same state with another reward and sensor
	ObservationRewards bool // a POMDP's rewards depend on the observation
	FirstObservations  bool // a POMDP's reset shows something
}

// AnyShape is a small shape in which the seed turns each feature on or off.
func AnyShape(seed uint64) Shape {
	random := rand.New(rand.NewPCG(seed, 1))
	toss := func() bool { return random.IntN(2) == 0 }
	return Shape{
		Discount:     []float64{0.5, 0.8, 0.9}[random.IntN(3)],
		Terminations: toss(), Masks: toss(), Duplicates: toss(), ObservationRewards: toss(), FirstObservations: toss(),
	}
}

// RandomMDP makes the MDP that belongs to a seed and a shape. Rewards lie in [-1, 1].
func RandomMDP(seed uint64, shape Shape) *envs.Model {
	shape.Observations = 0
	return generator{Shape: shape, random: rand.New(rand.NewPCG(seed, 2))}.model()
}

// RandomPOMDP makes the POMDP that belongs to a seed and a shape. Rewards lie in
// [-1, 1], and in [-2, 2] if they depend on the observation.
func RandomPOMDP(seed uint64, shape Shape) *envs.Model {
	random := rand.New(rand.NewPCG(seed, 3))
	shape.Observations, shape.Masks = cmp.Or(shape.Observations, 2+random.IntN(2)), false
	return generator{Shape: shape, random: random}.model()
}

type generator struct {
	Shape
	random  *rand.Rand
	builder *envs.Builder
}

func (g generator) model() *envs.Model {
	g.States, g.Actions = cmp.Or(g.States, 2+g.random.IntN(4)), cmp.Or(g.Actions, 2+g.random.IntN(2))
	g.builder = envs.NewBuilder(envs.Spec{
		Name: "random", States: envs.Numbered(g.States), Actions: envs.Numbered(g.Actions),
		Observations: envs.Numbered(g.Observations), Discount: cmp.Or(g.Discount, 0.9), Horizon: g.Horizon,
	}, envs.Limits{})
	for state := range g.States {
		alwaysOffered := g.random.IntN(g.Actions)
		for action := range g.Actions {
			if !g.Masks || action == alwaysOffered || g.random.IntN(3) > 0 {
				g.addOutcomes(state, action)
			}
		}
	}
	g.builder.Start(g.distribution(g.States))
	if g.FirstObservations && g.Observations > 0 {
		first := make([]envs.Sensor, g.States)
		for state := range first {
			first[state] = g.sensor(false)
		}
		g.builder.FirstSensors(first)
	}
	return Must(g.builder.Build())
}

func (g generator) addOutcomes(state, action int) {
	successors := g.random.Perm(g.States)[:1+g.random.IntN(min(g.States, cmp.Or(g.Successors, 3)))]
	if g.Duplicates && g.random.IntN(2) == 0 {
		successors = append(successors, successors[0])
	}
	for i, prob := range g.distribution(len(successors)) {
		g.builder.Add(state, action, envs.Outcome{
			Next: successors[i], Prob: prob, Reward: g.reward(),
			Terminated: g.Terminations && g.random.IntN(5) == 0, Sensor: g.sensor(g.ObservationRewards),
		})
	}
}

func (g generator) reward() float64 { return 2*g.random.Float64() - 1 }

func (g generator) sensor(pays bool) envs.Sensor {
	if g.Observations == 0 {
		return 0
	}
	readings := make([]envs.Reading, g.Observations)
	for observation, prob := range g.distribution(g.Observations) {
		readings[observation] = envs.Reading{Observation: observation, Prob: prob}
		if pays {
			readings[observation].Reward = g.reward()
		}
	}
	return g.builder.Sensor(readings...)
}

// distribution leaves about a fifth of its members at zero.
func (g generator) distribution(size int) []float64 {
	probs := make([]float64, size)
	alwaysPossible := g.random.IntN(size)
	for i := range probs {
		if i == alwaysPossible || g.random.IntN(4) > 0 {
			probs[i] = 0.05 + g.random.Float64()
		}
	}
	vec.Normalise(probs)
	return probs
}
