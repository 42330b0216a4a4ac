package experiment

import (
	"context"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// localEngine finds built-in environments and files, and solves each problem once.
func localEngine() Engine {
	return Engine{Load: problem.FileLoader(envs.Limits{}), Solve: planners.NewCache(planners.CacheOptions{}).Solve}
}

// engineOf runs every case on one model.
func engineOf(m *envs.Model) Engine {
	engine := localEngine()
	engine.Load = func(context.Context, problem.Problem) (*envs.Model, error) { return m, nil }
	return engine
}

func specsOf(names string) (specs []agents.Spec) {
	for name := range strings.SplitSeq(names, ",") {
		specs = append(specs, envtest.Must(agents.ParseSpec(name)))
	}
	return specs
}

func caseOn(env, names string, episodes int) Case {
	return Case{Problem: problem.Problem{Env: env}, Agents: specsOf(names), Episodes: episodes}
}

// sampling prepares a case as if no agent's value could be computed.
func sampling(t *testing.T, engine Engine, c Case) *Prepared {
	p := envtest.Must(engine.Prepare(t.Context(), c))
	for _, a := range p.agents {
		*a = preparedAgent{Agent: a.Agent, spec: a.spec, label: a.label}
		envtest.OK(t, p.runPilot(t.Context(), a))
		envtest.OK(t, p.probe(t.Context(), a))
	}
	return p
}

// resultFor simulates a prepared case with another seed.
func resultFor(t *testing.T, engine Engine, p *Prepared, seed uint64) Result {
	reseeded := *p
	reseeded.Case.Seed = seed
	return envtest.Must(engine.Summarise(t.Context(), &reseeded, envtest.Must(engine.Simulate(t.Context(), &reseeded, 0, p.Episodes, Watch{}))))
}
