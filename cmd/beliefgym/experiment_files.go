package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/envs/catalog"
)

// renameModels returns a request with new names for the environments that it plays in and that its
// agents assume. Tables keep the names as written, except those that are the values of a sweep.
func renameModels(written requests.Request, rename func(env string, swept bool) string) requests.Request {
	r, labels := written, written.EnvLabels()
	r.Envs, r.Agents = slices.Clone(r.Envs), slices.Clone(r.Agents)
	for i, env := range written.Envs {
		if name := rename(env.Env, false); name != env.Env {
			r.Envs[i].Env, r.Envs[i].Label = name, labels[i]
		}
		r.Envs[i].Sweep = maps.Clone(env.Sweep)
		for setting, values := range env.Sweep {
			if strings.HasSuffix("."+strings.TrimSuffix(setting, ".env"), ".assume") {
				r.Envs[i].Sweep[setting] = renameSwept(values, rename)
			}
		}
	}
	for i, agent := range written.Agents {
		if env := agent.Assume.Env(); env != "" {
			if name := rename(env, false); name != env {
				r.Agents[i].Label, r.Agents[i].Assume = agent.String(), maps.Clone(agent.Assume)
				r.Agents[i].Assume["env"] = name
			}
		}
	}
	return r
}

func renameSwept(values requests.Sweep, rename func(env string, swept bool) string) requests.Sweep {
	renamed := slices.Clone(values)
	for i, value := range values {
		if env, isName := value.(string); isName {
			renamed[i] = rename(env, true)
		}
	}
	return renamed
}

// modelsOf lists, once each, the environments that a request names.
func modelsOf(r requests.Request) []string {
	names := map[string]bool{}
	renameModels(r, func(env string, _ bool) string {
		names[env] = true
		return env
	})
	return slices.Sorted(maps.Keys(names))
}

// inputsOf lists the files that a request reads.
func inputsOf(r requests.Request) []string {
	paths := slices.DeleteFunc(modelsOf(r), func(env string) bool { return !isModelFile(env) })
	for _, agent := range r.Agents {
		if agent.Kind() == agents.KindPolicy {
			paths = append(paths, agent.Source())
		}
	}
	return paths
}

// relativeTo takes a request's paths as starting from a folder.
func relativeTo(folder string, written requests.Request) requests.Request {
	moved := func(path string) (string, bool) {
		joined := filepath.Join(folder, path)
		return joined, folder != "." && !filepath.IsAbs(path) && isFile(joined)
	}
	r := renameModels(written, func(env string, _ bool) string {
		if path, ok := moved(env); ok && !isBuiltIn(env) {
			return path
		}
		return env
	})
	for i, agent := range written.Agents {
		if path, ok := moved(agent.Source()); ok && agent.Kind() == agents.KindPolicy {
			r.Agents[i].Name, r.Agents[i].Label = agents.KindPolicy+":"+path, agent.String()
		}
	}
	return r
}

// uploadModels sends the files that a request names, and returns the request with their names on the server.
func (c client) uploadModels(ctx context.Context, written requests.Request) (_ requests.Request, err error) {
	sent := map[string]bool{}
	r := renameModels(written, func(env string, swept bool) string {
		if err != nil || !isModelFile(env) {
			return env
		}
		var data []byte
		if data, err = os.ReadFile(env); err != nil {
			return env
		}
		name := uploadName(env, data, swept)
		if !sent[name] {
			sent[name] = true
			if err = c.call(ctx, http.MethodPut, "envs/"+name, data, func(io.Reader) error { return nil }); err != nil {
				err = fmt.Errorf("%s: %w", env, err)
			}
		}
		return name
	})
	return r, err
}

// uploadName has a hash of the contents, so that it replaces nobody's model. Tables show
// a swept name, which therefore begins with the file's own.
func uploadName(path string, data []byte, swept bool) string {
	hash := sha256.Sum256(data)
	if name := fmt.Sprintf("%s-%.6x", filepath.Base(path), hash); swept && models.CheckName(name) == nil {
		return name
	}
	return fmt.Sprintf("file-%.10x", hash)
}

func isBuiltIn(env string) bool {
	_, found := catalog.Lookup(env)
	return found
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isModelFile(env string) bool { return !isBuiltIn(env) && isFile(env) }
