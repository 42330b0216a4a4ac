package policy

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

// Mealy is a finite-state controller that picks its action and its next node together,
// from its node and its latest observation, and may draw them at random.
type Mealy struct {
	Nodes []MealyNode
	Start int
}

// MealyNode is one memory state of a [Mealy] controller.
type MealyNode struct {
	Name string // optional
	// Choices goes by observation, numbered as in [envs.Model.Shown]. Each list has positive
	// chances that sum to 1. It may leave out what the controller can never meet at this
	// node, however long an episode lasts.
	Choices map[int][]Choice
}

// Choice is an action and the node to move to, with their chance.
type Choice struct {
	Action, Next int
	Prob         float64
}

// Kind is "mealy".
func (*Mealy) Kind() string { return "mealy" }

// NodeName is the name of a node, or its index if it has none.
func (c *Mealy) NodeName(node int) string { return cmp.Or(c.Nodes[node].Name, strconv.Itoa(node)) }

// Bytes implements [Policy].
func (c *Mealy) Bytes() (bytes int64) {
	for _, node := range c.Nodes {
		bytes += 2*sliceBytes + int64(len(node.Name))
		for _, choices := range node.Choices {
			bytes += 2*sliceBytes + 24*int64(len(choices))
		}
	}
	return bytes
}

// In implements [Policy].
func (c *Mealy) In(world *envs.Model) Behaviour {
	return c.in(world, func(node int) string { return fmt.Sprintf("node %q", c.NodeName(node)) })
}

func (c *Mealy) in(world *envs.Model, name func(node int) string) Behaviour {
	newActor := func() Actor { return c.newActor(world) }
	return Behaviour{NewActor: newActor, Input: Observations, Memory: c.automaton(world.Actions.Len(), name), Actions: c.actions}
}

func (c *Mealy) newActor(world *envs.Model) Actor {
	node := c.Start
	return func(_ context.Context, view *View) (int, error) {
		if view.Steps == 0 {
			node = c.Start
		}
		choices := c.Nodes[node].Choices[view.Observation]
		if len(choices) == 0 {
			return 0, noActionError(world, view)
		}
		drawn := choices[Draw(view.Random.Float64(), len(choices), func(i int) float64 { return choices[i].Prob })]
		node = drawn.Next
		return drawn.Action, nil
	}
}

func (c *Mealy) actions(yield func(int) bool) {
	for _, node := range c.Nodes {
		for _, choices := range node.Choices {
			for _, choice := range choices {
				if !yield(choice.Action) {
					return
				}
			}
		}
	}
}

// automaton has a node for each choice: the action that was drawn, and the node drawn with it.
func (c *Mealy) automaton(actions int, name func(node int) string) *Automaton {
	draw := func(node, observation int) []NodeProb {
		choices := c.Nodes[node].Choices[observation]
		drawn := make([]NodeProb, len(choices))
		for i, choice := range choices {
			drawn[i] = NodeProb{int32(choice.Next*actions + choice.Action), choice.Prob}
		}
		return drawn
	}
	return &Automaton{
		Nodes:     len(c.Nodes) * actions,
		Action:    func(choice int32) int { return int(choice) % actions },
		First:     func(observation int) []NodeProb { return draw(c.Start, observation) },
		Next:      func(choice int32, observation int) []NodeProb { return draw(int(choice)/actions, observation) },
		Name:      func(choice int32) string { return name(int(choice) / actions) },
		Unchecked: true,
	}
}
