package pointbased

// A number of remaining steps is 0 in an endless problem, which has one stage.

// after gives the steps that remain once one is taken, and whether there are any.
func after(remaining int) (next int, goesOn bool) { return max(remaining-1, 0), remaining != 1 }

// cell names the beliefs of one block when some steps remain. Each has its own
// vectors and points.
type cell struct{ remaining, block int }

// cells keeps a T for each cell that has been asked for.
type cells[T any] struct {
	blocks int
	stages map[int][]*T
	recent []*T // the stage that was last asked for
	stage  int
	all    []*T // in the order of their making
}

func newCells[T any](sp *space) cells[T] {
	return cells[T]{blocks: len(sp.blocks), stages: map[int][]*T{}, stage: -1}
}

// at returns the cell's T, and whether that has only now been made.
func (c *cells[T]) at(where cell) (_ *T, isNew bool) {
	if where.remaining != c.stage {
		c.stage, c.recent = where.remaining, c.stages[where.remaining]
		if c.recent == nil {
			c.recent = make([]*T, c.blocks)
			c.stages[c.stage] = c.recent
		}
	}
	isNew = c.recent[where.block] == nil
	if isNew {
		c.recent[where.block] = new(T)
		c.all = append(c.all, c.recent[where.block])
	}
	return c.recent[where.block], isNew
}
