package policyfile

import (
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
)

type windowDocument[Observation, Part any] struct {
	Observations []Observation `json:"observations"`
	Action       Part          `json:"action"`
}

func (d *output) setWindow(w *policy.Window) {
	for _, entry := range w.Entries {
		d.Windows = append(d.Windows, windowDocument[int, []float64]{entry.Observations, entry.Probs})
	}
}

// window leaves out the entries for observations that the model lacks.
func (d *parsed) window(s spaces) (policy.Policy, error) {
	if err := checkExpansion(len(d.Windows)*s.actions.Len(), bytesOf(d.Windows)); err != nil {
		return nil, err
	}
	var entries []policy.WindowEntry
	seen, padded := map[string]bool{}, s.padded()
	for i, raw := range d.Windows {
		entry, err := readWindow(raw, padded, s.actions)
		switch key := fmt.Sprint(entry.Observations); {
		case err != nil:
		case slices.Contains(entry.Observations, policy.Unmatched):
		case len(entries) > 0 && len(entry.Observations) != len(entries[0].Observations):
			err = envs.Invalidf("it has %d observations, and those before it have %d: fill a first window with %q",
				len(entry.Observations), len(entries[0].Observations), envs.StartSymbol)
		case seen[key]:
			err = envs.Invalidf("its observations are given twice")
		default:
			entries, seen[key] = append(entries, entry), true
		}
		if err != nil {
			return nil, within(err, "window %d", i)
		}
	}
	if len(entries) == 0 {
		return nil, envs.Invalidf("the policy has no window of this model's observations, which are matched by name")
	}
	return policy.NewWindow(s.model, entries), nil
}

func readWindow(raw strictjson.Value, observations, actions members) (entry policy.WindowEntry, err error) {
	var written windowDocument[envs.Ref, strictjson.Value]
	if err := strictjson.Decode(raw.Raw, &written); err != nil {
		return entry, onLine(err, 0)
	}
	if len(written.Observations) == 0 || written.Action.IsNull() {
		return entry, envs.Invalidf(`a window needs its "observations" and an "action"`)
	}
	for _, ref := range written.Observations {
		observation, err := observations.match(ref)
		if err != nil {
			return entry, err
		}
		if entry.Observations = append(entry.Observations, observation); observation == policy.Unmatched {
			return entry, nil
		}
	}
	if written.Action.IsCollection() {
		entry.Probs, err = readProbabilities(written.Action, actions)
		return entry, err
	}
	action, err := resolve(written.Action, actions)
	entry.Probs = make([]float64, actions.Len())
	entry.Probs[action] = 1
	return entry, err
}

// padded is what a window can hold: what a step shows, and then the start symbol.
func (s spaces) padded() members {
	padded := newMembers(s.shownByStep.kind, policy.Padded(s.model), nil)
	padded.savedAs(s.shownByStep, policy.Padding(s.model))
	return padded
}
