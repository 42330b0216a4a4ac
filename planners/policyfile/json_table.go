package policyfile

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func (d *output) setTable(t *policy.Table) {
	if len(t.Stages) == 1 {
		d.States = t.Stages[0]
		return
	}
	for _, actions := range t.Stages {
		d.Stages = append(d.Stages, actions)
	}
}

func (d *output) setReactive(r *policy.Reactive) {
	if r.OnState {
		d.States = r.Probs
	} else {
		d.Observations = r.Probs
	}
}

// memoryless reads a [policy.Table] if the entries are single actions by state, and
// otherwise a [policy.Reactive] policy.
func (d *parsed) memoryless(s spaces) (policy.Policy, error) {
	onState, raw := d.States.Raw != nil, d.States
	if !onState {
		raw = d.Observations
	}
	choices, err := newChoiceReader(s, onState).read(raw)
	if err != nil {
		return nil, err
	}
	if onState && d.Kind != "reactive" && len(choices.mixed) == 0 {
		return &policy.Table{Stages: [][]int32{choices.actions}}, nil
	}
	probs := make([][]float64, len(choices.actions))
	for i, action := range choices.actions {
		probs[i] = choices.mixed[i]
		if probs[i] == nil {
			probs[i] = envs.Certain(int(action)).Dense(s.actions.Len())
		}
	}
	return &policy.Reactive{Probs: probs, OnState: onState}, nil
}

func (d *parsed) stagedTable(s spaces) (policy.Policy, error) {
	if len(d.Stages) == 0 {
		return nil, envs.Invalidf("the table has no stages")
	}
	if err := checkExpansion(len(d.Stages)*s.states.Len(), bytesOf(d.Stages)); err != nil {
		return nil, err
	}
	reader, table := newChoiceReader(s, true), &policy.Table{}
	for k, raw := range d.Stages {
		choices, err := reader.read(raw)
		if err == nil && len(choices.mixed) > 0 {
			err = envs.Invalidf("a table with stages takes single actions, not probabilities")
		}
		if err != nil {
			return nil, within(err, "stage %d", k)
		}
		table.Stages = append(table.Stages, choices.actions)
	}
	return table, nil
}

// choices is what a table does on each thing that it sees.
type choices struct {
	actions []int32
	mixed   map[int][]float64 // the entries that are probabilities
}

// choiceReader reads tables that are indexed by state or by observation.
type choiceReader struct {
	spaces
	space  members
	needed []bool // found when first asked for
}

func newChoiceReader(s spaces, onState bool) *choiceReader {
	if onState {
		return &choiceReader{spaces: s, space: s.states}
	}
	return &choiceReader{spaces: s, space: s.shown}
}

func (r *choiceReader) read(raw strictjson.Value) (choices, error) {
	const missing = -1
	c := choices{actions: slices.Repeat([]int32{missing}, r.space.Len()), mixed: map[int][]float64{}}
	set := func(i int, entry strictjson.Value) error { return r.set(c, i, entry) }
	rest, err := eachEntry(raw, r.space, set)
	if err != nil {
		return c, err
	}
	for i, action := range c.actions {
		switch {
		case action != missing:
		case !r.isNeeded(i):
			c.actions[i] = 0
			for !r.offers(i, int(c.actions[i])) {
				c.actions[i]++
			}
		case rest.Raw == nil:
			return c, envs.Invalidf("the policy has no action for %s %q: give one, or one for %q, which serves all the rest",
				r.space.kind, r.space.Name(i), wildcard)
		default:
			if err := set(i, rest); err != nil {
				return c, within(err, "%q, for %s %q", wildcard, r.space.kind, r.space.Name(i))
			}
		}
	}
	return c, nil
}

func (r *choiceReader) set(c choices, i int, entry strictjson.Value) error {
	if !entry.IsCollection() {
		action, err := resolve(entry, r.actions)
		if err != nil {
			return err
		}
		c.actions[i] = int32(action)
		return r.checkOffered(i, action)
	}
	probs, err := readProbabilities(entry, r.actions)
	for action, p := range probs {
		if p > 0 && err == nil {
			c.actions[i], err = int32(action), r.checkOffered(i, action)
		}
	}
	c.mixed[i] = probs
	return err
}

// offers is always true in a POMDP. Only an MDP has a mask, and it shows its state.
func (r *choiceReader) offers(i, action int) bool {
	return !r.model.Masked() || r.model.Offers(i, action)
}

func (r *choiceReader) checkOffered(i, action int) error {
	if !r.offers(i, action) {
		return envs.Errorf(envs.InvalidAction, "action %q is not offered there", r.model.Actions.Name(action))
	}
	return nil
}

// isNeeded reports whether an agent could ever have to act on seeing i.
func (r *choiceReader) isNeeded(i int) bool {
	if r.needed == nil {
		states, shown := policy.Reachable(r.model)
		r.needed = shown
		if r.space.kind == "state" {
			r.needed = states
		}
	}
	return r.needed[i]
}

func readProbabilities(raw strictjson.Value, actions members) ([]float64, error) {
	probs, sum := make([]float64, actions.Len()), 0.0
	rest, err := eachEntry(raw, actions, func(action int, entry strictjson.Value) (err error) {
		probs[action], err = readProbability(entry)
		sum += probs[action]
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case rest.Raw != nil:
		return nil, envs.Invalidf("%q cannot stand for an action", wildcard)
	case !envs.SumsToOne(sum) && slices.Contains(actions.indices, policy.Unmatched):
		return nil, policy.UnmatchedError("action", actions.saved.Name(slices.Index(actions.indices, policy.Unmatched)), actions.Space)
	}
	divisor, err := normaliser(sum)
	for action := range probs {
		probs[action] /= divisor
	}
	return probs, err
}

func readProbability(raw strictjson.Value) (float64, error) {
	if !raw.IsNumber() || raw.Number() < 0 {
		return 0, envs.Invalidf("expected a probability, found %.40s", raw.Raw)
	}
	return raw.Number(), nil
}

// normaliser is what to divide probabilities by, given their sum.
func normaliser(sum float64) (float64, error) {
	if !envs.SumsToOne(sum) {
		return 1, envs.Invalidf("the actions' probabilities sum to %.9g, not 1", sum)
	}
	return envs.Normaliser(sum), nil
}
