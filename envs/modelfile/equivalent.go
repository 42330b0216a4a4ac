package modelfile

import (
	"fmt"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// equivalent is a model with the same optimum as another, using only what the
// classic formats have: T(s, a, s'), O(a, s', z) and R(s, a, s', z). Each rewrite
// removes one feature that they lack, and leaves a note.
type equivalent struct {
	*envs.Model
	format   Format
	meter    envs.Meter
	original *envs.Model
	leadIn   int   // the state that withLeadIn adds, or -1
	copied   []int // the states of which the last ones are copies
	notes    []string
	marks    []string // lines that tell our own reader which rewrites to undo

	names struct{ states, actions, observations []string }
	// renamed lists the names that the format cannot hold, beside their stand-ins.
	renamed []string
}

func newEquivalent(m *envs.Model, format Format, meter envs.Meter) (*equivalent, error) {
	if format == MDP && !m.IsMDP() {
		return nil, envs.Invalidf("a .mdp file cannot hold observations: write this POMDP as .pomdp or .json")
	}
	e := &equivalent{Model: m, format: format, meter: meter, original: m, leadIn: -1}
	for _, rewrite := range []func() (*envs.Model, error){
		e.withPositiveDiscount, e.withoutHorizon, e.withoutMask, e.withoutEndings,
		e.withObservations, e.withLeadIn, e.withOneSensorPerArrival, e.withoutDuplicates,
	} {
		var err error
		if e.Model, err = rewrite(); err != nil {
			return nil, fmt.Errorf("cannot write this model as .%s (.json holds every model): %w", format, err)
		}
	}
	e.noteLosses()
	return e, e.chooseNames()
}

func (e *equivalent) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.notes, note) {
		e.notes = append(e.notes, note)
	}
}

// needsLeadIn reports whether reset tells the agent something that the file cannot.
func (e *equivalent) needsLeadIn() bool {
	start := e.Start().States
	if e.IsMDP() {
		return e.format == POMDP && len(start) > 1
	}
	return slices.ContainsFunc(start, func(state int32) bool {
		return !slices.Equal(e.FirstReadings(int(state)), e.FirstReadings(int(start[0])))
	})
}

// withPositiveDiscount gives weight to the step that a lead-in would push to second place.
func (e *equivalent) withPositiveDiscount() (*envs.Model, error) {
	if e.Discount != 0 || !e.needsLeadIn() {
		return e.Model, nil
	}
	e.note("discount 0 is written as one step at discount 0.5")
	d := derive(e.Model, e.meter)
	d.spec.Discount, d.spec.Horizon = 0.5, 1
	return d.buildEach(func(_, _ int, t envs.Transition) envs.Outcome { return d.outcome(t) })
}

func (e *equivalent) withoutHorizon() (*envs.Model, error) {
	const advice = "set the horizon to none, and give it to the solver instead"
	states, horizon := e.States.Len(), e.Horizon
	switch {
	case horizon == 0:
		return e.Model, nil
	case !e.IsMDP() && e.Discount == 1:
		return nil, envs.WithOptions(
			envs.Invalidf("the format has no horizon, and without one most solvers refuse a POMDP at discount 1: "+advice), "horizon")
	case float64(max(e.Entries(), states*e.Actions.Len()))*float64(horizon) > float64(maxDerivedEntries(e.Model)):
		return nil, envs.WithOptions(
			envs.Invalidf("the format has no horizon, and %d copies of the model are too many: "+advice, horizon), "horizon")
	}
	e.note(
		"the format has no horizon, so each state has a copy for each of the %d steps (a horizon of none writes the infinite-horizon problem)",
		horizon)
	d := derive(e.Model, e.meter)
	d.origin = func(state int) int { return state % states }
	d.spec.States = resizedSpace(e.States, states*horizon, func(state int) string {
		return fmt.Sprintf("%s-step%d", d.from.States.Name(state%states), state/states)
	})
	return d.buildEach(func(state, _ int, t envs.Transition) envs.Outcome {
		outcome, taken := d.outcome(t), state/states+1
		outcome.Next += min(taken, horizon-1) * states
		outcome.Terminated = outcome.Terminated || taken == horizon
		return outcome
	})
}

func (e *equivalent) withoutMask() (*envs.Model, error) {
	if !e.Masked() {
		return e.Model, nil
	}
	substitute, entries := make([]int, e.States.Len()), 0
	for state := range substitute {
		for !e.Offers(state, substitute[state]) {
			substitute[state]++
		}
		entries += len(e.Transitions(state, substitute[state])) * e.Actions.Len()
	}
	if entries > maxDerivedEntries(e.Model) {
		return nil, envs.Invalidf("the format offers every action in every state, which would take %d transitions", entries)
	}
	e.note("an action that a state does not offer does there what the first one that it offers does")
	d := derive(e.Model, e.meter)
	return d.build(func(state, action int) {
		source := action
		if !e.Offers(state, action) {
			source = substitute[state]
		}
		for _, t := range e.Transitions(state, source) {
			d.builder.Add(state, action, d.outcome(t))
		}
	})
}

const meanNote = "where the format has one reward for outcomes that pay differently, it is their mean"

func (e *equivalent) withoutEndings() (*envs.Model, error) {
	notAbsorbing := make([]bool, e.States.Len()) // false where every action stays for nothing
	for t := range transitionsOf(e.Model) {
		if int(t.Next) != t.state || t.Reward != 0 || hasRewards(readingsOf(e.Model, t.Transition)) {
			notAbsorbing[t.state] = true
		}
	}
	if !anyTransition(e.Model, func(t edge) bool { return t.Terminated() && notAbsorbing[t.Next] }) {
		return e.Model, nil
	}
	e.note("a step that ends the episode leads to an added state, which keeps the agent and pays nothing")
	d := derive(e.Model, e.meter)
	ended := d.addState("ended")
	return d.build(func(state, action int) {
		if state == ended {
			d.builder.Add(state, action, envs.Outcome{Next: ended, Prob: 1, Sensor: d.showing(0)})
			return
		}
		for _, t := range e.Transitions(state, action) {
			outcome := d.outcome(t)
			if t.Terminated() && notAbsorbing[t.Next] {
				outcome = envs.Outcome{Next: ended, Prob: t.Prob, Reward: meanReward(e.Model, t), Sensor: d.showing(0)}
				if hasRewards(readingsOf(e.Model, t)) {
					e.note(meanNote)
				}
			}
			d.builder.Add(state, action, outcome)
		}
	})
}

func (e *equivalent) withObservations() (*envs.Model, error) {
	if !e.IsMDP() || e.format != POMDP {
		return e.Model, nil
	}
	e.note("POMDP solvers refuse an MDP, so each state is given an observation of its own (.mdp has none)")
	e.marks = append(e.marks, fullyObservedMark)
	d := derive(e.Model, e.meter)
	d.spec.Observations = e.States
	d.first = func(state int) []envs.Reading { return []envs.Reading{{Observation: state, Prob: 1}} }
	return d.buildEach(func(_, _ int, t envs.Transition) envs.Outcome {
		outcome := d.outcome(t)
		outcome.Sensor = d.showing(outcome.Next)
		return outcome
	})
}

// withLeadIn adds a dummy first step, the lead-in, that does what reset does. Every reward then comes one
// step later, which dividing it by the discount makes up for.
func (e *equivalent) withLeadIn() (*envs.Model, error) {
	if !e.needsLeadIn() {
		if e.original.HasFirstObservation() {
			e.note("the first observation is left out, since it is the same for every start")
		}
		return e.Model, nil
	}
	e.note("the format has no first observation, so an added first step draws the start and shows it")
	if e.HasDiscount() && e.Discount < 1 {
		e.note("rewards are divided by the discount, to make up for the added step")
	}
	e.marks = append(e.marks, leadInMark)
	d := derive(e.Model, e.meter)
	lead, start, weight := d.addState("lead-in"), e.Start(), leadInWeight(e.Model)
	e.leadIn = lead
	d.start, d.first = envs.Certain(lead), nil
	return d.build(func(state, action int) {
		if state != lead {
			for _, t := range e.Transitions(state, action) {
				d.builder.Add(state, action, d.scaled(t, func(reward float64) float64 { return reward / weight }))
			}
			return
		}
		for i, next := range start.States {
			sensor := d.builder.Sensor(withoutRewards(e.FirstReadings(int(next)))...)
			d.builder.Add(lead, action, envs.Outcome{Next: int(next), Prob: start.Probs[i], Sensor: sensor})
		}
	})
}

func leadInWeight(m *envs.Model) float64 {
	if m.HasDiscount() {
		return m.Discount
	}
	return 1
}

// restarts reports whether an action can be written as a reset row.
func (e *equivalent) restarts(state, action int) bool {
	if e.format == POMDPX || !e.IsReset(state, action) {
		return false
	}
	start, transitions := e.Start(), e.Transitions(state, action)
	for i, t := range transitions {
		if i >= len(start.States) || t.Next != start.States[i] || t.Prob != start.Probs[i] {
			return false
		}
	}
	return len(transitions) == len(start.States)
}

// noteLosses names what the file lacks although the optimum does not depend on it.
func (e *equivalent) noteLosses() {
	if e.original.Advice != nil {
		e.note("the advisory action mask is left out")
	}
	if !e.HasDiscount() {
		e.note("the model has no discount, and other tools need one")
	}
	if e.Discount == 1 && e.format != MDP {
		e.note("APPL refuses discount 1")
	}
	if e.format == MDP && len(e.Start().States) > 1 && !startsUniformly(e.Model) {
		e.note("other tools take only a single state as an MDP's start, and this file gives probabilities")
	}
	if e.original.VisibleStates > 1 && !e.original.IsMDP() {
		e.note("fully observed variables become part of the observation, so APPL's policies for the two files differ in shape")
	}
	if anyTransition(e.Model, func(t edge) bool { return e.IsReset(t.state, t.action) && !e.restarts(t.state, t.action) }) {
		e.note("reset rows are written as numbers, so episodes of the file cannot be made to end on reset")
	}
	varies := func(t edge) bool {
		return t.Reward != e.Transitions(t.state, t.action)[0].Reward || hasRewards(readingsOf(e.Model, t.Transition))
	}
	if e.format == POMDPX && anyTransition(e.Model, varies) {
		e.note(meanNote)
	}
}

func startsUniformly(m *envs.Model) bool {
	start := m.Start()
	return len(start.States) == m.States.Len() && slices.Min(start.Probs) == slices.Max(start.Probs)
}
