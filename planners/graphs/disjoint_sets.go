package graphs

// DisjointSets is a union-find forest: each node's parent. A root is its own.
type DisjointSets []int32

// Find gives the root of a node's set.
func (sets DisjointSets) Find(node int32) int32 {
	for sets[node] != node {
		sets[node] = sets[sets[node]]
		node = sets[node]
	}
	return node
}

// Join unites two sets under the lower root, and reports whether they were apart.
func (sets DisjointSets) Join(a, b int32) bool {
	a, b = sets.Find(a), sets.Find(b)
	sets[max(a, b)] = min(a, b)
	return a != b
}
