package experiment

import (
	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
)

const (
	// A tracker remembers at most this many bytes of histories.
	memoryBytes = 16 << 20
	// Past this many it extends only histories that have come up before, so that a
	// problem in which few repeat does not spend its time remembering.
	eagerBytes = 2 << 20
	// What a situation takes, and each state of its belief.
	situationBytes, entryBytes = 200, 12
)

// situation is where a history leads, with all that has been worked out about it.
type situation struct {
	belief   envs.Belief
	decided  bool
	action   int
	worth    luck // the belief's discounted value, as each kind of luck sees it
	expected luck // the mean of what the action will bring

	revisited bool
	children  []child
}

type child struct {
	observation int
	situation   *situation
}

// tracker follows what an agent knows. If the agent's actions are repeatable, its
// observations decide everything, and the tracker keeps their tree: a history that
// comes up again costs no update and no decision. What it keeps is exactly what it
// would compute, so its memory never changes a result.
type tracker struct {
	filter    *envs.Filter // nil if the belief is not needed, or is the state
	seesState bool
	remembers bool
	bytes     int
	root      situation
	passing   situation // stands for every history that is not kept
}

func newTracker(m *envs.Model, agent *agents.Agent, needsBelief bool) *tracker {
	t := &tracker{seesState: m.IsMDP() || agent.Input == agents.TrueState, root: situation{revisited: true}}
	if t.seesState {
		t.passing.belief = envs.Certain(0)
	} else if needsBelief {
		t.filter, t.remembers = envs.NewFilter(m), agent.Repeatable
	}
	return t
}

func (t *tracker) begin(observation, state int) (*situation, error) {
	return t.advance(&t.root, observation, state)
}

// advance moves past the action of a situation. It reads the state only for an
// agent that may see it.
func (t *tracker) advance(from *situation, observation, state int) (*situation, error) {
	for _, c := range from.children {
		if c.observation == observation {
			c.situation.revisited = true
			return c.situation, nil
		}
	}
	to := &t.passing
	to.decided = false
	var err error
	switch {
	case t.seesState:
		to.belief.States[0] = int32(state)
	case t.filter == nil:
	case from == &t.root:
		err = t.filter.First(&to.belief, observation)
	default:
		if from != to {
			to.belief.Set(from.belief)
		}
		err = t.filter.Update(&to.belief, from.action, observation)
	}
	if err == nil && t.remembers && from != to && t.hasRoomAfter(from) {
		return t.keep(from, observation), nil
	}
	return to, err
}

func (t *tracker) hasRoomAfter(from *situation) bool {
	const mostChildren = 256 // they are searched one by one
	return len(from.children) < mostChildren && (t.bytes < eagerBytes || from.revisited && t.bytes < memoryBytes)
}

func (t *tracker) keep(parent *situation, observation int) *situation {
	kept := new(situation)
	kept.belief.Set(t.passing.belief)
	parent.children = append(parent.children, child{observation, kept})
	t.bytes += situationBytes + entryBytes*len(kept.belief.States)
	return kept
}
