package modelfile

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// flattener multiplies a POMDPX model out. An observation is the new values of
// the fully observed variables followed by those of the observation variables.
type flattener struct {
	*pomdpx
	builder       *envs.Builder
	certain       []certainFactor
	moves, sights product // moves has the transition factors that are not certain
	hidden        int     // the joint values of the hidden variables

	paysBySight bool // a reward depends on an observation variable
	reusable    bool // one row of each observation factor decides the sensor
	recent      []recentSensor
	readings    []envs.Reading
}

// recentSensor is an action's last sensor, which its next state mostly shares.
type recentSensor struct {
	sensor  envs.Sensor
	visible int
	rows    []int32 // by observation factor
}

func (p *pomdpx) flatten() (*envs.Model, error) {
	for _, f := range slices.Concat(p.factors[:]...) {
		if err := f.indexOffsets(p.variables, p.budget); err != nil {
			return nil, err
		}
	}
	if err := p.nameSpaces(); err != nil {
		return nil, err
	}
	f := &flattener{
		pomdpx:      p,
		builder:     envs.NewBuilder(p.spec, p.budget.limits),
		moves:       product{role: nextState},
		sights:      product{role: observation, factors: p.factors[observation]},
		hidden:      p.sizes[nextState] / p.visible,
		paysBySight: anyDependsOn(p.factors[reward], observation),
		recent:      make([]recentSensor, p.sizes[action]),
	}
	for _, factor := range p.factors[nextState] {
		if factor.isCertain() {
			f.certain = append(f.certain, newCertainFactor(factor))
		} else {
			f.moves.factors = append(f.moves.factors, factor)
		}
	}
	f.reusable = !f.paysBySight && !anyDependsOn(p.factors[observation], observation)
	for _, stage := range []func() error{f.reserve, f.addStart, f.addOutcomes} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return f.builder.Build()
}

func (p *pomdpx) nameSpaces() error {
	p.spec.States, p.spec.Actions = jointSpace(p.byRole[nextState]), jointSpace(p.byRole[action])
	p.spec.VisibleStates = p.visible
	if p.fullyObserved() {
		return nil
	}
	seen := slices.Concat(p.shown(), p.byRole[observation])
	if err := p.budget.limits.CheckCount("observations", jointSize(seen)); err != nil {
		return err
	}
	p.spec.Observations = jointSpace(seen)
	return nil
}

// reserve counts the transitions, so that too many are refused before any is stored.
func (f *flattener) reserve() error {
	rows := f.sizes[previousState] * f.sizes[action]
	least, most := f.moves.sizeRange()
	if err := f.budget.limits.CheckEntries(least * float64(rows)); err != nil {
		return err
	}
	if least == most {
		return f.builder.Reserve(int(most) * rows)
	}
	count := 0
	if err := f.eachRow(func(_ *step, moves []cell) error {
		count += len(moves)
		return f.budget.limits.CheckEntries(float64(count))
	}); err != nil {
		return err
	}
	return f.builder.Reserve(count)
}

// eachRow visits the distribution of the next state for each state and action.
func (f *flattener) eachRow(visit func(s *step, moves []cell) error) error {
	s, known := &step{}, make([]int32, f.sizes[action])
	for state := 0; state < f.sizes[previousState] && f.builder.Err() == nil; state++ {
		s[previousState] = state
		clear(known)
		for _, factor := range f.certain {
			factor.addTo(known, s)
		}
		for a := range known {
			s[action] = a
			moves, err := f.moves.expand(s, known[a])
			if err == nil {
				err = visit(s, moves)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *flattener) addStart() error {
	joint, err := (&product{role: previousState, factors: f.factors[previousState]}).expand(&step{}, 0)
	if err != nil {
		return err
	}
	start := make([]float64, f.sizes[previousState])
	for _, c := range joint {
		start[c.column] = c.value
	}
	f.builder.Start(start)
	if f.visible == 1 || f.fullyObserved() {
		return nil
	}
	first := make([]envs.Sensor, 0, len(start))
	for visible := range f.visible {
		sensor := f.builder.Sensor(envs.Reading{Observation: visible * f.sizes[observation], Prob: 1})
		for range f.hidden {
			first = append(first, sensor)
		}
	}
	f.builder.FirstSensors(first)
	return nil
}

func (f *flattener) addOutcomes() error {
	addMove := f.addObserved
	if f.fullyObserved() {
		addMove = f.addPlain
	}
	return f.eachRow(func(s *step, moves []cell) error {
		for _, move := range moves {
			s[nextState] = int(move.column)
			if err := addMove(s, move.value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *flattener) rewardOf(s *step) (sum float64) {
	for _, function := range f.factors[reward] {
		sum += function.rowFor(s).sum
	}
	return sum
}

// addPlain adds a move of an MDP, in which observations matter only for what they pay.
func (f *flattener) addPlain(s *step, prob float64) (err error) {
	sights := []cell{{0, 1}}
	if f.paysBySight {
		sights, err = f.sights.expand(s, 0)
	}
	for _, sight := range sights {
		s[observation] = int(sight.column)
		f.builder.Add(s[previousState], s[action], envs.Outcome{Next: s[nextState], Prob: prob * sight.value, Reward: f.rewardOf(s)})
	}
	return err
}

func (f *flattener) addObserved(s *step, prob float64) error {
	outcome := envs.Outcome{Next: s[nextState], Prob: prob}
	recent := &f.recent[s[action]]
	if !f.reusable || !f.stillApplies(recent, s) {
		if err := f.findReadings(s); err != nil {
			return err
		}
		outcome.Reward, _ = takeCommonReward(f.readings)
		recent.sensor = f.builder.Sensor(f.readings...)
	}
	if !f.paysBySight {
		outcome.Reward = f.rewardOf(s)
	}
	outcome.Sensor = recent.sensor
	f.builder.Add(s[previousState], s[action], outcome)
	return nil
}

// stillApplies reports whether the recent sensor is this step's too, and records
// what decides that for the next call.
func (f *flattener) stillApplies(recent *recentSensor, s *step) bool {
	visible := int(uint32(s[nextState]) / uint32(f.hidden))
	same := recent.rows != nil && recent.visible == visible
	recent.visible = visible
	if recent.rows == nil {
		recent.rows = make([]int32, len(f.sights.factors))
	}
	for i, factor := range f.sights.factors {
		number := factor.rowNumber(s)
		same, recent.rows[i] = same && recent.rows[i] == number, number
	}
	return same
}

func (f *flattener) findReadings(s *step) error {
	sights, err := f.sights.expand(s, 0)
	if err != nil {
		return err
	}
	f.readings = f.readings[:0]
	first := s[nextState] / f.hidden * f.sizes[observation]
	for _, sight := range sights {
		reading := envs.Reading{Observation: first + int(sight.column), Prob: sight.value}
		if f.paysBySight {
			s[observation] = int(sight.column)
			reading.Reward = f.rewardOf(s)
		}
		f.readings = append(f.readings, reading)
	}
	return f.budget.spend(len(sights))
}
