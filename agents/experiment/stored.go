package experiment

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"

	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/rare"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

const storedVersion = 1

// stored is a [Prepared] as gob holds it. The names of its fields, and of those of its
// parts, are the format. Policies are in their JSON format.
type stored struct {
	Version        int
	Case           []byte // JSON
	ModelHash      string
	Episodes       int
	EpisodeSeconds float64
	Optimum        *storedSolution
	FullyObserved  *storedSolution // nil for an MDP
	Limited        map[planners.Limit]*storedSolution
	Own            map[string]storedSolutions // of the agents that plan alone
	Thinned        []byte                     // the pruned value function
	Findings       []storedAgent
	Policies       []PolicyUsed
	KeepsSubtrees  bool // false for [agents.Solutions.PlainSearch]
}

// storedAgent is what preparing has found out about a [preparedAgent].
type storedAgent struct {
	Known           *stats.Interval // its bounds
	Exact, CutShort bool
	Weights         [3]float64
	Allowances      *rare.Allowances // found again if they are absent
	Decisions       explain.Explanation
	Recording       []Outcome
	Replayed        replayed
	Looping         looping
	DecisionSeconds float64
}

func storeAgent(a *preparedAgent) storedAgent {
	return storedAgent{
		Known: a.bounds, Exact: a.exact, CutShort: a.cutShort, Weights: a.weights, Allowances: a.allowances, Decisions: a.explanation,
		Recording: a.recording.Outcomes, Replayed: a.replayed, Looping: a.looping, DecisionSeconds: a.decisionSeconds,
	}
}

func (s storedAgent) restore(a *preparedAgent) {
	a.bounds, a.exact, a.cutShort = s.Known, s.Exact, s.CutShort
	a.weights, a.allowances, a.explanation = s.Weights, s.Allowances, s.Decisions
	a.recording.Outcomes, a.replayed = s.Recording, s.Replayed
	a.looping, a.decisionSeconds = s.Looping, s.DecisionSeconds
}

// MarshalBinary writes all that [Engine.Restore] needs, but for the model.
func (p *Prepared) MarshalBinary() (_ []byte, err error) {
	s := stored{
		Version: storedVersion, Episodes: p.Episodes, EpisodeSeconds: p.EpisodeSeconds, Policies: p.policies,
		KeepsSubtrees: !p.solutions.PlainSearch,
	}
	if s.Case, err = json.Marshal(p.Case); err != nil {
		return nil, err
	}
	if err := s.storeSolutions(p); err != nil {
		return nil, err
	}
	if p.pruned != nil {
		if s.Thinned, err = policyfile.MarshalBare(p.pruned, p.model); err != nil {
			return nil, err
		}
	}
	for _, a := range p.agents {
		s.Findings = append(s.Findings, storeAgent(a))
	}
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(s)
	return data.Bytes(), err
}

// Restore reads what [Prepared.MarshalBinary] wrote. It loads the model again, and
// fails if that has changed.
func (e Engine) Restore(ctx context.Context, data []byte) (*Prepared, error) {
	var s stored
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return nil, fmt.Errorf("reading a prepared case: %w", err)
	}
	if s.Version != storedVersion {
		return nil, fmt.Errorf("a prepared case has format %d, and this release reads format %d", s.Version, storedVersion)
	}
	var c Case
	if err := strictjson.Trusted(s.Case, &c); err != nil {
		return nil, err
	}
	p, err := e.begin(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := s.restore(ctx, p); err != nil {
		return nil, err
	}
	return p, e.forEachAgent(ctx, p, func(ctx context.Context, a *preparedAgent) error {
		if a.allowances != nil {
			return nil
		}
		return p.probe(ctx, a)
	})
}

func (s *stored) restore(ctx context.Context, p *Prepared) (err error) {
	p.Episodes, p.EpisodeSeconds, p.policies = s.Episodes, s.EpisodeSeconds, s.Policies
	p.solutions.PlainSearch = !s.KeepsSubtrees
	for i, a := range p.agents {
		s.Findings[i].restore(a)
	}
	if err := s.restoreSolutions(ctx, p); err != nil {
		return err
	}
	if s.Thinned != nil {
		pruned, err := policyfile.Read(s.Thinned, p.model)
		if err != nil {
			return err
		}
		p.pruned = valueFunctionOf(pruned)
	}
	if err := p.plan(ctx); err != nil {
		return err
	}
	p.setValueFunctions()
	return nil
}
