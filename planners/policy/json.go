package policy

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beliefgym/beliefgym/envs"
)

// fileVersion is that of our JSON format. Every earlier one must stay readable.
const fileVersion = 1

// document is our JSON format. Only the fields of one kind are set.
type document struct {
	Version int       `json:"version"`
	Kind    string    `json:"kind"`
	Model   modelSize `json:"model"`

	States       jsontext.Value   `json:"states,omitzero"`
	Observations jsontext.Value   `json:"observations,omitzero"`
	Stages       []jsontext.Value `json:"stages,omitzero"`

	Start       jsontext.Value `json:"start,omitzero"`
	StartAtBest bool           `json:"start_at_best,omitzero"`
	Nodes       jsontext.Value `json:"nodes,omitzero"`

	Blocks  [][]int32      `json:"blocks,omitzero"`
	Vectors [][]vectorSet  `json:"vectors,omitzero"` // by stage, then by block
	Graph   jsontext.Value `json:"graph,omitzero"`
}

var fieldNames = strings.Fields("version kind model states observations stages start start_at_best nodes " +
	"name action next blocks vectors actions values packed graph")

// modelSize catches a policy that is given to the wrong model.
type modelSize struct {
	States  int `json:"states"`
	Actions int `json:"actions"`
}

func sizeOf(m *envs.Model) modelSize { return modelSize{m.States.Len(), m.Actions.Len()} }

// Marshal returns a policy in our JSON format, which [Read] restores to the last bit.
func Marshal(p Policy, m *envs.Model) ([]byte, error) {
	doc := document{Version: fileVersion, Kind: p.Kind(), Model: sizeOf(m)}
	var err error
	switch p := p.(type) {
	case *Table:
		err = doc.setTable(p)
	case *Reactive:
		err = doc.setReactive(p)
	case *Controller:
		err = doc.setController(p)
	case *Vectors:
		err = doc.setVectors(p)
	default:
		err = envs.Invalidf("a policy of kind %q has no file", p.Kind())
	}
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(&doc)
	return append(data, '\n'), err
}

func readJSON(data []byte, m *envs.Model) (Policy, error) {
	var doc document
	var err error
	if jsontext.Value(data).Kind() == '[' { // a bare list is a table of what the agent sees
		if m.IsMDP() {
			err = json.Unmarshal(data, &doc.States)
		} else {
			err = json.Unmarshal(data, &doc.Observations)
		}
	} else {
		err = json.Unmarshal(data, &doc, json.RejectUnknownMembers(true))
	}
	switch {
	case doc.Version < 0 || doc.Version > fileVersion:
		return nil, envs.Invalidf("the policy has version %d, and this release reads up to version %d", doc.Version, fileVersion)
	case err != nil:
		offset, cause := explainJSON(err)
		return nil, onLine(cause, 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")))
	case doc.Model != modelSize{} && doc.Model != sizeOf(m):
		return nil, envs.Invalidf("the policy is for a model with %d states and %d actions, but this one has %d and %d",
			doc.Model.States, doc.Model.Actions, m.States.Len(), m.Actions.Len())
	}
	if err := doc.checkKind(); err != nil {
		return nil, err
	}
	switch {
	case doc.Vectors != nil:
		return doc.vectors(m)
	case doc.Nodes != nil:
		return doc.controller(m)
	case doc.Stages != nil:
		return doc.stagedTable(m)
	}
	return doc.memoryless(m)
}

// checkKind makes sure that the fields present describe exactly one policy.
func (d *document) checkKind() error {
	bodies := []struct {
		present bool
		field   string
		kinds   []string
	}{
		{d.States != nil, "states", []string{"table", "reactive"}},
		{d.Observations != nil, "observations", []string{"table", "reactive"}},
		{d.Stages != nil, "stages", []string{"table"}},
		{d.Nodes != nil, "nodes", []string{"controller"}},
		{d.Vectors != nil, "vectors", []string{"vectors"}},
	}
	found := 0
	for _, body := range bodies {
		if !body.present {
			continue
		}
		found++
		if d.Kind != "" && !slices.Contains(body.kinds, d.Kind) {
			return envs.Invalidf("a policy with %q has the kind %q, found %q", body.field, body.kinds[0], d.Kind)
		}
	}
	switch {
	case found != 1:
		return envs.Invalidf(`a policy needs exactly one of "states", "observations", "stages", "nodes" and "vectors", found %d`, found)
	case d.Nodes == nil && (d.Start != nil || d.StartAtBest):
		return envs.Invalidf(`only a controller, which has "nodes", has a start`)
	case d.Vectors == nil && (d.Blocks != nil || d.Graph != nil):
		return envs.Invalidf(`only a policy with "vectors" has "blocks" or a "graph"`)
	}
	return nil
}

// explainJSON rewords a decoder's error, which speaks of Go types, for the file's author.
func explainJSON(err error) (offset int64, cause error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return syntax.ByteOffset, envs.Invalidf("%.80q is given twice", syntax.JSONPointer.LastToken())
		}
		return syntax.ByteOffset, envs.Invalidf("the policy is not valid JSON: %v", syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return 0, envs.Invalidf("the policy is not valid JSON: %v", err)
	case errors.Is(err, json.ErrUnknownName):
		field := semantic.JSONPointer.LastToken()
		return semantic.ByteOffset, envs.Invalidf("unknown field %.80q in the policy%s", field, envs.Suggest(field, fieldNames))
	}
	return semantic.ByteOffset, envs.Invalidf("the policy has the wrong sort of value at %.80q", semantic.JSONPointer)
}
