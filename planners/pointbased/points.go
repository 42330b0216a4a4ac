package pointbased

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs/vec"
)

// point is a belief with an upper bound on the value of each action there.
type point struct {
	belief
	set      *pointSet
	index    int
	actions  []float64
	value    float64 // the largest of actions
	plane    float64 // what the corners give at the belief
	lastUsed int     // the trial
}

func (p *point) bytes() int {
	const overhead = 260 // with its entry in the index
	return overhead + p.belief.bytes() + 8*len(p.actions)
}

// tighten lowers the bound of one action.
func (p *point) tighten(action int, bound float64) {
	p.actions[action] = min(p.actions[action], bound)
	p.value = p.actions[argmax(p.actions)]
	p.set.screen.SetGain(p.index, p.plane-p.value)
}

// pointSet holds the points of one cell.
type pointSet struct {
	points []*point
	known  beliefIndex[*point]
	screen vec.Sawtooth

	// The corners only steer interpolation, so its bound is sound whatever they hold.
	corners []float64 // by position: the informed bound where the state is known
	penalty float64   // the most that a corner exceeds the worst policy's value by
	worst   float64
	edition int
}

func (set *pointSet) add(p *point) {
	p.set, p.index, p.plane = set, len(set.points), vec.SparseDot(set.corners, p.states, p.probs)
	set.points = append(set.points, p)
	set.known.add(p.belief, p)
	set.screen.Add(len(p.block.states), p.states, p.probs)
	set.screen.SetGain(p.index, p.plane-p.value)
}

// setOf returns a cell's points, with corners that are up to date.
func (ub *upperBound) setOf(remaining int, of *block) *pointSet {
	set, isNew := ub.sets.at(cell{remaining, of.index})
	if isNew {
		set.corners, set.worst = make([]float64, len(of.states)), worst(ub.guarantees).over(ub.model, remaining)
		ub.held += 200 + 8*len(of.states)
	}
	if set.edition == ub.edition {
		return set
	}
	values, corner := make([]float64, ub.actions), belief{of, []int32{0}, []float64{1}}
	for position := range set.corners {
		corner.states[0] = int32(position)
		ub.informedValues(corner, remaining, values)
		set.corners[position] = values[argmax(values)]
		ub.spend(0)
	}
	set.edition, set.penalty = ub.edition, slices.Max(set.corners)-set.worst
	for _, p := range set.points {
		p.plane = vec.SparseDot(set.corners, p.states, p.probs)
		set.screen.SetGain(p.index, p.plane-p.value)
		ub.spend(50 + len(p.states))
	}
	return set
}

// pointAt returns the point at a belief, making it if need be, and as tight as
// interpolation can make it.
func (ub *upperBound) pointAt(b belief, remaining int) *point {
	values := make([]float64, ub.actions)
	ub.interpolate(b, remaining, values)
	return ub.pointWith(b, remaining, values)
}

// pointWith is pointAt for a belief whose actions have just been interpolated.
func (ub *upperBound) pointWith(b belief, remaining int, values []float64) *point {
	set := ub.setOf(remaining, b.block)
	p, found := set.known.find(b)
	if !found {
		p = &point{belief: b.clone(), actions: slices.Clone(values), value: slices.Max(values)}
		before := set.screen.Bytes()
		set.add(p)
		ub.held += p.bytes() + set.screen.Bytes() - before
		ub.spend(600 + 15*len(b.states))
	}
	copy(p.actions, values)
	p.tighten(0, values[0])
	p.lastUsed = ub.trials
	return p
}

// makeRoom forgets the points that have gone unused the longest, if memory is
// short. What they proved stays in the points above them.
func (ub *upperBound) makeRoom() {
	room := ub.pointMemory() - ub.qmdp.held
	if ub.tighter != nil {
		room -= ub.tighter.held
	}
	if ub.held <= room {
		return
	}
	uses := []int{0}
	for _, set := range ub.sets.all {
		for _, p := range set.points {
			uses = append(uses, p.lastUsed)
		}
		ub.spend(10 * len(set.points))
	}
	slices.Sort(uses)
	oldestKept := uses[len(uses)/3] + 1
	ub.held = 0
	for _, set := range ub.sets.all {
		points := set.points
		set.points, set.known, set.screen = nil, beliefIndex[*point]{}, vec.Sawtooth{}
		for _, p := range points {
			if p.lastUsed >= oldestKept {
				set.add(p)
				ub.held += p.bytes()
				ub.spend(400 + 10*len(p.states))
			}
		}
		ub.held += 200 + 8*len(set.corners) + set.screen.Bytes()
	}
	ub.full = ub.held > room
}
