package graphs

// Ancestors marks the goals, and the nodes that can reach one. It is given, for each node, those with an edge to it.
func Ancestors(predecessors [][]int, goals []int) []bool {
	found, pending := make([]bool, len(predecessors)), [][]int{goals}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, node := range pending[0] {
			if !found[node] {
				found[node], pending = true, append(pending, predecessors[node])
			}
		}
	}
	return found
}
