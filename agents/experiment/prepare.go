package experiment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/activity"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// Prepared is a case with all its planning done. It is immutable, and any number of
// goroutines may simulate it.
type Prepared struct {
	Case     Case // with its agents filled in
	Episodes int
	// EpisodeSeconds is roughly what one episode of all the agents takes on one core.
	EpisodeSeconds float64

	model         *envs.Model
	solutions     *agents.Solutions
	solution      *policy.Solution
	fullyObserved *policy.Solution
	savedText     agents.PolicyText
	saved         policy.Policy
	pruned        policy.ValueFunction // stands in for the solution's in the control variates; may be nil
	values        simulator.ValueFunctions
	agents        []*preparedAgent
	policies      []PolicyUsed

	everyEndingIsGoal bool
}

// Prepare does all that must be done only once for a case: it solves the problem,
// computes the values that need no sampling, and runs the pilots. If the context
// ends it fails.
func (e Engine) Prepare(ctx context.Context, c Case) (*Prepared, error) {
	ctx, end := c.beginPhase(ctx, "planning")
	defer end()
	p, err := e.begin(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.Settings.CheckFor(p.model), c.CheckGoal(p.model)); err != nil {
		return nil, err
	}
	if err := e.fetchRecordings(ctx, p); err != nil {
		return nil, err
	}
	if err := p.plan(ctx); err != nil {
		return nil, err
	}
	if p.pruned, err = p.pruneValueFunction(ctx); err != nil {
		return nil, err
	}
	p.setValueFunctions()
	if err := e.forEachAgent(ctx, p, p.prepareAgent); err != nil {
		return nil, err
	}
	for _, a := range p.agents {
		p.EpisodeSeconds += a.episodeSeconds
	}
	if err := e.chooseEpisodes(ctx, p); err != nil {
		return nil, err
	}
	if err := e.replayRecordings(ctx, p); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.identifyPolicies(), ctx.Err()); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Prepared) prepareAgent(ctx context.Context, a *preparedAgent) error {
	ctx, end := p.Case.beginPhase(ctx, "pilot of "+a.label)
	defer end()
	release, err := admission.Reserve(ctx, a.simulatorBytes(p.model))
	if err != nil {
		return err
	}
	defer release()
	if !a.isRecorded() {
		if err := a.boundValue(ctx, p.model, p.timeout()); err != nil {
			return err
		}
		if err := p.findLoops(ctx, a); err != nil {
			return err
		}
		if err := p.runPilot(ctx, a); err != nil {
			return err
		}
		if err := p.timeDecisions(ctx, a); err != nil {
			return err
		}
	}
	return p.probe(ctx, a)
}

// timeout is the time for each solve, and for computing one agent's value.
func (p *Prepared) timeout() time.Duration { return time.Duration(p.solutions.Timeout()) }

func (c Case) beginPhase(ctx context.Context, name string) (_ context.Context, end func()) {
	return activity.Begin(ctx, c.Name()+": "+name)
}

// forEachAgent runs a task for each agent, side by side.
func (e Engine) forEachAgent(ctx context.Context, p *Prepared, task func(context.Context, *preparedAgent) error) error {
	return compute.ForEach(ctx, e.workers(), len(p.agents), func(ctx context.Context, i int) error {
		return p.agents[i].wrap(task(ctx, p.agents[i]))
	})
}

// begin checks a case, and loads its model.
func (e Engine) begin(ctx context.Context, c Case) (*Prepared, error) {
	if err := cmp.Or(c.Check(), c.Settings.Check()); err != nil {
		return nil, err
	}
	m, err := e.Load(ctx, c.Problem)
	if err != nil {
		return nil, err
	}
	if len(c.Agents) == 0 {
		c.Agents = agents.Defaults(m.Kind())
	}
	p := &Prepared{Case: c, Episodes: cmp.Or(c.Episodes, DefaultEpisodes), model: m}
	p.everyEndingIsGoal = c.GoalReward != nil && c.paysForGoal(finalRewards(m).Lower)
	p.solutions = &agents.Solutions{Model: m, Problem: c.Problem, Load: e.Load, Solver: e.Solve, Settings: c.Settings}
	p.solutions.Settings.Workers = cmp.Or(c.Settings.Workers, e.Workers)
	if p.savedText, err = e.openPolicy(ctx, c.Policy); err != nil {
		return nil, err
	}
	for _, spec := range c.Agents {
		if spec.Policy, err = e.openPolicy(ctx, spec.Policy); err != nil {
			return nil, err
		}
		p.agents = append(p.agents, &preparedAgent{spec: spec, label: spec.String()})
	}
	return p, nil
}

func (e Engine) openPolicy(ctx context.Context, text agents.PolicyText) (agents.PolicyText, error) {
	if e.OpenPolicy == nil {
		return text, nil
	}
	return e.OpenPolicy(ctx, text)
}

// plan solves the problem and makes the agents. Users' policies come first, so
// that a fault in one is found before any time goes into planning.
func (p *Prepared) plan(ctx context.Context) (err error) {
	if p.savedText != "" {
		if p.saved, err = policyfile.Read([]byte(p.savedText), p.model); err != nil {
			return err
		}
	}
	if err := p.makeAgents(ctx, true); err != nil {
		return err
	}
	if p.fullyObserved, err = p.solutions.FullyObserved(ctx); err != nil {
		return err
	}
	if p.solution, err = p.solutions.Optimum(ctx); err != nil {
		return err
	}
	if valueFunctionOf(p.saved) != nil {
		p.solution = new(*p.solution) // so that the control variates are those of the result that saved it
		p.solution.Policy = p.saved
	}
	p.solutions.Saved = p.saved
	return p.makeAgents(ctx, false)
}

func (p *Prepared) makeAgents(ctx context.Context, fromFiles bool) (err error) {
	for _, a := range p.agents {
		if kind := a.spec.Kind(); kind != agents.KindRun && (kind == agents.KindPolicy) == fromFiles {
			if a.Agent, err = agents.New(ctx, a.spec, p.solutions); err != nil {
				return a.wrap(err)
			}
		}
	}
	return nil
}

// repeatable is false if the clock decided any figure.
func (p *Prepared) repeatable() bool {
	for _, own := range p.solutions.Own {
		if own.Effort == 0 && (cutShort(own.Optimal) || cutShort(own.MDP)) {
			return false
		}
	}
	return !cutShort(p.solution) && !cutShort(p.fullyObserved) &&
		!slices.ContainsFunc(p.agents, func(a *preparedAgent) bool { return a.cutShort }) &&
		!slices.ContainsFunc(p.policies, func(used PolicyUsed) bool { return used.CutShort })
}

func cutShort(s *policy.Solution) bool { return s != nil && s.StopReason == policy.Timeout }
