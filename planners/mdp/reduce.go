package mdp

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// reduction is an undiscounted model as a stochastic shortest-path problem: every
// node can exit for sure, and a policy that does not loses without bound. Only then do
// the Bellman equations have just one solution (Bertsekas and Tsitsiklis 1991).
type reduction struct {
	*system
	original   *system      // the model as it is
	zeroReward rowSet       // its rows that lie in a zero-reward end component; nil for none
	node       []int32      // by state: the node that stands for it and for the rest of that component
	class      []valueClass // by node

	toExit *search // holds the nodes of finite value
	proper []int32 // by node: the row of a policy that exits for sure
}

// CheckTotal refuses a POMDP with an indefinite horizon if the total reward of its underlying
// MDP is unbounded or has no limit. It is quick, and passes a model of which it cannot soon tell.
func CheckTotal(ctx context.Context, m *envs.Model) error {
	if m.IsMDP() || !m.HasIndefiniteHorizon() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	p := newPlanner(ctx, m, policy.Options{}, "")
	defer p.budget.Finish()
	if _, err := p.reduce(); ProvesNoFiniteValue(err) {
		return err
	}
	return nil
}

// reduce analyses the model's graph, and refuses a start whose value is not finite.
func (p *planner) reduce() (*reduction, error) {
	if err := p.reserveSystem(); err != nil {
		return nil, err
	}
	original := compile(p.budget.Uninterrupted(), p.model, p.fixed, !p.isPolicyIteration())
	r := &reduction{system: original, original: original, node: vec.Indices(p.states), class: make([]valueClass, p.states)}
	if err := p.collapseZeroReward(r); err != nil {
		return nil, err
	}
	if !p.classifyCycles(r) || !r.keepAlmostSureExits(p.budget) {
		return nil, ErrAnalysisStopped
	}
	r.proper = r.toExit.policyToGoal(nil, r.exits)
	return r, p.checkStart(r)
}

// collapseZeroReward makes one node of each end component that pays nothing.
func (p *planner) collapseZeroReward(r *reduction) error {
	rows := r.rowsWhere(r.isZeroReward)
	if slices.Contains(rows, true) {
		if r.node = r.endComponents(p.budget, rows); r.node == nil {
			return ErrAnalysisStopped
		}
	}
	if slices.Contains(rows, true) { // of which only those in a component are left
		if err := p.reserveSystem(); err != nil {
			return err
		}
		r.zeroReward, r.system = rows, r.collapse(r.node, rows, true, !p.isPolicyIteration())
	}
	return nil
}

// keepAlmostSureExits drops the rows after which no policy exits for sure. A node that is
// left without any is unbounded below. It reports false if the clock stops it.
func (r *reduction) keepAlmostSureExits(budget *compute.Budget) bool {
	usable := r.rowsWhere(func(row int32) bool { return r.class[r.owner[row]] == finite })
	if r.toExit = r.almostSureExits(budget, usable); r.toExit == nil {
		return false
	}
	for node, class := range r.class {
		if class == finite && !r.toExit.found(int32(node)) {
			r.class[node] = unboundedBelow
		}
	}
	if slices.Contains(usable, false) {
		r.keepOnly(usable)
	}
	return true
}

// setStayReward sets what it pays to stay in a zero-reward end component for ever.
func (r *reduction) setStayReward(reward float64) {
	if r.zeroReward == nil {
		return
	}
	for row := range r.reward {
		if r.origin[row] == stayRow {
			r.reward[row] = reward
		}
	}
}

// collapse makes one node of each component, within which the zero-reward rows move at
// no cost. It gets the other rows of all its members and, if mayStay is set, last a row for
// staying for ever.
func (s *system) collapse(component []int32, zeroReward rowSet, mayStay, foldLoops bool) *system {
	b := newSystemBuilder(s.nodes(), s.rows(), len(s.target), foldLoops)
	all := membersOf(component)
	var nodes []int32
	for name := range int32(s.nodes()) {
		nodes = all.list(nodes[:0], name)
		canStay := false
		for _, node := range nodes {
			for row, end := s.rowsOf(node); row < end; row++ {
				canStay = canStay || zeroReward[row]
				if !zeroReward[row] {
					b.copyRow(s, row, component, 0)
				}
			}
		}
		if canStay && mayStay {
			b.endRow(0, 1, stayRow)
		}
		b.endNode()
	}
	return b.system
}

// keepOnly drops, in place, the rows that are not in a set. A system that is also
// the original has no zero-reward end component, so that nothing else refers to its rows.
func (s *system) keepOnly(set rowSet) {
	var rows, edges int32
	for node := range s.nodes() {
		row, end := s.rowsOf(int32(node))
		for s.firstRow[node] = rows; row < end; row++ {
			if !set[row] {
				continue
			}
			targets, weights := s.targets(row), s.weights(row)
			s.reward[rows], s.exit[rows] = s.reward[row], s.exit[row]
			s.owner[rows], s.origin[rows] = s.owner[row], s.origin[row]
			s.firstEdge[rows] = edges
			copy(s.target[edges:], targets)
			copy(s.weight[edges:], weights)
			rows, edges = rows+1, edges+int32(len(targets))
		}
	}
	s.firstRow[s.nodes()], s.firstEdge[rows] = rows, edges
	s.reward = s.reward[:rows]
	s.firstEdge = s.firstEdge[:rows+1]
	s.target = s.target[:edges]
	s.into = nil
}

const askForObjective = "set a horizon or a discount below 1"

func (p *planner) checkStart(r *reduction) error {
	for _, state := range p.model.Start().States {
		var reason string
		switch r.class[r.node[state]] {
		case finite:
			continue
		case undecided:
			return ErrAnalysisStopped
		case unboundedAbove:
			reason = "unbounded, since an episode from state %q can go on gaining for ever"
		case oscillating:
			reason = "undefined, since an episode from state %q can go round a cycle whose rewards cancel for ever"
		case unboundedBelow:
			reason = "unbounded below, since an episode from state %q cannot be sure to end, or to stop losing"
		}
		return envs.WithOptions(
			envs.Errorf(envs.Unsolvable, "at discount 1 the total reward is "+reason+": "+askForObjective, p.model.States.Name(int(state))),
			"horizon", "discount")
	}
	return nil
}

// ErrAnalysisStopped is the one refusal at discount 1 that proves nothing about the model.
var ErrAnalysisStopped = envs.WithOptions(envs.Errorf(envs.Unsolvable,
	"the solve was stopped before it could tell whether the total reward is finite at discount 1: allow more time, or "+askForObjective),
	"timeout", "horizon", "discount")

// reserveSystem accounts for a system, one policy's edges and the work space to solve it.
func (p *planner) reserveSystem() error {
	const workSpace = 160 // bytes a node, for orders, policies and the vectors of a linear solve
	choices, edges := p.model.Actions.Len(), p.model.Entries()
	if p.fixed != nil {
		choices = 1
	}
	need := systemBytes(p.states, p.states*choices, edges) + 12*edges/choices + workSpace*p.states
	if !p.reserve(need) {
		return envs.WithOptions(envs.WithLimit(envs.Errorf(envs.LimitExceeded,
			"at discount 1 this model needs %s for any bounds, and this part of the solve may have %s: raise the limit, or "+askForObjective,
			humanize.IBytes(uint64(p.budget.Held()+int64(need))), humanize.IBytes(uint64(p.options.Memory))), "max_memory"), "horizon", "discount")
	}
	return nil
}

// ProvesNoFiniteValue reports whether an error is the refusal of a total that is unbounded, or has no limit.
func ProvesNoFiniteValue(err error) bool {
	return envs.CodeOf(err) == envs.Unsolvable && !errors.Is(err, ErrAnalysisStopped)
}
