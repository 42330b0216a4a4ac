package mdp

import "math"

// sweepOrder lists nodes by their distance from the most valuable ones. Value flows
// along it, so a sweep in this order carries value all the way, however the model
// numbers its states.
type sweepOrder struct {
	nodes    []int32
	position []int32 // by node
	layers   []int   // where each distance begins in nodes, and one more
}

// orderFromBest reports false if the clock stops it.
func (s *system) orderFromBest(watch clock) (sweepOrder, bool) {
	if !s.indexInto(watch) {
		return sweepOrder{}, false
	}
	f, worth := s.newSearch(), make([]float64, s.nodes())
	for node := range int32(s.nodes()) {
		if worth[node] = s.worth(node); s.hasRows(node) && s.firstEdge[s.firstRow[node]] == s.firstEdge[s.firstRow[node+1]] &&
			len(s.rowsInto(node)) == 0 {
			f.add(node, 0) // such as a terminal state, which would only waste a search
		}
	}
	const searches = 4 // each starts from the best nodes that are left, and the last from all
	for round, left := 1, true; left; round++ {
		best := math.Inf(-1)
		for node := range int32(s.nodes()) {
			if !f.found(node) && round < searches && worth[node] > best {
				best = worth[node]
			}
		}
		left = false
		for node := range int32(s.nodes()) {
			if !f.found(node) && s.hasRows(node) && worth[node] >= best-1e-9*math.Abs(best) {
				f.add(node, 0)
				left = true
			}
		}
		if watch.stopped() || !f.spread(watch, nil) {
			return sweepOrder{}, false
		}
	}
	return f.layered(), true
}

// worth guesses a node's value as if its successors were worth the same.
func (s *system) worth(node int32) float64 {
	best := math.Inf(-1)
	for row, end := s.rowsOf(node); row < end; row++ {
		if s.exits(row) && s.reward[row] > best*s.exit[row] {
			best = s.reward[row] / s.exit[row]
		}
	}
	return best
}

func (f *search) layered() sweepOrder {
	o := sweepOrder{nodes: f.order, position: make([]int32, f.nodes())}
	for i, node := range f.order {
		o.position[node] = int32(i)
		if i == 0 || f.depth[node] != f.depth[f.order[i-1]] {
			o.layers = append(o.layers, i)
		}
	}
	o.layers = append(o.layers, len(f.order))
	return o
}

const (
	// A wave's front moves on by this many layers a sweep.
	waveStep = 4
	// A wave sweeps a node at most this often: rarely where the layers are few, for
	// order then says little and a linear solve does better.
	deepWaveSweeps, shallowWaveSweeps = 100, 8
	fewLayers                         = 24
)

// wave runs Gauss-Seidel sweeps over a window that moves along the order. Its back
// follows as the values there settle, so each node starts from settled neighbours and
// stays in the cache while it is swept. It reports whether all nodes settled.
func (s *solver) wave(watch clock, v []float64, bonus, tolerance float64) (settled bool) {
	const overlap = 2 // settled layers that are swept again, in case later ones move them
	o, widest := s.order, waveStep*deepWaveSweeps
	layers := len(o.layers) - 1
	if layers <= fewLayers {
		widest = waveStep * shallowWaveSweeps
	}
	settled, work := true, 0
	for back, front := 0, waveStep; back < layers; front += waveStep {
		firstMoved := min(front, layers)
		for layer := back; layer < min(front, layers); layer++ {
			for nodes := o.nodes[o.layers[layer]:o.layers[layer+1]]; len(nodes) > 0; {
				part := nodes[:min(len(nodes), waveChunk)]
				if s.relax(part, v, bonus) > tolerance {
					firstMoved = min(firstMoved, layer)
				}
				nodes, s.swept = nodes[len(part):], s.swept+len(part)
				if work += len(part); work >= waveChunk {
					if work = 0; watch.stopped() {
						return false
					}
				}
			}
		}
		if firstMoved == layers {
			break
		}
		settled = settled && firstMoved >= front-widest
		back = max(firstMoved-overlap, front-widest, 0)
	}
	return settled
}

// waveChunk is the number of nodes between looks at the clock.
const waveChunk = 512

// relax updates nodes in place, and returns the largest move.
func (s *system) relax(nodes []int32, v []float64, bonus float64) (moved float64) {
	firstEdge, reward, weight, target := s.firstEdge, s.reward, s.weight, s.target
	for _, node := range nodes {
		row, end := s.rowsOf(node)
		best, edge := math.Inf(-1), firstEdge[row]
		for ; row < end; row++ {
			q := reward[row]
			for last := firstEdge[row+1]; edge < last; edge++ {
				q += weight[edge] * v[target[edge]]
			}
			if q > best {
				best = q
			}
		}
		best += bonus
		if move := math.Abs(best - v[node]); move > moved {
			moved = move
		}
		v[node] = best
	}
	return moved
}
