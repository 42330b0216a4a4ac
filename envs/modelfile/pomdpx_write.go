package modelfile

import (
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// pomdpxWriter writes a flat model: one variable of each kind.
type pomdpxWriter struct {
	printer
	*equivalent
}

func writePOMDPX(p printer, e *equivalent) {
	w := pomdpxWriter{p, e}
	w.text(`<?xml version="1.0" encoding="UTF-8"?>`, "\n")
	for _, line := range e.comments() {
		w.text("<!-- ", strings.ReplaceAll(line, "--", "- - "), " -->\n")
	}
	w.text(`<pomdpx version="1.0" id="beliefgym" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`,
		` xsi:noNamespaceSchemaLocation="pomdpx.xsd">`, "\n")
	if e.HasDiscount() {
		w.text("<Discount>", decimal(e.Discount), "</Discount>\n")
	}
	w.variables()
	all := sections()
	w.table(all[0], "state_0", "null", func() { w.entry("-", "ProbTable", strings.Join(denseStart(e.Model), " ")) })
	w.table(all[1], "state_1", "action state_0", w.transitions)
	if !e.IsMDP() {
		w.table(all[2], "observation", "action state_1", func() { e.eachArrival(w.observations) })
	}
	w.table(all[3], "reward", "action state_0", w.rewards)
	w.text("</pomdpx>\n")
}

func (w pomdpxWriter) variables() {
	declare := func(element, attributes string, values []string) {
		w.text("  <", element, " ", attributes, "><ValueEnum>", strings.Join(values, " "), "</ValueEnum></", element, ">\n")
	}
	w.text("<Variable>\n")
	declare("StateVar", `vnamePrev="state_0" vnameCurr="state_1" fullyObs="`+strconv.FormatBool(w.IsMDP())+`"`, w.names.states)
	if !w.IsMDP() {
		declare("ObsVar", `vname="observation"`, w.names.observations)
	}
	declare("ActionVar", `vname="action"`, w.names.actions)
	w.text("  <RewardVar vname=\"reward\"/>\n</Variable>\n")
}

func (w pomdpxWriter) table(s section, variable, parents string, entries func()) {
	w.text("<", s.name, "><", s.function, ">\n  <Var>", variable, "</Var><Parent>", parents, "</Parent>\n  <Parameter type=\"TBL\">\n")
	entries()
	w.text("  </Parameter>\n</", s.function, "></", s.name, ">\n")
}

func (w pomdpxWriter) entry(instance, table, numbers string) {
	w.text("    <Entry><Instance>", instance, "</Instance><", table, ">", numbers, "</", table, "></Entry>\n")
}

func (w pomdpxWriter) transitions() {
	for t := range transitionsOf(w.Model) {
		w.entry(w.names.actions[t.action]+" "+w.names.states[t.state]+" "+w.names.states[t.Next], "ProbTable", probability(t.Prob))
	}
}

func (w pomdpxWriter) observations(action, next string, readings []envs.Reading) {
	for _, r := range readings {
		w.entry(action+" "+next+" "+w.names.observations[r.Observation], "ProbTable", probability(r.Prob))
	}
}

func (w pomdpxWriter) rewards() {
	for state, stateName := range w.names.states {
		for action, actionName := range w.names.actions {
			if reward := w.Reward(state, action); reward != 0 || state+action == 0 {
				w.entry(actionName+" "+stateName, "ValueTable", decimal(reward))
			}
		}
	}
}
