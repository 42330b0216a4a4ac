package policy

// Table is a deterministic policy that sees the state.
type Table struct {
	// Stages[k][s] is the action in state s when k+1 steps remain. The last stage
	// serves all longer horizons, so a stationary policy has one.
	Stages [][]int32
}

// Kind is "table".
func (*Table) Kind() string { return "table" }

// Action is what to do in a state when some steps remain; 0 means endless.
func (t *Table) Action(state, remaining int) int {
	return int(t.Stages[stageIndex(len(t.Stages), remaining)][state])
}

// Bytes is the memory that the table holds.
func (t *Table) Bytes() int64 { return stageBytes(t.Stages, 4) }
