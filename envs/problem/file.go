package problem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/program"
)

// File is the contents of a model file, in any format.
type File []byte

// IsProgram reports whether the file is a model program.
func (f File) IsProgram() bool { return program.Detect(modelfile.Text(f)) }

// Model makes the file's model, with a problem's parameters but none of its options.
func (f File) Model(ctx context.Context, p Problem, limits envs.Limits) (*envs.Model, error) {
	if !f.IsProgram() {
		if len(p.Params) > 0 {
			return nil, envs.Invalidf("the model takes no parameters: only built-in environments and model programs do")
		}
		return modelfile.Read(f, limits)
	}
	source := program.Program{Source: modelfile.AsUTF8(modelfile.Text(f))}
	if len(p.Params) == 0 {
		return source.Build(ctx, nil, limits)
	}
	header, err := source.Header(ctx, limits)
	if err != nil {
		return nil, err
	}
	values, err := catalog.Bind("the program", header.Params, p.Params)
	if err != nil {
		return nil, err
	}
	return source.Build(ctx, values, limits)
}

// modelUnlessCancelled lets Ctrl-C end a command while it reads a large file. Only a program
// can be stopped, so any other reader is left to end with the process.
func (f File) modelUnlessCancelled(ctx context.Context, p Problem, limits envs.Limits) (*envs.Model, error) {
	if f.IsProgram() {
		return f.Model(ctx, p, limits)
	}
	var m *envs.Model
	read := make(chan error, 1)
	go func() {
		var err error
		m, err = f.Model(ctx, p, limits)
		read <- err
	}()
	select {
	case err := <-read:
		return m, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// FileLoader takes any name that is not built in as the path of a model file. It
// is for the command line: a server must never open a path from a request.
func FileLoader(limits envs.Limits) Loader { return NewFileLoader(limits, os.ReadFile) }

// NewFileLoader is [FileLoader] with another way to read a path.
func NewFileLoader(limits envs.Limits, read func(path string) ([]byte, error)) Loader {
	return NewLoader(limits, func(ctx context.Context, p Problem) (*envs.Model, error) {
		data, err := read(p.Env)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, envs.Errorf(envs.NotFound, "%q is neither a file nor a built-in environment%s",
				p.Env, envs.Suggest(p.Env, catalog.Names()))
		} else if err != nil {
			return nil, err
		}
		m, err := File(data).modelUnlessCancelled(ctx, p, limits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Env, err)
		}
		m.Name = cmp.Or(m.Name, filepath.Base(p.Env))
		return m, nil
	})
}
