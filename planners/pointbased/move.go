package pointbased

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// move is one action from one block. States lead to arrivals, and arrivals show
// observations, here called branches. Outcomes that terminate are left out.
type move struct {
	rewards  []float64 // expected, by position
	rowStart []int32   // into links, by position; one extra at the end
	links    []int32   // arrivals
	probs    []float64 // beside links

	arrivals []arrival  // by rising state
	sensors  [][]signal // the model's sensors that the arrivals use
	branches []branch
	signals  int  // in all arrivals together
	repeats  bool // some state is reached through two sensors
}

// arrival is a next state, and the sensor that reports on it.
type arrival struct{ position, sensor int32 }

type signal struct {
	branch int32
	prob   float64
}

type branch struct {
	target *block
	offset int32 // of its belief within a fan
}

// compiler holds one goroutine's scratch space for building moves.
type compiler struct {
	*space
	keys         []uint64 // next state<<32 | sensor, by link
	sorted       []uint64
	firstArrival []int32 // by next state
	sensorOf     map[envs.Sensor]int32
	branchOf     map[int]int32 // by observation
}

func newCompiler(sp *space) *compiler {
	return &compiler{
		space: sp, firstArrival: make([]int32, sp.model.States.Len()),
		sensorOf: map[envs.Sensor]int32{}, branchOf: map[int]int32{},
	}
}

func (c *compiler) compile(from *block, action int) move {
	mv := move{
		rewards:  make([]float64, len(from.states)),
		rowStart: make([]int32, len(from.states)+1),
		probs:    make([]float64, 0, len(from.states)),
	}
	c.keys = c.keys[:0]
	for position, state := range from.states {
		mv.rewards[position] = c.model.Reward(int(state), action)
		for _, t := range c.model.Transitions(int(state), action) {
			if !t.Terminated() {
				c.keys = append(c.keys, uint64(t.Next)<<32|uint64(t.Sensor()))
				mv.probs = append(mv.probs, t.Prob)
			}
		}
		mv.rowStart[position+1] = int32(len(c.keys))
	}
	c.sorted = append(c.sorted[:0], c.keys...)
	slices.Sort(c.sorted)
	c.sorted = slices.Compact(c.sorted)
	c.addArrivals(&mv)
	mv.links = make([]int32, len(c.keys))
	for i, key := range c.keys {
		link := c.firstArrival[key>>32]
		for c.sorted[link] != key {
			link++
		}
		mv.links[i] = link
	}
	return mv
}

func (c *compiler) addArrivals(mv *move) {
	clear(c.sensorOf)
	clear(c.branchOf)
	mv.arrivals = make([]arrival, len(c.sorted))
	previous, local := envs.Sensor(-1), int32(0)
	for i, key := range c.sorted {
		state, sensor := int32(key>>32), envs.Sensor(uint32(key))
		if i > 0 && c.sorted[i-1]>>32 == key>>32 {
			mv.repeats = true
		} else {
			c.firstArrival[state] = int32(i)
		}
		if sensor != previous {
			previous, local = sensor, c.localSensor(mv, sensor, c.blocks[c.blockOf[state]])
		}
		mv.arrivals[i] = arrival{c.position[state], local}
		for _, s := range mv.sensors[local] {
			mv.branches[s.branch].offset++ // a count for now
		}
	}
	for i := range mv.branches {
		count := mv.branches[i].offset
		mv.branches[i].offset = int32(mv.signals)
		mv.signals += int(count)
	}
}

func (c *compiler) localSensor(mv *move, sensor envs.Sensor, target *block) int32 {
	if local, known := c.sensorOf[sensor]; known {
		return local
	}
	var signals []signal
	for _, reading := range c.model.Readings(sensor) {
		index, known := c.branchOf[reading.Observation]
		if !known {
			index = int32(len(mv.branches))
			c.branchOf[reading.Observation] = index
			mv.branches = append(mv.branches, branch{target: target})
		}
		if last := len(signals) - 1; last >= 0 && signals[last].branch == index {
			signals[last].prob += reading.Prob // the same observation with another reward
		} else {
			signals = append(signals, signal{index, reading.Prob})
		}
	}
	c.sensorOf[sensor], mv.sensors = int32(len(mv.sensors)), append(mv.sensors, signals)
	return c.sensorOf[sensor]
}

// cost is the work of one pass over the whole move.
func (mv *move) cost() int { return 40 + 2*(len(mv.rewards)+len(mv.links)+mv.signals) }

// assemble sets values to those of the plan that makes the move and then goes on
// with next[branch], or stops if next is empty. mixed needs room for each arrival.
func (mv *move) assemble(values []float64, next [][]float64, discount float64, mixed []float64) {
	if len(next) == 0 {
		copy(values, mv.rewards)
		return
	}
	for i, at := range mv.arrivals {
		sum := 0.0
		for _, s := range mv.sensors[at.sensor] {
			sum += s.prob * next[s.branch][at.position]
		}
		mixed[i] = discount * sum
	}
	link, probs := 0, mv.probs[:len(mv.links)]
	for position, sum := range mv.rewards {
		for end := int(mv.rowStart[position+1]); link < end; link++ {
			sum += probs[link] * mixed[mv.links[link]]
		}
		values[position] = sum
	}
}
