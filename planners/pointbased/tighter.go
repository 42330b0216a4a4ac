package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// tighterBound is the tighter informed bound (Krale et al. 2025): what each action
// would be worth if every state were revealed two steps late. With b(s,a,o) for
// the belief one step after a known state, here called an anchor,
//
//	Q(b,a) = R(b,a) + γ Σ_o max_a' Σ_s b(s) P(o|s,a) Q(b(s,a,o), a').
type tighterBound struct {
	*task
	lane    *lane
	anchors []belief
	layouts []tableLayout // by block
	values  []float64     // [anchor][action], of the last sweep
	spare   []float64
	tables  [][][]float64 // [remaining steps][block]; see tableLayout
	shift   float64       // what makes the values of an endless problem a bound
	doubt   float64       // how far further sweeps could move them
	held    int           // bytes

	sums, best []float64
}

// tableLayout describes a block's table. It has a row for each state s, which
// holds P(o|s,a) Q(b(s,a,o), a') by a' and then by (a,o), followed by R(s,a).
type tableLayout struct {
	width   int // the pairs (a,o), padded
	row     int
	entries []tableEntry
}

type tableEntry struct {
	index, anchor int32
	prob          float64
}

func (t *task) layoutOf(from *block) tableLayout {
	branches := 0
	for i := range from.moves {
		branches += len(from.moves[i].branches)
	}
	return tableLayout{width: vec.Padded(branches), row: vec.Padded(branches)*t.actions + vec.Padded(t.actions)}
}

// tighterCost estimates the work of one sweep and the bytes of one stage's tables.
// The work is 0 where transitions are deterministic, and the bound is no tighter.
func (t *task) tighterCost() (work, bytes int) {
	informative := false
	for _, from := range t.blocks {
		row := t.layoutOf(from).row
		bytes += 8 * row * len(from.states)
		for _, mv := range from.moves {
			fanOut := len(mv.links)/max(len(mv.arrivals), 1) + 1
			work += mv.signals * (60 + (fanOut+2)*row/vec.RowMultiple/2)
			for position := 0; position < len(mv.rewards) && !informative; position++ {
				informative = mv.rowStart[position+1]-mv.rowStart[position] > 1
			}
		}
	}
	if !informative {
		return 0, bytes
	}
	return work, bytes
}

func newTighterBound(t *task, l *lane) *tighterBound {
	tb := &tighterBound{task: t, lane: l, doubt: math.Inf(1)}
	var known beliefIndex[int32]
	var f fan
	for _, from := range t.blocks {
		layout := t.layoutOf(from)
		for position := 0; position < len(from.states) && !from.transient; position++ {
			index := position * layout.row
			for action := range t.actions {
				l.spend(f.spread(belief{from, []int32{int32(position)}, []float64{1}}, action, 0) + 150*len(f.children))
				for _, c := range f.children {
					if c.prob > 0 {
						layout.entries = append(layout.entries, tableEntry{int32(index), tb.anchorAt(c.belief, &known), c.prob})
					}
					index++
				}
			}
		}
		tb.layouts, tb.held = append(tb.layouts, layout), tb.held+16*len(layout.entries)
	}
	tb.values = make([]float64, len(tb.anchors)*t.actions)
	tb.spare = make([]float64, len(tb.anchors)*t.actions)
	return tb
}

func (tb *tighterBound) anchorAt(b belief, known *beliefIndex[int32]) int32 {
	anchor, found := known.find(b)
	if !found {
		anchor, b = int32(len(tb.anchors)), b.clone()
		known.add(b, anchor)
		tb.anchors, tb.held = append(tb.anchors, b), tb.held+56+b.bytes()+16*tb.actions
	}
	return anchor
}

// startFrom gives the anchors of an endless problem a first bound.
func (tb *tighterBound) startFrom(qmdp *qmdpBound) {
	for i, anchor := range tb.anchors {
		copy(tb.values[i*tb.actions:], qmdp.actionValues(anchor, 0, &tb.sums, tb.lane))
		tb.lane.spend(0)
	}
	tb.tabulate(0)
}

// solveStages works back from the last step of a horizon.
func (tb *tighterBound) solveStages() {
	tb.tables = [][][]float64{nil}
	for remaining := 1; remaining <= tb.horizon; remaining++ {
		tb.tabulate(remaining)
		tb.sweep(remaining)
	}
	tb.doubt = 0
}

// improve makes one more sweep of an endless problem.
func (tb *tighterBound) improve() {
	tb.shift = 0
	tb.sweep(0)
	moved := noChange
	moved.note(tb.spare, tb.values)
	tb.tabulate(0)
	if len(tb.values) == 0 {
		moved = change{}
	}
	tb.shift, tb.doubt = tb.discount*tb.tail(moved).Upper, tb.tail(moved).Gap()
}

func (tb *tighterBound) sweep(remaining int) {
	for i, anchor := range tb.anchors {
		tb.actionValues(anchor, remaining, tb.spare[i*tb.actions:][:tb.actions])
		tb.lane.spend(0)
	}
	tb.values, tb.spare = tb.spare, tb.values
}

// tabulate makes the tables for some remaining steps from the anchors' values one step later.
func (tb *tighterBound) tabulate(remaining int) {
	if remaining == len(tb.tables) {
		tb.tables = append(tb.tables, tb.emptyTables())
	}
	for block, layout := range tb.layouts {
		table := tb.tables[remaining][block]
		for _, entry := range layout.entries {
			for action, value := range tb.values[int(entry.anchor)*tb.actions:][:tb.actions] {
				table[int(entry.index)+action*layout.width] = entry.prob * value
			}
		}
		tb.lane.spend(2 * len(layout.entries) * tb.actions)
	}
}

func (tb *tighterBound) emptyTables() [][]float64 {
	tables := make([][]float64, len(tb.blocks))
	for i, from := range tb.blocks {
		if from.transient {
			continue
		}
		layout := tb.layouts[i]
		tables[i] = make([]float64, layout.row*len(from.states))
		for action, mv := range from.moves {
			for position, reward := range mv.rewards {
				tables[i][position*layout.row+layout.width*tb.actions+action] = reward
			}
		}
		tb.held += 8 * len(tables[i])
	}
	return tables
}

// actionValues takes a belief of any mass, in a block that is not transient.
func (tb *tighterBound) actionValues(b belief, remaining int, values []float64) {
	layout := &tb.layouts[b.block.index]
	tb.sums, tb.best = vec.Resized(tb.sums, layout.row), vec.Resized(tb.best, layout.width)
	vec.Combine(tb.sums, tb.tables[remaining][b.block.index], b.states, b.probs)
	vec.ColumnMax(tb.best, tb.sums[:layout.width*tb.actions])
	shift := 0.0
	if tb.shift != 0 {
		shift = tb.shift * mass(b.probs)
	}
	best, rewards := tb.best, tb.sums[layout.width*tb.actions:]
	for action := range values {
		future, branches := 0.0, len(b.block.moves[action].branches)
		for _, value := range best[:branches] {
			future += value
		}
		values[action], best = rewards[action]+tb.discount*future+shift, best[branches:]
	}
	tb.lane.scratch.Work += 80 + 2*layout.width + (len(b.states)+3)*layout.row/vec.RowMultiple
}
