package instances

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// Render draws one environment as text: its state, or its belief if the state is hidden.
func (r *Registry) Render(in *Instance, index int) (string, error) {
	if err := r.lockSlot(in, index); err != nil {
		return "", err
	}
	defer in.mu.Unlock()
	m, slot := in.Model(), in.slot(index)
	var text strings.Builder
	switch {
	case in.setup.hidden():
		drawBelief(&text, m, in.batch.Belief(index))
	case m.Render != nil:
		text.WriteString(m.Render(slot.State()))
	default:
		fmt.Fprintf(&text, "state: %s\n", envs.Printable(m.States.Name(slot.State())))
	}
	if !m.IsMDP() {
		fmt.Fprintf(&text, "observation: %s\n", envs.Printable(m.Shown().Name(int(slot.Observation))))
	}
	return text.String(), nil
}

func drawBelief(text *strings.Builder, m *envs.Model, b envs.Belief) {
	const mostStates, barLength = 8, 20
	if m.Layout != nil {
		drawHeatMap(text, m.Layout, b)
	}
	order := make([]int, len(b.States))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(b.Probs[y], b.Probs[x]) })
	for _, i := range order[:min(len(order), mostStates)] {
		bar := strings.Repeat("#", int(math.Round(b.Probs[i]*barLength)))
		fmt.Fprintf(text, "%5.1f%% %-*s %s\n", 100*b.Probs[i], barLength, bar, envs.Printable(m.States.Name(int(b.States[i]))))
	}
	if len(order) > mostStates {
		fmt.Fprintf(text, "and %d other states\n", len(order)-mostStates)
	}
}

// drawHeatMap shows each cell's chance in tenths, and "@" where the agent is sure to be.
func drawHeatMap(text *strings.Builder, layout *envs.Layout, b envs.Belief) {
	const certain = 1 - 1e-9
	chances := make([]float64, len(layout.Labels))
	for i, state := range b.States {
		if cell := layout.Cell(int(state)); cell >= 0 {
			chances[cell] += b.Probs[i]
		}
	}
	for cell, chance := range chances {
		switch {
		case chance >= certain:
			text.WriteByte('@')
		case chance > 0:
			text.WriteByte('0' + byte(10*chance))
		default:
			fmt.Fprintf(text, "%.1s", cmp.Or(envs.Printable(layout.Labels[cell]), "."))
		}
		if (cell+1)%layout.Columns == 0 {
			text.WriteByte('\n')
		}
	}
}
