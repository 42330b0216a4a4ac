package agents

import (
	"context"
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// KindPolicy is the agent that follows a user's policy.
const KindPolicy = "policy"

var policyKind = Kind{
	Name:      KindPolicy,
	Help:      "follows a policy file",
	Argument:  "FILE",
	ModelFree: true,
	Check: func(spec Spec) error {
		if spec.Source() == "" && spec.Policy == "" {
			return envs.Invalidf(`the agent policy needs a file, as in policy:FILE, or a file's contents in its "policy" field`)
		}
		return nil
	},
	New: newFromFile,
}

// newFromFile makes the agent that follows a user's policy. It opens no path: the
// spec must carry the file's contents.
func newFromFile(ctx context.Context, spec Spec, solutions *Solutions) (*Agent, error) {
	if spec.Policy == "" {
		return nil, envs.Invalidf(`a server opens no files, so send the file's contents, as in {"name": "policy", "policy": …}`)
	}
	followed, err := policyfile.Read([]byte(spec.Policy), solutions.Model)
	if err != nil {
		return nil, err
	}
	return Following(ctx, solutions.Model, followed)
}

// WithFile returns the spec with the contents of its policy:FILE inside it, so
// that it can travel to a server. Other specs come back as they are.
func (s Spec) WithFile(read func(name string) ([]byte, error)) (Spec, error) {
	if s.Kind() != KindPolicy || s.Policy != "" {
		return s, nil
	}
	data, err := read(s.Source())
	if err != nil {
		return s, fmt.Errorf("agent %q: %w", s.Name, err)
	}
	if len(data) == 0 {
		return s, envs.Invalidf("agent %q: the file is empty", s.Name)
	}
	s.Policy = NewPolicyText(data)
	return s, nil
}

// WithoutFiles returns specs without the contents of their policies, which may be large.
func WithoutFiles(specs []Spec) []Spec {
	specs = slices.Clone(specs)
	for i, s := range specs {
		if specs[i].Policy = ""; s.Name == KindPolicy {
			specs[i].Label, specs[i].Name = s.String(), KindPolicy+":inline"
		}
	}
	return specs
}
