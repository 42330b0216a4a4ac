package mcp_test

import (
	"bytes"
	"testing"

	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/mcp"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/envs"
)

// FuzzArguments gives any bytes to reset and step. A refusal must have a code and take no step.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{`{"env": "tiger"}`, `{"episode": "ID", "action": "listen"}`, `{"episode": "ID", "action": 2}`, ``} {
		f.Add([]byte(seed))
	}
	setting := mcp.Setting{}
	setting.Env = "tiger"
	f.Fuzz(func(t *testing.T, arguments []byte) {
		registry := instances.NewRegistry(instances.Config{
			Models: models.New(nil, envs.Limits{}, 1<<20), Log: zap.NewNop(), Serving: t.Context(), Transient: true,
			Limits: instances.Limits{Count: 10, Width: 1, Reply: 1 << 20, Memory: 1 << 30},
		})
		adapter := mcp.Adapter{Instances: registry, Log: zap.NewNop(), Describe: func(err error) (envs.Code, string) {
			if envs.CodeOf(err) == "" {
				t.Fatalf("the error has no code: %v", err)
			}
			return envs.CodeOf(err), err.Error()
		}}
		episode := adapter.Call(t.Context(), setting, "reset", []byte("{}")).StructuredContent.(mcp.Turn).Episode
		arguments = bytes.ReplaceAll(arguments, []byte("ID"), []byte(episode))
		adapter.Call(t.Context(), setting, "reset", arguments)
		if refused := adapter.Call(t.Context(), setting, "step", arguments).IsError; refused != (registry.Stats().Steps == 0) {
			t.Errorf("it took %d steps, and was refused: %v", registry.Stats().Steps, refused)
		}
	})
}
