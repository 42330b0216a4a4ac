package finitememory

import (
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

// MaxSize is the longest window, and the most nodes.
const MaxSize = 100

// Limit is a class of policies with limited memory. The zero value stands for all policies.
type Limit struct {
	Window        int  `json:"window,omitempty" minimum:"1" doc:"The policy acts on this many of its last observations"`
	Nodes         int  `json:"nodes,omitempty" minimum:"1" doc:"The policy is a controller with this many nodes of memory"`
	Deterministic bool `json:"deterministic,omitempty" doc:"With window or nodes: the policy may not draw at random"`
}

// IsSet reports whether there is any limit.
func (l Limit) IsSet() bool { return l != Limit{} }

// Check refuses a limit that is set, but names no class of policies, or one that is too large.
func (l Limit) Check() error {
	switch l {
	case Limit{}:
		return nil
	case Limit{Deterministic: true}:
		return envs.WithOptions(envs.Invalidf(
			"deterministic needs a window or nodes: with unlimited memory, drawing at random gains nothing"), "window", "nodes")
	}
	return l.checkSize()
}

// Class names the policies within the limit, in the plural.
func (l Limit) Class() string {
	class := fmt.Sprintf("controllers with %d nodes", l.Nodes)
	switch {
	case l.Window == 1 || l.Nodes == 1:
		class = "memoryless policies"
	case l.Window > 0:
		class = fmt.Sprintf("policies with a window of %d observations", l.Window)
	}
	if l.Deterministic {
		return "deterministic " + class
	}
	return class
}

func (l Limit) checkSize() error {
	option, what := "nodes", "number of nodes"
	if l.Window != 0 {
		option, what = "window", "window"
	}
	switch {
	case l.Window != 0 && l.Nodes != 0:
		return envs.WithOptions(envs.Invalidf("limit the memory by a window or by nodes, not both"), "window", "nodes")
	case l.size() < 1:
		return envs.WithOptions(envs.Invalidf("the %s must be at least 1, found %d", what, l.size()), option)
	case l.size() > MaxSize:
		return envs.WithOptions(envs.Errorf(envs.LimitExceeded, "the %s may be at most %d, found %d", what, MaxSize, l.size()), option)
	}
	return nil
}

func (l Limit) size() int { return l.Window + l.Nodes }

// sizes lists the sizes that are searched on the way to the limit's: 1, 2, 3, 4, 6, 9, 13, …
func (l Limit) sizes() (sizes []int) {
	for size := 1; size < l.size(); size += max(size/2, 1) {
		sizes = append(sizes, size)
	}
	return append(sizes, l.size())
}

// resized is the same kind of limit at another size.
func (l Limit) resized(size int) Limit {
	l.Window, l.Nodes = min(l.Window, size), min(l.Nodes, size)
	return l
}
