package finitememory

import (
	"math"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/compute"
)

const (
	mostArrivalsToInvert = 320
	mostSweeps           = 360
	// Visits are extrapolated after each round of sweeps, whose length short periods divide.
	sweepsPerRound = 12
	negligibleMass = 1e-10
	// The estimate of the start has settled once a round moves it by less than this share.
	settledEstimate = 1e-8
	// Tolerances for values: a gradient needs only its direction, while a bound pays for the whole residual.
	roughValues, fineValues = 1e-5, 1e-10
)

// chain is the Markov chain of a policy, with a row for each arrival. Its solutions are
// estimates, on which no bound relies.
type chain struct {
	rows
	work     *compute.Coroutine
	discount float64 // below 1

	values []float64 // by arrival
	visits []float64 // by arrival: the discounted number of visits from the start
	stays  []float64 // by arrival: those of them that come in a row, by its own loop

	inverts bool      // sweeps have proved slower than inverting the matrix
	matrix  []float64 // dense, if it inverts
	scratch []float64
}

func newChain(arrivals int, discount float64, work *compute.Coroutine) chain {
	return chain{
		rows: rows{places: make([]int32, arrivals)}, work: work, discount: discount,
		values: make([]float64, arrivals), visits: make([]float64, arrivals), stays: make([]float64, arrivals),
	}
}

// solveVisits finds the visits, and returns the value of the start.
func (c *chain) solveVisits() float64 {
	if !c.inverts {
		before := c.work.Worked()
		value := c.pushVisits()
		if c.inverts = len(c.values) <= mostArrivalsToInvert && 2*(c.work.Worked()-before) > workOfInversion(len(c.values)); !c.inverts {
			return value
		}
	}
	c.invert()
	return c.values[0]
}

// invert finds both visits and values by Gauss-Jordan elimination in place. The matrix
// I - discount × P is diagonally dominant, so it needs no pivoting.
func (c *chain) invert() {
	n := len(c.values)
	width := vec.Padded(n + 1)
	c.matrix, c.scratch = vec.Resized(c.matrix, n*width), vec.Resized(c.scratch, n)
	matrix, factors := c.matrix, c.scratch
	clear(matrix)
	for i := range n {
		row := matrix[i*width:][:width]
		row[i], row[n] = 1, c.reward[i]
		for _, e := range c.of(i) {
			row[e.to] -= c.discount * e.prob
		}
	}
	for k := range n {
		pivot := matrix[k*width:][:width]
		for i := range factors {
			factors[i], matrix[i*width+k] = matrix[i*width+k], 0
		}
		scale := 1 / factors[k]
		pivot[k], factors[k] = 1, 0
		for j := range pivot[:n+1] {
			pivot[j] *= scale
		}
		vec.Eliminate(matrix, pivot, factors)
	}
	copy(c.visits, matrix)
	for i := range n {
		c.values[i] = matrix[i*width+n]
	}
	c.work.Spend(workOfInversion(len(c.values)))
}

// pushVisits moves the start's mass along the chain, in sweeps. What is left is taken to go
// on shrinking, and paying, as it did in the last round.
func (c *chain) pushVisits() (value float64) {
	c.scratch = vec.Resized(c.scratch, len(c.values))
	mass := c.scratch
	clear(mass)
	clear(c.visits)
	mass[0] = 1
	for i := range c.stays {
		c.stays[i] = 1
		for _, e := range c.of(i) {
			if int(e.to) == i {
				c.stays[i] = 1 / (1 - c.discount*e.prob)
			}
		}
	}
	earned, left, roundsLeft := 0.0, 1.0, 0.0
	for sweeps := sweepsPerRound; sweeps <= mostSweeps; sweeps += sweepsPerRound {
		gain, before, previous := 0.0, left, value
		for range sweepsPerRound {
			reward, moved := c.push(mass)
			if gain += reward; moved < negligibleMass || c.work.Closed() {
				return earned + gain
			}
		}
		left = vec.Sum(mass)
		shrink := min(left/max(before, math.SmallestNonzeroFloat64), c.discount)
		earned, roundsLeft = earned+gain, shrink/(1-shrink)
		value = earned + gain*roundsLeft
		if math.Abs(value-previous) <= settledEstimate*math.Abs(value) && (value != 0 || sweeps > mostSweeps/4) {
			break
		}
	}
	for i := range mass {
		c.visits[i] += mass[i] * roundsLeft * sweepsPerRound
	}
	return value
}

// push is one sweep of pushVisits. It returns the reward that was collected, and the mass that moved.
func (c *chain) push(mass []float64) (reward, moved float64) {
	work := len(mass)
	for i := range mass {
		if mass[i] == 0 {
			continue
		}
		visits, edges := mass[i]*c.stays[i], c.of(i)
		reward, moved = reward+visits*c.reward[i], moved+mass[i]
		for _, e := range edges {
			mass[e.to] += c.discount * visits * e.prob
		}
		mass[i], c.visits[i] = 0, c.visits[i]+visits
		work += workOfPush(len(edges))
	}
	c.work.Spend(work)
	return reward, moved
}

// solveValues follows solveVisits. It improves the values by Gauss-Seidel sweeps, until none
// moves by more than a share of the largest.
func (c *chain) solveValues(tolerance float64) {
	for sweep := 0; !c.inverts && sweep < mostSweeps && c.work.Spend(workOfSweep(c)); sweep++ {
		moved, largest := 0.0, 0.0
		for i := len(c.values) - 1; i >= 0; i-- {
			move := c.stays[i] * (c.reward[i] + c.discount*c.expectation(i, c.values) - c.values[i])
			c.values[i] += move
			if size := math.Abs(move); size > moved {
				moved = size
			}
			if size := math.Abs(c.values[i]); size > largest {
				largest = size
			}
		}
		if moved <= tolerance*largest {
			return
		}
	}
}
