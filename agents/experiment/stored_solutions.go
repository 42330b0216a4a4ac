package experiment

import (
	"cmp"
	"context"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// storedSolutions are the [agents.Solutions] of one model. One that was never needed is nil.
type storedSolutions struct {
	ModelHash              string
	Optimum, FullyObserved *storedSolution
	Limited                map[planners.Limit]*storedSolution
}

type storedSolution struct {
	Summary []byte // JSON
	Policy  []byte
	Values  [][]float64
	Drift   float64
	Error   float64
}

func storeSolutions(solutions *agents.Solutions) (s storedSolutions, err error) {
	store := func(solution *policy.Solution) *storedSolution {
		stored, failure := storeSolution(solution, solutions.Model)
		err = cmp.Or(err, failure)
		return stored
	}
	s = storedSolutions{solutions.Model.Hash(), store(solutions.Optimal), store(solutions.MDP), map[planners.Limit]*storedSolution{}}
	for limit, solution := range solutions.Limited {
		s.Limited[limit] = store(solution)
	}
	return s, err
}

func storeSolution(solution *policy.Solution, m *envs.Model) (s *storedSolution, err error) {
	if solution == nil {
		return nil, nil
	}
	s = new(storedSolution)
	if values := solution.Values; values != nil {
		s.Values, s.Drift, s.Error = values.Stages, values.Drift, values.Error
	}
	if s.Summary, err = strictjson.Marshal(solution); err != nil {
		return s, err
	}
	s.Policy, err = policyfile.MarshalBare(solution.Policy, m)
	return s, err
}

func (s storedSolutions) restore(into *agents.Solutions) (err error) {
	if into.Model.Hash() != s.ModelHash {
		return envs.Invalidf("the model of %q has changed since it was solved for this experiment", into.Problem.Env)
	}
	restore := func(stored *storedSolution) *policy.Solution {
		solution, failure := stored.restore(into.Model)
		err = cmp.Or(err, failure)
		return solution
	}
	into.Optimal, into.MDP, into.Limited = restore(s.Optimum), restore(s.FullyObserved), map[planners.Limit]*policy.Solution{}
	for limit, solution := range s.Limited {
		into.Limited[limit] = restore(solution)
	}
	return err
}

func (s *storedSolution) restore(m *envs.Model) (solution *policy.Solution, err error) {
	if s == nil {
		return nil, nil
	}
	if err := strictjson.Trusted(s.Summary, &solution); err != nil {
		return nil, err
	}
	if s.Values != nil {
		solution.Values = policy.NewValues(m, s.Values, s.Drift, s.Error)
	}
	solution.Policy, err = policyfile.Read(s.Policy, m)
	return solution, err
}

// storeSolutions takes those of the world, and those of the agents that plan alone.
func (s *stored) storeSolutions(p *Prepared) error {
	world, err := storeSolutions(p.solutions)
	s.ModelHash, s.Optimum, s.FullyObserved, s.Limited = world.ModelHash, world.Optimum, world.FullyObserved, world.Limited
	s.Own = map[string]storedSolutions{}
	for key, own := range p.solutions.Own {
		if err == nil {
			s.Own[key], err = storeSolutions(own)
		}
	}
	return err
}

// restoreSolutions fills in those of the world, and those of the agents that plan alone.
func (s *stored) restoreSolutions(ctx context.Context, p *Prepared) error {
	if err := (storedSolutions{s.ModelHash, s.Optimum, s.FullyObserved, s.Limited}).restore(p.solutions); err != nil {
		return err
	}
	for _, a := range p.agents {
		if _, err := p.solutions.For(ctx, a.spec); err != nil {
			return a.wrap(err)
		}
	}
	for key, own := range p.solutions.Own {
		if err := s.Own[key].restore(own); err != nil {
			return err
		}
	}
	return nil
}
