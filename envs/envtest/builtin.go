package envtest

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
)

// BuiltIn makes a built-in environment, or fails the test.
func BuiltIn(tb testing.TB, name string, params map[string]any) *envs.Model {
	tb.Helper()
	m, err := catalog.Make(name, params, envs.Limits{})
	OK(tb, err)
	return m
}

// With changes a model, or fails the test.
func With(tb testing.TB, m *envs.Model, changes envs.Changes) *envs.Model {
	tb.Helper()
	changed, err := m.With(changes)
	OK(tb, err)
	return changed
}
