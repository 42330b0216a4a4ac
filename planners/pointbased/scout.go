package pointbased

// scout improves a stationary policy beside a search with a horizon, and now and then
// copies it into every stage. What is learnt at one stage then serves them all. Only its
// actions and links are copied, so its own values need not hold for the real problem.
type scout struct {
	*lowerBound
	staged *lowerBound

	spent    int
	unrollAt int     // in work
	unrolled float64 // its value when it was last copied
}

func (lb *lowerBound) newScout() *scout {
	if lb.stationary == nil {
		return nil
	}
	s := &scout{lowerBound: newLowerBound(lb.stationary, lb.lane), staged: lb}
	s.bounds = lb.bounds
	s.layFloor()
	s.unrolled = s.value
	return s
}

// keepUp gives the scout half of the work.
func (s *scout) keepUp() {
	for !s.full && s.spent < s.worked/2 {
		began := s.worked
		s.bounds = s.staged.bounds
		if shared := len(s.staged.paths) / 2; len(s.paths) == 0 {
			s.paths = append(s.paths, s.staged.paths[:shared]...)
			s.staged.paths = s.staged.paths[shared:]
		}
		s.trial()
		if s.worked >= s.unrollAt && s.value > s.unrolled+s.slack() {
			s.unroll()
		}
		s.spent += s.worked - began
	}
}

// unroll values the scout's policy for 1, 2, … steps, if it can afford to.
func (s *scout) unroll() {
	s.walks++
	nodes, staged := closure(s.best, s.walks), s.staged
	index, work, bytes := make(map[*plan]int, len(nodes)), 0, 0
	for i, node := range nodes {
		index[node] = i
		work += (s.blocks[node.cell.block].moves[node.action].cost() + 500 + 6*len(node.values)) * staged.horizon
		bytes += 2 * max(node.bytes(), 8*len(node.values)) * staged.horizon
	}
	s.spend(200 * len(nodes))
	s.unrollAt = s.worked + s.worked/8
	if work > s.worked || bytes > (staged.planMemory()-staged.held)/2 {
		return
	}
	var below []*plan
	for remaining := 1; remaining <= staged.horizon; remaining++ {
		stage := make([]*plan, len(nodes))
		for i, node := range nodes {
			p := &plan{cell: cell{remaining, node.cell.block}, action: node.action, values: make([]float64, len(node.values))}
			for branch := 0; branch < len(node.next) && below != nil; branch++ {
				p.next = append(p.next, below[index[node.next[branch]]])
			}
			staged.assemble(p.values, p)
			staged.adopt(p)
			stage[i] = p
		}
		below = stage
	}
	staged.updateRoots()
	s.unrolled, s.unrollAt = s.value, s.worked+2*work
}
