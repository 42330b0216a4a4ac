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
)

// FileLoader takes any name that is not built in as the path of a model file. It
// is for the command line: a server must never open a path from a request.
func FileLoader(limits envs.Limits) Loader {
	return NewLoader(limits, func(_ context.Context, path string) (*envs.Model, error) {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, envs.Errorf(envs.NotFound, "%q is neither a file nor a built-in environment%s",
				path, envs.Suggest(path, catalog.Names()))
		} else if err != nil {
			return nil, err
		}
		m, err := modelfile.Read(data, limits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		m.Name = cmp.Or(m.Name, filepath.Base(path))
		return m, nil
	})
}
