package policyfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Format is a kind of policy file, named by its extension.
type Format string

// The formats in which a policy can be written. All but Graphviz can be read.
const (
	JSON     Format = "json"   // our own: it holds every policy, to the last bit
	Alpha    Format = "alpha"  // pomdp-solve's vectors
	Graph    Format = "pg"     // pomdp-solve's policy graph
	APPL     Format = "policy" // APPL's vectors, in XML
	Graphviz Format = "dot"    // a drawing of a controller
)

// FormatOf picks a format by a file's extension. Any extension but those of the
// other tools means our own.
func FormatOf(path string) Format {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); format {
	case Alpha, Graph, APPL, Graphviz:
		return format
	case "gv":
		return Graphviz
	}
	return JSON
}

// NeedsController reports whether the format holds only controllers. With unlimited
// memory, only incremental pruning is sure to make one that it can hold.
func (f Format) NeedsController() bool { return f == Graph || f == Graphviz }

// CheckFor refuses, before a solve, a format that cannot hold the model's solution.
func (f Format) CheckFor(m *envs.Model) error {
	switch {
	case f == JSON:
		return nil
	case m.IsMDP():
		return f.cannotHold("an MDP's policy, which is a table")
	case m.HasIndefiniteHorizon():
		return envs.WithOptions(f.cannotHold("a policy for discount 1, which is a controller that may draw at random"), "discount")
	case m.Horizon > 1 || m.Horizon == 1 && f.NeedsController():
		return envs.WithOptions(
			f.cannotHold("a policy for a horizon, which changes with the steps that remain (a horizon of none removes it)"), "horizon")
	}
	return nil
}

func (f Format) cannotHold(what string) error {
	return envs.Invalidf("a .%s file cannot hold %s: write a .json file", f, what)
}

// Write writes a policy for a model. It writes nothing if the format cannot hold
// all of the policy.
func Write(w io.Writer, p policy.Policy, m *envs.Model, format Format) (err error) {
	if assuming, ok := p.(*policy.VectorsWithModel); ok && format != JSON {
		if !assuming.Assumption.NumbersAlike(m) || assuming.Vectors.States() != m.States.Len() {
			return format.cannotHold("a policy for a model whose states, actions or observations are numbered otherwise")
		}
		p = assuming.Vectors
	}
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	switch format {
	case JSON:
		var data []byte
		data, err = Marshal(p, m)
		_, _ = out.Write(data)
	case Alpha:
		err = writeAlpha(out, p, m)
	case Graph:
		err = writeGraph(out, p)
	case APPL:
		err = writeAPPL(out, p, m)
	case Graphviz:
		err = writeGraphviz(out, p, m)
	default:
		err = envs.Invalidf("unknown policy format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Read reads a policy and checks it against the model. It tells the format by the
// content, which may also be a JSON string that holds a file, as requests send it.
func Read(data []byte, m *envs.Model) (policy.Policy, error) {
	var file string
	if firstByte(data) == '"' && strictjson.Decode(data, &file) == nil {
		data = []byte(file)
	}
	data = modelfile.Text(data)
	const headLength = 4096
	switch first, head := firstByte(data), data[:min(len(data), headLength)]; {
	case first == 0:
		return nil, envs.Invalidf("the policy is empty")
	case first == '<':
		return readAPPL(data, m)
	case bytes.Contains(head, []byte("policyType =>")):
		return nil, envs.Invalidf("this is the old text policy format of ZMDP and early APPL, which is not supported: " +
			"solve again with a current pomdpsol, which writes XML")
	case first == '{' || first == '[' || first == '/':
		return readJSON(data, m)
	case first == '#' || '0' <= first && first <= '9':
		return readPOMDPSolve(data, m)
	}
	return nil, envs.Invalidf("a policy must be JSON, pomdp-solve's .alpha or .pg, or APPL's .policy, but this one begins with %.30q", data)
}

// firstByte skips white space, and returns 0 if there is nothing else.
func firstByte(data []byte) byte {
	data = bytes.TrimSpace(data)
	if len(data) > 0 {
		return data[0]
	}
	return 0
}

// within says where in a policy an error was found.
func within(err error, format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}

// onLine gives an error the line of the file on which it was found, or with 0 none, in
// place of any other position.
func onLine(err error, line int) error {
	return &envs.Error{Code: envs.CodeOf(err), Line: line, Message: err.Error()}
}
