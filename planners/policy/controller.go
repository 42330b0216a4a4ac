package policy

import (
	"strconv"
)

// NoNode stands in a controller for an observation that cannot follow.
const NoNode = -1

// Controller is a finite-state controller: its node decides the action, and the
// observation decides the next node.
type Controller struct {
	Nodes []Node
	// Start[o] is the first node when reset shows o, numbered as in [envs.Model.Shown].
	// Nil stands for whichever node is best at the first belief.
	Start []int
}

// Node is one memory state of a [Controller].
type Node struct {
	Name   string // optional
	Action int
	Next   []int // by observation; in an MDP, by state
}

// Kind is "controller".
func (*Controller) Kind() string { return "controller" }

// NodeName is the name of a node, or its index if it has none.
func (c *Controller) NodeName(node int) string {
	if name := c.Nodes[node].Name; name != "" {
		return name
	}
	return strconv.Itoa(node)
}
