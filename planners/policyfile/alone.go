package policyfile

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// problemOutline is what acting needs to know of a model, beside its sizes and names.
type problemOutline struct {
	Kind             string `json:"kind"`
	Observations     int    `json:"observations,omitzero"`
	FirstObservation bool   `json:"first_observation,omitzero"`
	Horizon          int    `json:"horizon,omitzero"`
}

// ReadAlone reads a policy that [Marshal] wrote, with no world. The model is the one that the policy
// was solved for, if it acts on beliefs. Otherwise it has only that model's spaces and horizon.
func ReadAlone(data []byte, limits envs.Limits) (policy.Policy, *envs.Model, error) {
	var doc parsed
	data, _ = modelfile.PlainJSON(modelfile.Text(data)) // decoding names any mistake
	if firstByte(data) == '{' {
		if err := doc.decode(data, &doc); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case doc.SolvedFor.Raw != nil:
		return doc.vectorsAlone(limits)
	case doc.Problem.Kind == "" || doc.Vectors != nil || doc.StartAtBest:
		return nil, nil, envs.WithOptions(envs.Invalidf("the file does not say enough about its model to be used alone: name the environment"), "env")
	}
	m, err := doc.outline(limits)
	if err != nil {
		return nil, nil, within(err, "model")
	}
	p, err := doc.policy(m)
	return p, m, err
}

// vectorsAlone gives a policy that also acts on the beliefs which its model cannot reach.
func (d *parsed) vectorsAlone(limits envs.Limits) (policy.Policy, *envs.Model, error) {
	v, m, err := d.vectorsAndModel(limits.MaxEntries())
	if err != nil {
		return nil, nil, err
	}
	own, err := policy.NewAssumption(m, m)
	if err != nil {
		return nil, nil, err
	}
	p, err := v.Assuming(own, m)
	return p, m, err
}

// outline is a model in which every state, action and observation of the file can occur.
func (d *parsed) outline(limits envs.Limits) (*envs.Model, error) {
	space := func(names []string, size int) envs.Space {
		if names != nil {
			return envs.Named(names...)
		}
		return envs.Numbered(size)
	}
	spec := envs.Spec{
		States: space(d.Names.States, d.Model.States), Actions: space(d.Names.Actions, d.Model.Actions),
		Discount: math.NaN(), Horizon: d.Problem.Horizon,
	}
	if d.Problem.Kind == envs.KindPOMDP {
		spec.Observations = space(d.Names.Observations, max(d.Problem.Observations, 1))
	}
	b := envs.NewBuilder(spec, limits)
	if err := b.Reserve(spec.States.Len() * spec.Actions.Len()); err != nil {
		return nil, err
	}
	var sensor envs.Sensor
	if count := spec.Observations.Len(); count > 0 {
		readings := make([]envs.Reading, count)
		for observation := range readings {
			readings[observation] = envs.Reading{Observation: observation, Prob: 1 / float64(count)}
		}
		if sensor = b.Sensor(readings...); d.Problem.FirstObservation {
			b.FirstSensors(slices.Repeat([]envs.Sensor{sensor}, spec.States.Len()))
		}
	}
	for state := range spec.States.Len() {
		for action := range spec.Actions.Len() {
			b.Add(state, action, envs.Outcome{Next: state, Prob: 1, Reward: 1, Sensor: sensor}) // with no reward it would end
		}
	}
	return b.Build()
}
