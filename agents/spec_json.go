package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

// MarshalJSON writes a string if the name says everything, and else an object.
func (s Spec) MarshalJSON() ([]byte, error) {
	if s == (Spec{Name: s.Name}) {
		return json.Marshal(s.Name)
	}
	return json.Marshal(SpecObject(s))
}

// UnmarshalJSON reads either form, and checks it.
func (s *Spec) UnmarshalJSON(data []byte) (err error) {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*s, err = ParseSpec(text)
		return err
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil {
		return envs.Invalidf("an agent is a name or an object, found %.40s", data)
	}
	known := append(optionNames(), "name", "policy")
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, key) {
			return unknownOption(key, known)
		}
		if err := refuseZero(key, string(fields[key])); err != nil {
			return err
		}
	}
	*s = Spec{}
	err = json.Unmarshal(data, (*SpecObject)(s))
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return envs.Invalidf("the agent's field %q cannot be the %s that it was given", wrong.Field, wrong.Value)
	}
	return cmp.Or(err, s.Check())
}

// PolicyText is the contents of a policy file in any supported format. In JSON it
// is a string or, for a policy that is itself JSON, that object.
type PolicyText string

// NewPolicyText takes a file as it was saved, and makes it fit for JSON.
func NewPolicyText(data []byte) PolicyText { return PolicyText(modelfile.Text(data)) }

// UnmarshalJSON reads either form.
func (p *PolicyText) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) || bytes.HasPrefix(data, []byte("[")) {
		*p = PolicyText(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(p))
}
