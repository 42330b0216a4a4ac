package pointbased

import "github.com/beliefgym/beliefgym/envs/vec"

// qmdpBound bounds each action's value by what it would be worth if the state
// were seen from the next step on (Littman, Cassandra and Kaelbling 1995).
type qmdpBound struct {
	*task
	tables cells[[]float64] // [position][action, padded]
	held   int              // bytes
}

func newQMDPBound(t *task) *qmdpBound {
	return &qmdpBound{task: t, tables: newCells[[]float64](t.space)}
}

// actionValues takes a belief of any mass. Its result is kept in the buffer.
func (q *qmdpBound) actionValues(b belief, remaining int, buffer *[]float64, l *lane) []float64 {
	if q.held > q.planMemory()/2 { // a long horizon can have more tables than fit
		q.tables, q.held = newCells[[]float64](q.space), 0
	}
	width := vec.Padded(q.actions)
	table, isNew := q.tables.at(cell{remaining, b.block.index})
	if isNew {
		*table = make([]float64, len(b.block.states)*width)
		for position, state := range b.block.states {
			for action := range q.actions {
				(*table)[position*width+action] = q.seeing.Values.Q(int(state), action, remaining) + q.seeing.Values.Error
			}
			l.spend(25 * q.actions)
		}
		q.held += 8 * len(*table)
	}
	*buffer = vec.Resized(*buffer, width)
	vec.Combine(*buffer, *table, b.states, b.probs)
	l.scratch.Work += 50 + 5*len(b.states)*width/vec.RowMultiple
	return (*buffer)[:q.actions]
}
