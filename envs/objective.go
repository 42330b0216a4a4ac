package envs

import "math"

const (
	// An infinite-horizon discounted episode is cut where a step's weight falls to this.
	negligibleWeight = 1e-6
	// An infinite-horizon undiscounted episode is cut after this many steps.
	undiscountedMaxSteps = 100_000
)

// MaxSteps is the step on which an episode is truncated.
func (m *Model) MaxSteps() int {
	switch {
	case m.Horizon > 0:
		return m.Horizon
	case m.Discount < 1:
		return max(m.StepsUntil(negligibleWeight), 1)
	}
	return undiscountedMaxSteps
}

// StepsUntil is the number of steps after which discount^t has fallen to a weight. It is
// at most math.MaxInt32, which also stands for never.
func (m *Model) StepsUntil(weight float64) int {
	if m.Discount == 1 {
		return math.MaxInt32
	}
	return int(min(math.Ceil(math.Log(weight)/math.Log(m.Discount)), math.MaxInt32))
}

// Remaining is the number of steps of the objective that are left after some
// have been taken, or 0 if the problem has no horizon.
func (m *Model) Remaining(taken int) int { return max(m.Horizon-taken, 0) }

// Weight is the sum of discount^t over the given number of steps; 0 means all.
func (m *Model) Weight(steps int) float64 {
	switch {
	case steps == 0:
		return 1 / (1 - m.Discount)
	case m.Discount == 1:
		return float64(steps)
	}
	return -math.Expm1(float64(steps)*math.Log(m.Discount)) / (1 - m.Discount)
}

// HasIndefiniteHorizon reports whether the objective is the total until termination: at
// discount 1, with no horizon. Only a planner can tell whether that total is finite.
func (m *Model) HasIndefiniteHorizon() bool { return m.Discount == 1 && m.Horizon == 0 }

// CheckObjective refuses a model whose objective is undefined on its face.
func (m *Model) CheckObjective() error {
	if !m.HasDiscount() {
		return WithOptions(Errorf(Unsolvable, "the model gives no discount: set one"), "discount")
	}
	return nil
}

// CheckDiscounted also refuses an indefinite horizon, for a planner that cannot solve one.
func (m *Model) CheckDiscounted(planner string) error {
	if m.HasIndefiniteHorizon() {
		return WithOptions(Errorf(Unsolvable,
			"%s cannot plan at discount 1 with no horizon: use the planner auto, or set a horizon or a discount below 1", planner),
			"planner", "horizon", "discount")
	}
	return m.CheckObjective()
}

// CheckLongestHorizon refuses a horizon, or the lack of one, that the tables do not cover.
func (s *Spec) CheckLongestHorizon(code Code, horizon int) error {
	if s.LongestHorizon > 0 && (horizon == 0 || horizon > s.LongestHorizon) {
		return WithOptions(Errorf(code, "the model holds only the first %d steps, so its horizon can be no longer: "+
			"make it again from an environment with a longer time limit", s.LongestHorizon), "horizon")
	}
	return nil
}

func checkDiscount(code Code, discount float64) error {
	if !(discount >= 0 && discount <= 1) {
		return Errorf(code, "the discount must lie between 0 and 1, found %v", discount)
	}
	return nil
}

func checkHorizon(code Code, horizon int) error {
	switch {
	case horizon < 0:
		return Errorf(code, "the horizon must be at least 1, found %d", horizon)
	case horizon > MaxHorizon:
		return WithOptions(Errorf(LimitExceeded, "a horizon of %d exceeds the limit of %d", horizon, MaxHorizon), "horizon")
	}
	return nil
}
