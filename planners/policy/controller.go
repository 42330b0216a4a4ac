package policy

// NoNode stands in a controller for an observation that cannot follow.
const NoNode = -1

// Controller is a finite-state controller: its node decides the action, and the
// observation decides the next node.
type Controller struct {
	Nodes []Node
	Start int // NoNode stands for whichever node is best at the first belief
}

// Node is one memory state of a [Controller].
type Node struct {
	Action int
	Next   []int // by observation
}

// Kind is "controller".
func (*Controller) Kind() string { return "controller" }
