package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/graphs"
)

// Window is a policy that acts on its last few observations, and may draw at random.
type Window struct {
	Entries []WindowEntry
	// Controller is the same policy, with a node for each list of observations that it remembers.
	Controller *Mealy
}

// WindowEntry is what a [Window] does on one list of observations.
type WindowEntry struct {
	Observations []int     // oldest first; [Padding] stands for those from before the reset
	Probs        []float64 // by action
}

// Padding is the number of the start symbol, which fills the first windows of an episode.
// It is also what reset shows, in a model that has no first observation.
func Padding(m *envs.Model) int { return m.ShownByStep().Len() }

// Padded is what a model shows, with the start symbol at the number [Padding].
func Padded(m *envs.Model) envs.Space {
	return envs.Generated(Padding(m)+1, func(i int) string {
		if i == Padding(m) {
			return envs.StartSymbol
		}
		return m.ShownByStep().Name(i)
	})
}

// NewWindow takes at least one entry, all of one length and no two alike. They may
// leave out what the policy can never meet, however long an episode lasts.
func NewWindow(m *envs.Model, entries []WindowEntry) *Window {
	c, nodes, padded := &Mealy{}, graphs.Numbering[string]{}, Padded(m)
	nodeOf := func(remembered []int) int {
		node, isNew := nodes.Add(fmt.Sprint(remembered))
		if isNew {
			names := make([]string, len(remembered))
			for i, observation := range remembered {
				names[i] = padded.Name(observation)
			}
			c.Nodes = append(c.Nodes, MealyNode{Name: strings.Join(names, ", "), Choices: map[int][]Choice{}})
		}
		return node
	}
	last := len(entries[0].Observations) - 1
	nodeOf(slices.Repeat([]int{Padding(m)}, last))
	for _, entry := range entries {
		from, next := nodeOf(entry.Observations[:last]), nodeOf(entry.Observations[1:])
		var choices []Choice
		for action, prob := range entry.Probs {
			if prob > 0 {
				choices = append(choices, Choice{action, next, prob})
			}
		}
		c.Nodes[from].Choices[entry.Observations[last]] = choices
	}
	return &Window{entries, c}
}

// Kind is "window".
func (*Window) Kind() string { return "window" }

// Bytes implements [Policy].
func (w *Window) Bytes() int64 {
	numbers := len(w.Entries[0].Observations) + len(w.Entries[0].Probs)
	return w.Controller.Bytes() + int64(len(w.Entries))*(2*sliceBytes+8*int64(numbers))
}

// In implements [Policy].
func (w *Window) In(world *envs.Model) Behaviour {
	return w.Controller.in(world, func(node int) string {
		return "the window [" + strings.TrimPrefix(w.Controller.Nodes[node].Name+", …]", ", ")
	})
}
