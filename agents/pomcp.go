package agents

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	defaultSimulations = 1000
	deepestByDefault   = 100
	// A search looks ahead, by default, until a step weighs this little.
	searchedWeight = 0.01
	// The tree stops growing at this many action nodes, which is about 100 MB.
	maxActionNodes = 1 << 22
	// A search looks at its context once in this many simulations.
	simulationsPerCheck = 256
)

var pomcpKind = Kind{
	Name:    "pomcp",
	Help:    "searches by simulation",
	Options: POMCPOptions{},
	New:     newPOMCP,
}

// POMCPOptions are the options of the agent pomcp.
type POMCPOptions struct {
	Simulations int     `json:"simulations" minimum:"1" maximum:"10000000" doc:"simulations for each decision; 1000 by default"`
	Depth       int     `json:"depth" minimum:"1" maximum:"10000" doc:"steps that a simulation looks ahead; by default until the discount has fallen to 1%, at most 100"`
	Exploration float64 `json:"exploration" exclusiveMinimum:"0" maximum:"1e25" doc:"the constant of UCB1; by default the spread of the returns that the search has seen"`
	Rollout     string  `json:"rollout" enum:"blind,qmdp" doc:"what values a new leaf: blind, the default, plays on without looking, and qmdp expects to be told the state"`
}

// newPOMCP makes the agent of Silver and Veness (2010): Monte-Carlo tree search
// over histories, with UCB1 in the tree and rollouts below it. It draws
// states from the exact belief, and keeps the subtree that its step has led to.
//
// Unlike the paper, it backs up a history's best mean in place of the return that was
// drawn. Otherwise the price of exploring a ruinous action counts against the history.
func newPOMCP(ctx context.Context, spec Spec, solutions *Solutions) (*Agent, error) {
	m := solutions.Model
	options, _ := spec.Options.(POMCPOptions)
	depth := deepestByDefault
	if m.Discount < 1 {
		depth = int(min(max(math.Ceil(math.Log(searchedWeight)/math.Log(m.Discount)), 1), deepestByDefault))
	}
	depth = min(cmp.Or(options.Depth, depth), cmp.Or(m.Horizon, math.MaxInt))
	settings := pomcpSearch{
		legalActions: newLegalActions(m, depth),
		simulations:  cmp.Or(options.Simulations, defaultSimulations),
		depth:        depth,
		exploration:  options.Exploration,
		plain:        solutions.PlainSearch,
	}
	agent := &Agent{Behaviour: drawingFrom(settings.allows)}
	agent.Actions = slices.Values(settings.actions)
	if options.Rollout == "qmdp" {
		mdp, err := solutions.FullyObserved(ctx)
		if err != nil {
			return nil, err
		}
		settings.leafValue = fullyObservedValue(m, mdp.Values, depth)
	} else {
		rollout, capped := bestRollout(settings.legalActions, depth)
		if settings.leafValue = rollout.drawn; !solutions.PlainSearch {
			settings.leafValue = rollout.leafValue(depth)
		}
		if capped {
			agent.Notes = append(agent.Notes, "its rollouts act at random, since trying the other kinds would pass their work cap")
		}
	}
	mostNodes := 2 * settings.simulations * m.Actions.Len() // with those that it has kept
	if mostNodes >= maxActionNodes {
		agent.Notes = append(agent.Notes, fmt.Sprintf("its tree stops growing at %d histories", maxActionNodes/m.Actions.Len()))
	}
	const nodeBytes = 96 // with its history, and the copies as the tree grows and is kept
	agent.ActorBytes = nodeBytes * int64(min(mostNodes, maxActionNodes))
	agent.NewActor = func() policy.Actor {
		own := settings
		return own.act
	}
	return agent, nil
}

// pomcpSearch is one actor's search.
type pomcpSearch struct {
	*legalActions
	simulations int
	depth       int
	exploration float64 // 0 stands for the spread of the returns that the search has seen
	leafValue   leafValue
	plain       bool // see [Solutions.PlainSearch]

	searchTree
	spare         searchTree // into which a subtree is copied
	steps, action int        // of the last decision
	startSums     []float64  // running sums of the root's belief
	random        *envs.Random
	spread        float64 // of the returns, over the searches that have built this tree
	constant      float64 // of UCB1, as it stands
}

func (s *pomcpSearch) act(ctx context.Context, view *policy.View) (int, error) {
	s.moveRoot(view)
	s.random = view.Random
	s.startSums = append(s.startSums[:0], view.Belief.Probs...)
	for i := 1; i < len(s.startSums); i++ {
		s.startSums[i] += s.startSums[i-1]
	}
	remaining := s.model.Remaining(view.Steps)
	least, most := math.Inf(1), math.Inf(-1)
	for i := range s.simulations {
		if i%simulationsPerCheck == 0 && compute.Err(ctx) != nil {
			return 0, ctx.Err()
		}
		drawn, _ := slices.BinarySearch(s.startSums[:len(s.startSums)-1], s.random.Float64())
		total := s.simulate(int(view.Belief.States[drawn]), 0, min(s.depth, cmp.Or(remaining, s.depth)), remaining)
		least, most = min(least, total), max(most, total)
		s.spread = max(s.spread, most-least)
		s.constant = cmp.Or(s.exploration, s.spread, math.Abs(most), 1) // while all returns are equal, any will do
	}
	s.steps, s.action = view.Steps, s.bestAtRoot()
	return s.action, nil
}

// moveRoot keeps what the last step's search found below the action taken and the observation
// that followed. Any other view begins a new tree.
func (s *pomcpSearch) moveRoot(view *policy.View) {
	if len(s.histories) > 0 && view.Steps == s.steps+1 && !s.plain {
		if root := s.child(s.action, view.Observation); root != 0 {
			s.spare.setToSubtree(&s.searchTree, root, s.simulations)
			s.searchTree, s.spare = s.spare, s.searchTree
			return
		}
	}
	s.reset(s.model.Actions.Len())
	s.spread = 0
}

// simulate plays on from a history, and returns what it credits to the action taken.
func (s *pomcpSearch) simulate(state int, h int32, depth, remaining int) float64 {
	action := s.choose(state, h)
	taken := int(h)*s.model.Actions.Len() + action
	next, step := s.model.Draw(state, action, s.random)
	total := s.model.Reward(state, action)
	if !step.Terminated && remaining != 1 {
		if child := s.child(taken, step.Observation); child != 0 {
			s.simulate(next, child, depth-1, max(remaining-1, 0))
			total += s.model.Discount * s.value(child)
		} else {
			if depth > 1 && len(s.actionNodes) < maxActionNodes {
				s.expand(taken, step.Observation)
			}
			total += s.model.Discount * s.leafValue(next, depth-1, max(remaining-1, 0), s.random)
		}
	}
	s.histories[h].visits++
	a := &s.actionNodes[taken]
	a.visits++
	a.mean += (total - a.mean) / float64(a.visits)
	a.invSqrtVisits = 1 / math.Sqrt(float64(a.visits))
	return total
}

// value is the mean of the best action that a history has tried.
func (s *pomcpSearch) value(h int32) float64 {
	actions, highest := s.model.Actions.Len(), math.Inf(-1)
	for _, a := range s.actionNodes[int(h)*actions:][:actions] {
		if a.visits > 0 && a.mean > highest {
			highest = a.mean
		}
	}
	return highest
}

// sqrtLogs spares most steps of a simulation a logarithm.
var sqrtLogs = func() (table [4096]float64) {
	for n := range table {
		table[n] = math.Sqrt(math.Log(float64(n)))
	}
	return table
}()

func sqrtLog(n int32) float64 {
	if int(n) < len(sqrtLogs) {
		return sqrtLogs[n]
	}
	return math.Sqrt(math.Log(float64(n)))
}

// choose is UCB1, which first tries each action once.
func (s *pomcpSearch) choose(state int, h int32) int {
	actions := s.model.Actions.Len()
	bonus := s.constant * sqrtLog(s.histories[h].visits+1)
	best, highest := 0, math.Inf(-1)
	for action, a := range s.actionNodes[int(h)*actions:][:actions] {
		if !s.allows(state, action) {
			continue
		}
		if a.visits == 0 {
			return action
		}
		if score := a.mean + bonus*a.invSqrtVisits; score > highest {
			best, highest = action, score
		}
	}
	return best
}

func (s *pomcpSearch) bestAtRoot() int {
	means := make([]float64, s.model.Actions.Len())
	for action := range means {
		means[action] = math.Inf(-1)
		if s.actionNodes[action].visits > 0 {
			means[action] = s.actionNodes[action].mean
		}
	}
	if s.plain {
		return FirstBest(means, TieTolerance(s.model))
	}
	if !s.model.HasIndefiniteHorizon() {
		return FirstBest(means, 0)
	}
	first := s.random.IntN(len(means)) // always taking the same of some tied actions could wait for ever
	return (first + FirstBest(slices.Concat(means[first:], means[:first]), 0)) % len(means)
}
