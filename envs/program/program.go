package program

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"

	"github.com/beliefgym/beliefgym/envs"
)

// Program is a model program.
type Program struct {
	Source []byte // in UTF-8
	// Trusted runs it in this process, with no limit on its time or memory.
	Trusted bool
}

// Header is what a program declares about itself, whatever its parameters' values.
type Header struct {
	Description string
	Params      []envs.Param
}

// firstStatement matches the start of a program, which no other model format shares.
var firstStatement = regexp.MustCompile(`\A(\s|#[^\r\n]*[\r\n])*(\w+(\s*,[\s\pZ]*\w+)*[\s\pZ]*=|["']|(def|for|if|import|from)\s|(load|print)\()`)

// Detect reports whether a model file is a program.
func Detect(text []byte) bool {
	const head = 1 << 20 // no program has more comments before its first statement
	text = bytes.TrimSpace(text[:min(len(text), head)])
	isXMLOrJSON := bytes.ContainsAny(text[:min(len(text), 1)], "<{[/")
	// The second test finds a program whose first statement has a mistake.
	return firstStatement.Match(text) || !isXMLOrJSON && bytes.Contains(text, []byte("\ndef step("))
}

// Header runs the program's top level, and none of its functions.
func (p Program) Header(ctx context.Context, limits envs.Limits) (Header, error) {
	r, err := p.run(ctx, request{HeaderOnly: true}, limits)
	return r.header(), err
}

// Build enumerates the model. The values are those of the header's parameters, already
// checked against them; a parameter without one keeps its default.
func (p Program) Build(ctx context.Context, values map[string]any, limits envs.Limits) (*envs.Model, error) {
	encoded := map[string]string{}
	for name, value := range values {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, envs.Invalidf("parameter %q: %v", name, err)
		}
		encoded[name] = string(text)
	}
	r, err := p.run(ctx, request{Values: encoded}, limits)
	if err != nil {
		return nil, err
	}
	return r.Tables.model(r.header(), limits)
}

// request and reply pass between the two processes, in gob.
type request struct {
	Source     []byte
	HeaderOnly bool
	Values     map[string]string // in JSON
	Limits     envs.Limits
}

type reply struct {
	Description string
	Params      []parameter
	Tables      tables
	Err         *envs.Error
}

func (r reply) header() Header {
	h := Header{Description: r.Description}
	for _, p := range r.Params {
		h.Params = append(h.Params, p.public())
	}
	return h
}

func (p Program) run(ctx context.Context, job request, limits envs.Limits) (r reply, err error) {
	limits.States = cmp.Or(limits.States, envs.DefaultMaxStates)
	limits.ProgramStates = cmp.Or(limits.ProgramStates, envs.DefaultProgramStates)
	limits.ProgramTime = cmp.Or(limits.ProgramTime, envs.DefaultProgramTime)
	limits.ProgramMemory = cmp.Or(limits.ProgramMemory, envs.DefaultProgramMemory)
	job.Source, job.Limits = p.Source, limits
	if p.Trusted {
		r = newScript(job).run()
	} else if r, err = askChild(ctx, job); err != nil {
		return reply{}, err
	}
	if r.Err != nil {
		return reply{}, r.Err
	}
	return r, nil
}
