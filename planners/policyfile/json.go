package policyfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// The versions of our JSON format. Every one must stay readable. The second adds
// "names", "problem" and "solved_for".
const bareVersion, fileVersion = 1, 2

// document is our JSON format. Only the fields of one kind are set. A Part is
// one that users may write in several ways.
type document[Part any] struct {
	Version int            `json:"version"`
	Kind    string         `json:"kind"`
	Model   modelSize      `json:"model"`
	Names   modelNames     `json:"names,omitzero"`
	Problem problemOutline `json:"problem,omitzero"`

	States       Part   `json:"states,omitzero"`
	Observations Part   `json:"observations,omitzero"`
	Stages       []Part `json:"stages,omitzero"`

	Start       Part `json:"start,omitzero"`
	StartAtBest bool `json:"start_at_best,omitzero"`
	Nodes       Part `json:"nodes,omitzero"`

	Windows []Part                  `json:"windows,omitzero"`
	Phases  [][]phaseDocument[Part] `json:"phases,omitzero"` // by node

	Blocks  [][]int32     `json:"blocks,omitzero"`
	Vectors [][]vectorSet `json:"vectors,omitzero"` // by stage, then by block
	Graph   Part          `json:"graph,omitzero"`

	SolvedFor Part `json:"solved_for,omitzero"`
}

type (
	output document[any]
	parsed document[strictjson.Value]
)

// Marshal returns a policy in our JSON format, which [Read] restores to the last bit.
// A policy over beliefs carries its model, and any other the model's names.
func Marshal(p policy.Policy, m *envs.Model) ([]byte, error) { return marshal(p, m, fileVersion) }

// MarshalBare is [Marshal] for a reader that has the very same model. It leaves out the
// model and its names, unless the policy assumes another.
func MarshalBare(p policy.Policy, m *envs.Model) ([]byte, error) { return marshal(p, m, bareVersion) }

func marshal(p policy.Policy, m *envs.Model, version int) (data []byte, err error) {
	doc := &output{Version: version, Kind: p.Kind(), Model: modelSize{m.States.Len(), m.Actions.Len()}}
	switch p := p.(type) {
	case *policy.Table:
		doc.setTable(p)
	case *policy.Reactive:
		doc.setReactive(p)
	case *policy.Controller:
		doc.setController(p)
	case *policy.Mealy:
		doc.setMealy(p, m)
	case *policy.Timed:
		doc.setTimed(p, m)
	case *policy.Window:
		doc.setWindow(p)
	case *policy.Vectors:
		doc.setVectors(p)
	case *policy.VectorsWithModel:
		return Marshal(p.Vectors, p.Assumption.Model)
	default:
		return nil, envs.Invalidf("a policy of kind %q has no file", p.Kind())
	}
	switch {
	case version == bareVersion:
	case doc.Vectors == nil:
		doc.setNames(m)
		doc.Problem = problemOutline{m.Kind(), m.Observations.Len(), m.HasFirstObservation(), m.Horizon}
	default:
		if doc.SolvedFor, err = packModel(m); err != nil {
			return nil, err
		}
	}
	data, err = json.Marshal(doc, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(data, '\n'), err
}

func readJSON(data []byte, m *envs.Model) (policy.Policy, error) {
	var doc parsed
	var into any = &doc
	data, _ = modelfile.PlainJSON(data)  // decoding names any mistake
	if strictjson.Parse(data).IsList() { // a bare list is a table of what the agent sees
		if into = &doc.Observations; m.IsMDP() {
			into = &doc.States
		}
	}
	if err := doc.decode(data, into); err != nil {
		return nil, err
	}
	return doc.policy(m)
}

// decode reads the document, or one of its fields.
func (d *parsed) decode(data []byte, into any) error {
	err := strictjson.Decode(data, into, strictjson.UniqueNames)
	if d.Version < 0 || d.Version > fileVersion {
		return envs.Invalidf("the policy has version %d, and this release reads up to version %d", d.Version, fileVersion)
	}
	return cmp.Or(strictjson.WithLine(data, err), d.checkKind())
}

func (d *parsed) policy(m *envs.Model) (policy.Policy, error) {
	if d.SolvedFor.Raw != nil {
		return d.vectorsWithModel(m)
	}
	s, err := d.spaces(m)
	switch {
	case err != nil:
		return nil, err
	case d.Vectors != nil:
		return withWorldBeliefs(d.vectors(s))
	case d.Nodes.Raw != nil:
		return d.controller(s)
	case d.Windows != nil:
		return d.window(s)
	case d.Phases != nil:
		return d.timed(s)
	case d.Stages != nil:
		return d.stagedTable(s)
	}
	return d.memoryless(s)
}

// checkKind makes sure that the fields present describe exactly one policy.
func (d *parsed) checkKind() error {
	bodies := []struct {
		present bool
		field   string
		kinds   []string
	}{
		{d.States.Raw != nil, "states", []string{"table", "reactive"}},
		{d.Observations.Raw != nil, "observations", []string{"table", "reactive"}},
		{d.Stages != nil, "stages", []string{"table"}},
		{d.Nodes.Raw != nil, "nodes", []string{"controller", "mealy"}},
		{d.Windows != nil, "windows", []string{"window"}},
		{d.Phases != nil, "phases", []string{"timed"}},
		{d.Vectors != nil, "vectors", []string{"vectors"}},
	}
	found := 0
	for _, body := range bodies {
		if !body.present {
			continue
		}
		found++
		if d.Kind != "" && !slices.Contains(body.kinds, d.Kind) {
			return envs.Invalidf(`a policy with %q has the kind "%s", found %q`, body.field, strings.Join(body.kinds, `" or "`), d.Kind)
		}
	}
	switch {
	case found != 1:
		return envs.Invalidf(`a policy needs exactly one of "states", "observations", "stages", "nodes", "windows", "phases" and "vectors", found %d`, found)
	case d.Nodes.Raw == nil && (d.Start.Raw != nil && d.Phases == nil || d.StartAtBest):
		return envs.Invalidf(`only a controller, which has "nodes", has a start`)
	case d.Vectors == nil && (d.Blocks != nil || d.Graph.Raw != nil || d.SolvedFor.Raw != nil):
		return envs.Invalidf(`only a policy with "vectors" has "blocks", a "graph" or "solved_for"`)
	case d.Vectors != nil && (d.Names.States != nil || d.Names.Actions != nil || d.Names.Observations != nil):
		return envs.Invalidf(`a policy with "vectors" takes its names from the model under "solved_for", not from "names"`)
	}
	return nil
}
