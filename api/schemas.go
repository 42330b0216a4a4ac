package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// registerAliases describes the library's types that write their own JSON. The library
// cannot do so itself, since it knows nothing of HTTP.
func registerAliases(registry huma.Registry) {
	alias[envs.Ref, either[string, int]](registry)
	alias[problem.Horizon, either[int, string]](registry)
	alias[planners.Duration, either[string, float64]](registry)
	alias[agents.Spec, either[string, agents.SpecObject]](registry)
	alias[agents.PolicyText, either[string, either[map[string]any, []any]]](registry)
	alias[experiment.Env, either[string, experiment.EnvObject]](registry)
	alias[experiment.Sweep, either[[]any, experiment.Range]](registry)
}

func alias[Type, DescribedAs any](registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[Type](), reflect.TypeFor[DescribedAs]())
}

// either describes a value that has one of two forms.
type either[A, B any] struct{}

func (either[A, B]) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{
		registry.Schema(reflect.TypeFor[A](), true, ""), registry.Schema(reflect.TypeFor[B](), true, ""),
	}}
}

// null describes JSON's null, as in either[int, null].
type null struct{}

func (null) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: "null"} }
