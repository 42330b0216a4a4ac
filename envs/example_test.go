package envs_test

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

// A coin is fair or bent, and each toss is evidence of which.
func Example() {
	b := envs.NewBuilder(envs.Spec{
		States:       envs.Named("fair", "bent"),
		Actions:      envs.Named("toss"),
		Observations: envs.Named("heads", "tails"),
		Discount:     0.9,
	}, envs.Limits{})
	for state, heads := range []float64{0.5, 0.9} {
		sensor := b.Sensor(envs.Reading{Observation: 0, Prob: heads, Reward: 1}, envs.Reading{Observation: 1, Prob: 1 - heads})
		b.Add(state, 0, envs.Outcome{Next: state, Prob: 1, Sensor: sensor})
	}
	m, _ := b.Build()

	episode, filter := envs.NewEpisode(m, envs.NewRandom(0)), envs.NewFilter(m)
	var belief envs.Belief
	_ = filter.First(&belief, episode.Reset())
	for range 2 {
		step, _ := episode.Step(0)
		_ = filter.Update(&belief, 0, step.Observation)
		fmt.Printf("%s %.3f\n", m.Observations.Name(step.Observation), belief.Probs)
	}
	// Output:
	// heads [0.357 0.643]
	// heads [0.236 0.764]
}
