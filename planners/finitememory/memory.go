package finitememory

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// view is all that a policy acts on: its memory state and its latest observation.
// An episode starts in memory state 0.
type view struct{ memory, observation int32 }

// memory is a kind of memory, at one size.
type memory interface {
	// after is the memory state that follows a view. A choice adds its next node to that.
	after(v view) int32
	// coarser is the state that stands for one of this memory in a smaller memory of its kind.
	coarser(state int32, smaller memory) int32
	// export makes the policy that has some chances of each choice at each view.
	export(m *envs.Model, table iter.Seq2[view, []float64]) policy.Policy
}

func newMemory(m *envs.Model, limit Limit) memory {
	if limit.Window == 0 {
		return nodeMemory(limit.Nodes)
	}
	w := &windowMemory{}
	w.histories.Add(strings.Repeat(encode(int32(policy.Padding(m))), limit.Window-1))
	return w
}

// nodeMemory is a number of nodes.
type nodeMemory int32

func (nodeMemory) after(view) int32 { return 0 }

func (nodeMemory) coarser(node int32, smaller memory) int32 {
	return node % int32(smaller.(nodeMemory))
}

// export numbers the nodes in the order in which they are met, and leaves out the others.
func (nodeMemory) export(m *envs.Model, table iter.Seq2[view, []float64]) policy.Policy {
	controller, met, actions := &policy.Mealy{}, graphs.Numbering[int]{}, m.Actions.Len()
	number := func(node int) int {
		number, isNew := met.Add(node)
		if isNew {
			controller.Nodes = append(controller.Nodes, policy.MealyNode{Choices: map[int][]policy.Choice{}})
		}
		return number
	}
	for v, probs := range table {
		node := number(int(v.memory))
		var choices []policy.Choice
		for choice, prob := range probs {
			if prob > 0 {
				choices = append(choices, policy.Choice{Action: choice % actions, Next: number(choice / actions), Prob: prob})
			}
		}
		controller.Nodes[node].Choices[int(v.observation)] = choices
	}
	return controller
}

// windowMemory numbers the histories that a window keeps: all its observations but the latest.
type windowMemory struct {
	histories graphs.Numbering[string] // oldest observation first
}

const observationBytes = 4

func encode(observation int32) string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(observation)))
}

func (w *windowMemory) window(v view) string {
	return w.histories.Keys[v.memory] + encode(v.observation)
}

func (w *windowMemory) after(v view) int32 {
	return int32(w.histories.Of(w.window(v)[observationBytes:]))
}

func (w *windowMemory) coarser(state int32, smaller memory) int32 {
	shorter, history := smaller.(*windowMemory), w.histories.Keys[state]
	return int32(shorter.histories.Of(history[len(history)-len(shorter.histories.Keys[0]):]))
}

func (w *windowMemory) export(m *envs.Model, table iter.Seq2[view, []float64]) policy.Policy {
	var entries []policy.WindowEntry
	for v, probs := range table {
		entry := policy.WindowEntry{Probs: probs}
		for rest := []byte(w.window(v)); len(rest) > 0; rest = rest[observationBytes:] {
			entry.Observations = append(entry.Observations, int(binary.LittleEndian.Uint32(rest)))
		}
		entries = append(entries, entry)
	}
	return policy.NewWindow(m, entries)
}
