package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// The kinds of agent that other packages single out.
const (
	KindBelief = "belief"
	KindPolicy = "policy"
	KindRun    = "run"
)

// The limits of pomcp's options.
const maxSimulations, maxDepth = 10_000_000, 10_000

// Spec names an agent and sets its options. In JSON it is an object, or a string:
// "qmdp", "policy:FILE", "run:NAME" or "pomcp:simulations=500:depth=20".
type Spec struct {
	Name  string `json:"name" doc:"belief, qmdp, mls, fib, voting, pomcp, oracle, random, policy, policy:FILE or run:NAME"`
	Label string `json:"label,omitempty" doc:"What tables call the agent"`

	Simulations int     `json:"simulations,omitempty" minimum:"1" doc:"pomcp: simulations for each decision; 1000 by default"`
	Depth       int     `json:"depth,omitempty" minimum:"1" doc:"pomcp: steps that a simulation looks ahead; by default until the discount has fallen to 1%, at most 100"`
	Exploration float64 `json:"exploration,omitempty" exclusiveMinimum:"0" doc:"pomcp: the constant of UCB1; by default the spread of the returns that the search has seen"`

	Policy PolicyText `json:"policy,omitempty" doc:"policy: the contents of a policy file"`
}

// SpecObject is a [Spec] that JSON holds only as an object.
type SpecObject Spec

// Kind is the name without what follows a colon.
func (s Spec) Kind() string {
	kind, _, _ := strings.Cut(s.Name, ":")
	return kind
}

// Source is the FILE of policy:FILE, or the NAME of run:NAME.
func (s Spec) Source() string {
	_, source, _ := strings.Cut(s.Name, ":")
	return source
}

// String is what tables call the agent: its label, or else its name and options.
func (s Spec) String() string {
	if s.Label != "" {
		return s.Label
	}
	text := s.Name
	if s.Simulations != 0 {
		text += fmt.Sprint(":simulations=", s.Simulations)
	}
	if s.Depth != 0 {
		text += fmt.Sprint(":depth=", s.Depth)
	}
	if s.Exploration != 0 {
		text += fmt.Sprint(":exploration=", s.Exploration)
	}
	return text
}

// Names lists the kinds of agent.
func Names() []string {
	return []string{KindBelief, "qmdp", "mls", "fib", "voting", "pomcp", "oracle", "random", KindPolicy, KindRun}
}

// ParseSpec reads the string form of a spec, and checks it.
func ParseSpec(text string) (Spec, error) {
	spec := Spec{Name: strings.TrimSpace(text)}
	if kind, options := spec.Kind(), spec.Source(); kind != KindPolicy && kind != KindRun && options != "" {
		spec.Name = kind
		if err := spec.Check(); err != nil {
			return spec, err
		}
		for option := range strings.SplitSeq(options, ":") {
			if err := spec.setOption(option); err != nil {
				return spec, err
			}
		}
	}
	return spec, spec.Check()
}

func optionNames() []string { return []string{"label", "simulations", "depth", "exploration"} }

func (s *Spec) setOption(option string) (err error) {
	key, value, _ := strings.Cut(option, "=")
	switch key {
	case "label":
		s.Label = value
	case "simulations":
		s.Simulations, err = strconv.Atoi(value)
	case "depth":
		s.Depth, err = strconv.Atoi(value)
	case "exploration":
		s.Exploration, err = strconv.ParseFloat(value, 64)
	default:
		return unknownOption(key, optionNames())
	}
	if err != nil {
		return envs.Invalidf("agent %q has the option %q, which needs a number", s.Name, option)
	}
	return refuseZero(key, value)
}

// refuseZero keeps a zero that was written from standing for an option's default.
func refuseZero(key, value string) error {
	if number, err := strconv.ParseFloat(value, 64); key != "label" && err == nil && number == 0 {
		return envs.Invalidf("an agent's %s must be above 0, found %s", key, value)
	}
	return nil
}

func unknownOption(key string, known []string) error {
	return envs.Invalidf("unknown agent option %q%s: the options are %s", key, envs.Suggest(key, known), strings.Join(known, ", "))
}

// Check refuses a spec that no problem could make sense of.
func (s Spec) Check() error {
	kind, tuned := s.Kind(), s.Simulations != 0 || s.Depth != 0 || s.Exploration != 0
	switch {
	case s.Name == "":
		return envs.Invalidf(`an agent needs a name, as in "qmdp", "policy:FILE" or {"name": "pomcp"}`)
	case !slices.Contains(Names(), kind):
		return envs.Invalidf("unknown agent %q%s: use belief, qmdp, mls, fib, voting, pomcp, oracle, random, policy:FILE or run:NAME",
			kind, envs.Suggest(kind, Names()))
	case kind == KindRun && s.Source() == "":
		return envs.Invalidf("the agent run needs the name of a recorded run, as in run:NAME")
	case kind == KindPolicy && s.Source() == "" && s.Policy == "":
		return envs.Invalidf(`the agent policy needs a file, as in policy:FILE, or a file's contents in its "policy" field`)
	case kind != KindPolicy && kind != KindRun && kind != s.Name:
		return envs.Invalidf("unknown agent %q: in an object, each option is a field of its own", s.Name)
	case kind != KindPolicy && s.Policy != "":
		return envs.Invalidf(`agent %q takes no "policy": only the agent policy does`, s.Name)
	case kind != "pomcp" && tuned:
		return envs.Invalidf("agent %q takes no simulations, depth or exploration: only pomcp does", s.Name)
	}
	return cmp.Or(
		checkOption("simulations", float64(s.Simulations), maxSimulations),
		checkOption("depth", float64(s.Depth), maxDepth),
		checkOption("exploration", s.Exploration, envs.MaxReward),
	)
}

func checkOption(name string, value, limit float64) error {
	if !(value >= 0 && value <= limit) {
		return envs.Invalidf("pomcp's %s must lie between 0 and %g, found %v", name, limit, value)
	}
	return nil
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

// WithoutFile returns the spec without the contents of its policy, which may be large.
func (s Spec) WithoutFile() Spec {
	if s.Name == KindPolicy {
		s.Label, s.Name = s.String(), KindPolicy+":inline"
	}
	s.Policy = ""
	return s
}

// CheckAll checks each spec, and that tables can tell them apart.
func CheckAll(specs []Spec) error {
	labels := map[string]bool{}
	for _, spec := range specs {
		if err := spec.Check(); err != nil {
			return err
		}
		if labels[spec.String()] {
			return envs.Invalidf("two agents are called %q: give one of them a label", spec)
		}
		labels[spec.String()] = true
	}
	return nil
}
