package planners

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// automaton is a policy with a finite memory. Its node decides the action, and the
// observation decides the chances of the next node. No chances mean a missing link.
type automaton struct {
	action func(node int32) int
	first  func(observation int) []weightedNode
	next   func(node int32, observation int) []weightedNode
	name   func(node int32) string
}

type weightedNode struct {
	node int32
	prob float64
}

func controllerAutomaton(c *policy.Controller) automaton {
	certain := func(node int) []weightedNode {
		if node == policy.NoNode {
			return nil
		}
		return []weightedNode{{int32(node), 1}}
	}
	return automaton{
		action: func(node int32) int { return c.Nodes[node].Action },
		first:  func(observation int) []weightedNode { return certain(c.Start[observation]) },
		next:   func(node int32, observation int) []weightedNode { return certain(c.Nodes[node].Next[observation]) },
		name:   func(node int32) string { return fmt.Sprintf("node %q", c.NodeName(int(node))) },
	}
}

// reactiveAutomaton remembers the action that it has drawn, not the observation:
// that is all that matters, and there are usually fewer actions.
func reactiveAutomaton(m *envs.Model, r *policy.Reactive) automaton {
	draw := func(observation int) (drawn []weightedNode) {
		for action, prob := range r.Probs[observation] {
			if prob > 0 {
				drawn = append(drawn, weightedNode{int32(action), prob})
			}
		}
		return drawn
	}
	return automaton{
		action: func(node int32) int { return int(node) },
		first:  draw,
		next:   func(_ int32, observation int) []weightedNode { return draw(observation) },
		name:   func(node int32) string { return fmt.Sprintf("action %q", m.Actions.Name(int(node))) },
	}
}
