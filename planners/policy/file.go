package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/beliefgym/beliefgym/envs"
)

// Format is a kind of policy file.
type Format string

// The formats in which a policy can be written.
const (
	JSON Format = "json" // our own: it holds every policy, to the last bit
)

// Write writes a policy for a model. It writes nothing if the format cannot hold
// all of the policy.
func Write(w io.Writer, p Policy, m *envs.Model, format Format) error {
	if format != JSON {
		return invalid("unknown policy format %q", format)
	}
	data, err := Marshal(p, m)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// Read reads a policy and checks it against the model.
func Read(data []byte, m *envs.Model) (Policy, error) {
	return readJSON(bytes.TrimPrefix(data, []byte("\ufeff")), m)
}

func invalid(format string, args ...any) error {
	return envs.Errorf(envs.InvalidRequest, format, args...)
}

// within says where in a policy an error was found.
func within(err error, format string, args ...any) error {
	known, ok := errors.AsType[*envs.Error](err)
	if !ok {
		return err
	}
	return &envs.Error{Code: known.Code, Line: known.Line, Message: fmt.Sprintf(format, args...) + ": " + known.Message}
}

// atLine gives an error the line of the file on which it was found.
func atLine(err error, line int) error {
	if known, ok := errors.AsType[*envs.Error](err); ok {
		return &envs.Error{Code: known.Code, Line: line, Message: known.Message}
	}
	return err
}
