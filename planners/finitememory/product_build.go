package finitememory

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/graphs"
)

// What each part of a product costs in bytes. That includes the work space of its evaluators
// and of a certificate, and the collector's slack.
const (
	arrivalBytes, sightingBytes, rowBytes, edgeBytes = 600, 32, 80, 100
	viewBytes, tableEntryBytes                       = 400, 200

	evaluators = 4 // two searches, and two trees of boxes
)

type arrival struct {
	state  int32
	sensor envs.Sensor
	memory int32
}

// productBuilder explores a product breadth first from the start.
type productBuilder struct {
	*product
	met         graphs.Numbering[arrival]
	blockIndex  map[[2]int32]int32 // by state and memory state: the first row
	memoryAfter []int32            // by view
}

// newProduct returns nil if the product does not fit in the budget's memory, or the work is closed.
func newProduct(m *envs.Model, limit Limit, smaller *product, budget *compute.Budget, work *compute.Coroutine) *product {
	p := &product{
		model: m, memory: newMemory(m, limit), smaller: smaller, choices: m.Actions.Len() * max(limit.Nodes, 1), viewIndex: map[view]int32{},
	}
	b := productBuilder{product: p, blockIndex: map[[2]int32]int32{}}
	p.rows.reset()
	p.firstSighting = []int32{0}
	b.arrivalOf(arrival{state: -1})
	b.expandStart()
	var reserved int64
	for {
		p.firstSighting = append(p.firstSighting, int32(len(p.sightings)))
		next, added := len(p.firstSighting)-1, p.bytes()-reserved
		goesOn := work.Spend(int(added)) && max(len(p.rows.edges), len(p.rows.reward), len(p.sightings)) < math.MaxInt32/2
		if next == b.met.Len() {
			added += evaluators * p.denseBytes()
		}
		if !goesOn || !budget.Reserve(added) {
			budget.Release(reserved)
			return nil
		}
		if reserved += added; next == b.met.Len() {
			return p
		}
		b.expand(b.met.Keys[next])
	}
}

func (p *product) bytes() int64 {
	return int64(arrivalBytes*p.arrivals() + sightingBytes*len(p.sightings) + rowBytes*len(p.rows.reward) +
		edgeBytes*len(p.rows.edges) + viewBytes*len(p.views) + tableEntryBytes*len(p.offered))
}

// expandStart gives each first belief a block of its own, so that not even the relaxation
// sees the first state.
func (b *productBuilder) expandStart() {
	for _, start := range b.model.Starts() {
		v := b.viewOf(view{0, int32(start.Observation)})
		b.sightings = append(b.sightings, sighting{v, b.addBlock(start.Belief, b.memoryAfter[v]), start.Prob})
	}
}

func (b *productBuilder) expand(at arrival) {
	readings := []envs.Reading{{Observation: int(at.state), Prob: 1}}
	if !b.model.IsMDP() {
		readings = b.model.Readings(at.sensor)
	}
	for _, reading := range readings {
		v := b.viewOf(view{at.memory, int32(reading.Observation)})
		key := [2]int32{at.state, b.memoryAfter[v]}
		firstRow, known := b.blockIndex[key]
		if !known {
			firstRow = b.addBlock(envs.Certain(int(at.state)), b.memoryAfter[v])
			b.blockIndex[key] = firstRow
		}
		b.sightings = append(b.sightings, sighting{v, firstRow, reading.Prob})
	}
}

func (b *productBuilder) addBlock(belief envs.Belief, memory int32) (firstRow int32) {
	m, firstRow := b.model, int32(len(b.rows.reward))
	for choice := range b.choices {
		action, next := choice%m.Actions.Len(), memory+int32(choice/m.Actions.Len())
		ending := 0.0
		for i, state := range belief.States {
			for _, t := range m.Transitions(int(state), action) {
				if t.Terminated() {
					ending += belief.Probs[i] * t.Prob
				} else {
					b.rows.add(b.arrivalOf(arrival{t.Next, t.Sensor(), next}), belief.Probs[i]*t.Prob)
				}
			}
		}
		b.rows.endRow(m.ExpectedReward(belief, action), ending)
	}
	return firstRow
}

func (b *productBuilder) arrivalOf(a arrival) int32 {
	number, isNew := b.met.Add(a)
	if isNew {
		b.states, b.rows.places = append(b.states, a.state), append(b.rows.places, 0)
	}
	return int32(number)
}

func (b *productBuilder) viewOf(v view) int32 {
	index, known := b.viewIndex[v]
	if known {
		return index
	}
	index = int32(len(b.views))
	b.viewIndex[v], b.views, b.memoryAfter = index, append(b.views, v), append(b.memoryAfter, b.memory.after(v))
	for choice := range b.choices {
		offered := 1.0
		if b.model.IsMDP() && !b.model.Offers(int(v.observation), choice%b.model.Actions.Len()) {
			offered = 0
		}
		b.offered = append(b.offered, offered)
	}
	return index
}
