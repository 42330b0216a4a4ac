package momdp

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// compileCost is the work of compiling one state's row, or one of its transitions.
const compileCost = 30

// Dynamics is one action from one block, in two sparse factors: transitions lead from
// states to arrivals, and arrivals show observations. Outcomes that terminate are left out.
type Dynamics struct {
	Rewards  []float64 // expected, by position
	Endings  []float64 // the chance of terminating, by position; kept only at discount 1
	Branches []Branch  // in the order in which the arrivals first show them

	rowStart  []int32   // into arrivalOf, by position; one extra at the end
	arrivalOf []int32   // by transition
	probs     []float64 // by transition

	arrivals []arrival   // by rising state
	sensors  [][]reading // the model's sensors that the arrivals use
	readings int         // of all arrivals together
	repeats  bool        // some state is reached through two sensors
}

// Branch is an observation after which the episode can go on.
type Branch struct {
	Target      *Block // which holds the next belief
	Observation int32
	offset      int32 // of that belief in the buffers of [Successors]
}

// arrival is a next state, and the sensor that reports on it.
type arrival struct{ position, sensor int32 }

type reading struct {
	branch int32
	prob   float64
}

// Size counts the entries of the two factors, and the arrivals between them.
func (d *Dynamics) Size() (transitions, arrivals, readings int) {
	return len(d.arrivalOf), len(d.arrivals), d.readings
}

// Transitions counts the ways in which the episode can go on from one state.
func (d *Dynamics) Transitions(from int) int { return int(d.rowStart[from+1] - d.rowStart[from]) }

// EachOutcome visits the product of the factors for one state: the chance of each
// transition, and of each observation given that.
func (d *Dynamics) EachOutcome(from int, visit func(branch, next int32, prob float64)) {
	for t := d.rowStart[from]; t < d.rowStart[from+1]; t++ {
		to := d.arrivals[d.arrivalOf[t]]
		for _, r := range d.sensors[to.sensor] {
			visit(r.branch, to.position, d.probs[t]*r.prob)
		}
	}
}

// Draw samples an outcome from one state, given a source of uniform numbers.
func (d *Dynamics) Draw(from int32, uniform func() float64) (branch, next int32, goesOn bool) {
	u := uniform()
	for t := d.rowStart[from]; t < d.rowStart[from+1]; t++ {
		if u -= d.probs[t]; u < 0 {
			to := d.arrivals[d.arrivalOf[t]]
			readings := d.sensors[to.sensor]
			return readings[policy.Draw(uniform(), len(readings), func(i int) float64 { return readings[i].prob })].branch, to.position, true
		}
	}
	return 0, 0, false
}

// compiler holds one goroutine's scratch space for building dynamics.
type compiler struct {
	model     *Model
	locations []location // by state
	meter     compute.Meter

	keys, sorted []uint64 // next state<<32 | sensor, by transition and by arrival
	firstArrival []int32  // by next state
	sensorOf     map[envs.Sensor]int32
	branchOf     map[int]int32 // by observation
}

func newCompiler(budget *compute.Budget, m *Model, locations []location) *compiler {
	return &compiler{
		model: m, locations: locations, meter: compute.Meter{Budget: budget},
		firstArrival: make([]int32, m.States.Len()), sensorOf: map[envs.Sensor]int32{}, branchOf: map[int]int32{},
	}
}

func (c *compiler) compileBlock(from *Block) {
	from.Dynamics = make([]Dynamics, c.model.Actions.Len())
	for action := range from.Dynamics {
		from.Dynamics[action] = c.compile(from.States, action)
		if !c.meter.Spend(compileCost * (len(from.States) + len(c.keys))) {
			return
		}
	}
}

func (c *compiler) compile(states []int32, action int) Dynamics {
	d := Dynamics{
		Rewards:  make([]float64, len(states)),
		rowStart: make([]int32, len(states)+1),
		probs:    make([]float64, 0, len(states)),
	}
	if c.model.Discount == 1 {
		d.Endings = make([]float64, len(states))
	}
	c.keys = c.keys[:0]
	for position, state := range states {
		d.Rewards[position] = c.model.Reward(int(state), action)
		for _, t := range c.model.Transitions(int(state), action) {
			if !t.Terminated() {
				c.keys = append(c.keys, uint64(t.Next)<<32|uint64(t.Sensor()))
				d.probs = append(d.probs, t.Prob)
			} else if d.Endings != nil {
				d.Endings[position] += t.Prob
			}
		}
		d.rowStart[position+1] = int32(len(c.keys))
	}
	c.sorted = append(c.sorted[:0], c.keys...)
	slices.Sort(c.sorted)
	c.sorted = slices.Compact(c.sorted)
	c.addArrivals(&d)
	d.arrivalOf = make([]int32, len(c.keys))
	for t, key := range c.keys {
		at := c.firstArrival[key>>32]
		for c.sorted[at] != key {
			at++
		}
		d.arrivalOf[t] = at
	}
	return d
}

func (c *compiler) addArrivals(d *Dynamics) {
	clear(c.sensorOf)
	clear(c.branchOf)
	d.arrivals = make([]arrival, len(c.sorted))
	previous, local := envs.Sensor(-1), int32(0)
	for i, key := range c.sorted {
		state, sensor := int32(key>>32), envs.Sensor(uint32(key))
		if i > 0 && c.sorted[i-1]>>32 == key>>32 {
			d.repeats = true
		} else {
			c.firstArrival[state] = int32(i)
		}
		if sensor != previous {
			previous, local = sensor, c.localSensor(d, sensor, c.model.Blocks[c.locations[state].block])
		}
		d.arrivals[i] = arrival{c.locations[state].position, local}
		for _, r := range d.sensors[local] {
			d.Branches[r.branch].offset++ // a count for now
		}
	}
	for i := range d.Branches {
		count := d.Branches[i].offset
		d.Branches[i].offset = int32(d.readings)
		d.readings += int(count)
	}
}

func (c *compiler) localSensor(d *Dynamics, sensor envs.Sensor, target *Block) int32 {
	if local, known := c.sensorOf[sensor]; known {
		return local
	}
	var readings []reading
	for _, r := range c.model.Readings(sensor) {
		branch, known := c.branchOf[r.Observation]
		if !known {
			branch = int32(len(d.Branches))
			c.branchOf[r.Observation] = branch
			d.Branches = append(d.Branches, Branch{Target: target, Observation: int32(r.Observation)})
		}
		if last := len(readings) - 1; last >= 0 && readings[last].branch == branch {
			readings[last].prob += r.Prob // the same observation with another reward
		} else {
			readings = append(readings, reading{branch, r.Prob})
		}
	}
	c.sensorOf[sensor], d.sensors = int32(len(d.sensors)), append(d.sensors, readings)
	return c.sensorOf[sensor]
}
