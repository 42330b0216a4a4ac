package exact

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

const (
	// Pairs are few enough to try when there are at most this many for each vector.
	pairsPerVector = 2
	// Splitting may cost this much arithmetic for each pair, a small part of the
	// linear program that it may save.
	workPerPair = 10
)

// findPartners lists, for each left vector of a cross sum, the right vectors that
// may be best somewhere that it is. Only their sums can be useful (Zhang and Liu
// 1996). It halves the simplex of beliefs again and again; a vector that another
// matches at every corner of a cell is needed nowhere in it. With few states that
// leaves a number of pairs close to linear. With many it gives up, and returns nil.
func findPartners(w *worker, sum crossSum, states []int32) [][]int32 {
	whole := cell{corners: len(states)}
	pairs := sum.left.len() * sum.right.len()
	const leastHalvings = 8
	if workPerPair*pairs < leastHalvings*whole.splitCost(sum.left.len()+sum.right.len()) {
		return nil
	}
	whole.left, whole.right = newContenders(sum.left, states), newContenders(sum.right, states)
	var leaves []cell
	whole.split(w, workPerPair*pairs, &leaves)
	found := 0
	for _, leaf := range leaves {
		found += leaf.pairs()
	}
	const mostListed = 1 << 22
	if found > min(pairs, mostListed) {
		return nil
	}
	partners := make([][]int32, sum.left.len())
	for _, leaf := range leaves {
		for _, left := range leaf.left.indices {
			partners[left] = append(partners[left], leaf.right.indices...)
		}
	}
	return partners
}

// cell is a simplex of beliefs, with the vectors that may be best somewhere in it.
type cell struct {
	corners     int
	left, right contenders
}

// contenders are vectors, each given by its expectations at the corners of a cell.
type contenders struct {
	indices []int32
	values  []float64 // vector by vector
}

func newContenders(s *set, states []int32) contenders {
	c := contenders{indices: vec.Indices(s.len()), values: make([]float64, 0, s.len()*len(states))}
	for i := range s.len() {
		for _, state := range states {
			c.values = append(c.values, s.vector(i)[state])
		}
	}
	return c
}

func (c cell) pairs() int { return len(c.left.indices) * len(c.right.indices) }

func (c cell) splitCost(vectors int) int { return 2 * vectors * c.corners * c.corners }

// split halves a cell for as long as its budget lasts. The halves share what is
// left of that by their numbers of pairs.
func (c cell) split(w *worker, budget int, leaves *[]cell) {
	vectors := len(c.left.indices) + len(c.right.indices)
	cost := c.splitCost(vectors)
	budget -= cost
	if budget < 0 || c.pairs() <= pairsPerVector*vectors || !w.spend(cost) {
		*leaves = append(*leaves, cell{left: contenders{indices: c.left.indices}, right: contenders{indices: c.right.indices}})
		return
	}
	i, j := c.busiestEdge()
	halves := [2]cell{
		{c.corners, c.left.half(c.corners, i, j), c.right.half(c.corners, i, j)},
		{c.corners, c.left.half(c.corners, j, i), c.right.half(c.corners, j, i)},
	}
	share := float64(halves[0].pairs()) / float64(halves[0].pairs()+halves[1].pairs())
	halves[0].split(w, int(share*float64(budget)), leaves)
	halves[1].split(w, int((1-share)*float64(budget)), leaves)
}

// busiestEdge is the one along which the two envelopes bend most.
func (c cell) busiestEdge() (from, to int) {
	left, right := c.left.leaders(c.corners), c.right.leaders(c.corners)
	bend := func(leaders [][]float64, i, j int) float64 {
		return leaders[i][i] - leaders[j][i] + leaders[j][j] - leaders[i][j]
	}
	most := -1.0
	for i := range c.corners {
		for j := range i {
			if b := bend(left, i, j) + bend(right, i, j); b > most {
				from, to, most = i, j, b
			}
		}
	}
	return from, to
}

// leaders returns the values of the best vector at each corner.
func (c contenders) leaders(corners int) [][]float64 {
	leaders := slices.Repeat([][]float64{c.values[:corners]}, corners)
	for values := range slices.Chunk(c.values, corners) {
		for corner, value := range values {
			if value > leaders[corner][corner] {
				leaders[corner] = values
			}
		}
	}
	return leaders
}

// half moves one corner halfway to another, and drops the vectors that are then
// nowhere above the leader at some corner.
func (c contenders) half(corners, moved, toward int) contenders {
	values := slices.Clone(c.values)
	for i := 0; i < len(values); i += corners {
		values[i+moved] = (values[i+moved] + values[i+toward]) / 2
	}
	leaders := contenders{values: values}.leaders(corners)
	var kept contenders
	for i, index := range c.indices {
		own := values[i*corners : (i+1)*corners]
		if !slices.ContainsFunc(leaders, func(leader []float64) bool { return dominates(leader, own) }) {
			kept.indices, kept.values = append(kept.indices, index), append(kept.values, own...)
		}
	}
	return kept
}

// dominates is false for equal vectors, so none removes itself or its twin.
func dominates(x, y []float64) bool {
	above := false
	for i := range x {
		if x[i] < y[i] {
			return false
		}
		above = above || x[i] > y[i]
	}
	return above
}
