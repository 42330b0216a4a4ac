package mdp

// system is a set of Bellman equations in compact form:
//
//	v[node] = max over its rows of reward[row] + Σ weight[edge] × v[target[edge]]
//
// The discount is part of the weights, so that a row's weights and its exit, the
// chance that nothing follows, sum to 1. A node with no rows takes no part.
type system struct {
	firstRow []int32 // by node, and one more

	firstEdge []int32 // by row, and one more
	reward    []float64
	exit      []float64
	owner     []int32 // the node that the row belongs to
	origin    []int32 // the model's state × actions + action, or stayRow

	target []int32 // by edge
	weight []float64

	firstInto, into []int32 // by node, the rows with an edge to it; see indexInto
}

// stayRow is the origin of a row that stands for staying in an end component for ever.
const stayRow = -1

// systemBytes is what a system takes with its reverse index.
func systemBytes(nodes, rows, edges int) int { return 12*nodes + 28*rows + 16*edges }

func (s *system) nodes() int { return len(s.firstRow) - 1 }

func (s *system) rows() int { return len(s.reward) }

func (s *system) rowsOf(node int32) (from, to int32) { return s.firstRow[node], s.firstRow[node+1] }

func (s *system) hasRows(node int32) bool { return s.firstRow[node] < s.firstRow[node+1] }

func (s *system) targets(row int32) []int32 { return s.target[s.firstEdge[row]:s.firstEdge[row+1]] }

func (s *system) weights(row int32) []float64 { return s.weight[s.firstEdge[row]:s.firstEdge[row+1]] }

// future is the weighted sum of the values that a row leads to.
func (s *system) future(row int32, v []float64) float64 {
	sum := 0.0
	for edge := s.firstEdge[row]; edge < s.firstEdge[row+1]; edge++ {
		sum += s.weight[edge] * v[s.target[edge]]
	}
	return sum
}

// value is the right-hand side of one row.
func (s *system) value(row int32, v []float64) float64 { return s.reward[row] + s.future(row, v) }

// systemBuilder writes a system node by node and row by row.
type systemBuilder struct {
	*system
	// foldLoops solves each row for its own node, so that an action which often goes
	// nowhere does not slow the sweeps. The equations keep their solution.
	foldLoops bool
	lastEdge  []int32 // if set, by node: lets a row's edges to one target be merged
	loop      float64 // the weight that the open row has on its own node
}

func newSystemBuilder(nodes, rows, edges int, foldLoops bool) *systemBuilder {
	return &systemBuilder{foldLoops: foldLoops, system: &system{
		firstRow: make([]int32, 1, nodes+1), firstEdge: make([]int32, 1, rows+1),
		reward: make([]float64, 0, rows), exit: make([]float64, 0, rows),
		owner: make([]int32, 0, rows), origin: make([]int32, 0, rows),
		target: make([]int32, 0, edges), weight: make([]float64, 0, edges),
	}}
}

func (b *systemBuilder) addEdge(target int32, weight float64) {
	if int(target) == b.nodes() {
		b.loop += weight
		return
	}
	b.target, b.weight = append(b.target, target), append(b.weight, weight)
}

// mergeEdge is addEdge for a row that may lead to one target many times.
func (b *systemBuilder) mergeEdge(target int32, weight float64) {
	if edge := b.lastEdge[target]; edge >= b.firstEdge[b.rows()] && int(edge) < len(b.target) && b.target[edge] == target {
		b.weight[edge] += weight
		return
	}
	b.lastEdge[target] = int32(len(b.target))
	b.addEdge(target, weight)
}

func (b *systemBuilder) endRow(reward, exit float64, origin int32) {
	node := int32(b.nodes())
	if loop := b.loop; loop > 0 {
		b.loop = 0
		weights, leaving := b.weight[b.firstEdge[b.rows()]:], exit
		for _, weight := range weights {
			leaving += weight // more exact than 1 - loop
		}
		switch {
		case leaving == 0 && reward < 0:
			return // it only ever loses
		case b.foldLoops && leaving > leastFolded:
			reward, exit = reward/leaving, exit/leaving
			for i := range weights {
				weights[i] /= leaving
			}
		default:
			b.target, b.weight = append(b.target, node), append(b.weight, loop)
		}
	}
	b.reward, b.exit = append(b.reward, reward), append(b.exit, exit)
	b.owner, b.origin = append(b.owner, node), append(b.origin, origin)
	b.firstEdge = append(b.firstEdge, int32(len(b.target)))
}

// leastFolded keeps a folded reward from overflowing.
const leastFolded = 1e-200

func (b *systemBuilder) endNode() { b.firstRow = append(b.firstRow, int32(b.rows())) }

// copyRow adds a row of another system, with its targets renamed and a bonus added
// to its reward.
func (b *systemBuilder) copyRow(s *system, row int32, renamed []int32, bonus float64) {
	weights := s.weights(row)
	for i, target := range s.targets(row) {
		b.addEdge(renamed[target], weights[i])
	}
	b.endRow(s.reward[row]+bonus, s.exit[row], s.origin[row])
}
