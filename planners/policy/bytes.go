package policy

import "github.com/beliefgym/beliefgym/envs"

// sliceBytes is what a list takes beside its elements, with the allocator's rounding.
const sliceBytes = 32

func modelBytes(m *envs.Model) int64 {
	return envs.EntryBytes*int64(m.Entries()) + envs.RowBytes*int64(m.States.Len()*m.Actions.Len())
}

// stageBytes counts once the memory that neighbouring stages share.
func stageBytes[T any](stages [][]T, elementSize int64) int64 {
	const sliceHeader = 24
	total := sliceHeader * int64(len(stages))
	for k, stage := range stages {
		if k == 0 || &stage[0] != &stages[k-1][0] {
			total += elementSize * int64(len(stage))
		}
	}
	return total
}
