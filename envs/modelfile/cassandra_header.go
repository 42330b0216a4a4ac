package modelfile

import (
	"bytes"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

func (c *cassandra) readValues() error {
	c.costs = c.is("cost") || c.is("costs")
	if !c.costs && !c.is("reward") && !c.is("rewards") {
		return invalidModel("values: must be reward or cost, found %s", quote(c.word))
	}
	c.advance()
	return nil
}

// readAxis reads a count or a list of names.
func (c *cassandra) readAxis(a *axis) (err error) {
	things := a.kind + "s"
	if c.transitions != nil {
		return invalidModel("%s: must come before the first T, O or R", things)
	}
	if c.atCount() {
		*a.Space, err = countedSpace(things, c.word, c.limits)
		c.advance()
		return err
	}
	var names []string
	for line := c.line; !c.atStatement(); c.advance() {
		// "start" is a common name; the other headers are not.
		if c.line > line && !c.is("start") && slices.ContainsFunc(headerKeywords, c.is) {
			return errorAt(c.line, "expected a colon after %s", quote(c.word))
		}
		if c.at('*') {
			return errorAt(c.line, `"*" cannot be part of a name`)
		}
		names, line = append(names, string(AsUTF8(c.word))), c.line
	}
	return a.name(names, c.limits, c.notation)
}

// atCount tells a count from a list of names that starts with a number.
func (c *cassandra) atCount() bool {
	if _, isNumber := parseNumber(c.word); !isNumber {
		return false
	}
	ahead := c.lexer
	ahead.advance()
	_, numberFollows := parseIndex(ahead.word)
	return ahead.atStatement() || ahead.line > c.line && !numberFollows
}

// index reads a name, an index or the wildcard.
func (c *cassandra) index(a *axis) (int, error) {
	if c.skip('*') {
		return every, nil
	}
	if index, ok := parseIndex(c.word); ok && index < a.Len() && !a.HasNames() { // most of a large file
		c.advance()
		return index, nil
	}
	if c.done() || c.at(':') {
		return 0, invalidModel("the %s is missing", a.kind)
	}
	line := c.line
	if signed := c.word[0] == '+' || c.word[0] == '-'; signed && a.notation == nil && !a.IsName(string(AsUTF8(c.word))) {
		return 0, atLine(line, a.unknownMember(string(c.word))) // a value, where a field is missing
	}
	member, err := a.resolve(AsUTF8(c.word), place{offset: c.next - len(c.word)})
	c.advance()
	return member, atLine(line, err)
}

func (c *cassandra) readStart() error {
	include, exclude := c.is("include"), c.is("exclude")
	if include || exclude {
		c.advance()
	}
	if err := c.colonAfter("start"); err != nil {
		return err
	}
	if c.states.Len() == 0 || c.resetEdit != 0 {
		return invalidModel("start: must come after states: and before any reset")
	}
	words := 0
	for ahead := c.lexer; !ahead.atStatement(); ahead.advance() {
		words++
	}
	isName := c.states.IsName(string(AsUTF8(c.word)))
	_, isIndex := parseIndex(c.word)
	_, isNumber := parseNumber(c.word)
	switch {
	case include || exclude:
		return c.readStartSet(exclude)
	case c.is("uniform") && !isName:
		c.advance()
		return nil
	case words == 1 && (isName || isIndex && (c.states.Len() > 1 || c.at('0'))):
		return c.readStartSet(false)
	case isNumber || numberAdvice(c.word) != "" && !isName:
		return c.readStartVector(words)
	}
	return c.readStartSet(false)
}

func (c *cassandra) readStartVector(words int) error {
	for range words {
		p, err := c.number(aProbability)
		if err != nil {
			return err
		}
		c.start = append(c.start, p)
	}
	if words != c.states.Len() {
		return invalidModel("the start has %d probabilities, but there are %d states", words, c.states.Len())
	}
	if sum := vec.Sum(c.start); !envs.SumsToOne(sum) {
		return invalidModel("the start sums to %.9g, not 1", sum)
	}
	return nil
}

// readStartSet makes the start uniform over the listed states, or over the others.
func (c *cassandra) readStartSet(exclude bool) error {
	listed := make([]bool, c.states.Len())
	for !c.atStatement() {
		if c.at('*') {
			return errorAt(c.line, `start: takes states, not "*": write "start: uniform"`)
		}
		state, err := c.index(&c.states)
		if err != nil {
			return err
		}
		listed[state] = true
	}
	c.start = make([]float64, len(listed))
	for state := range listed {
		if listed[state] != exclude {
			c.start[state] = 1
		}
	}
	if vec.Normalise(c.start) == 0 {
		return invalidModel("start: leaves no state to start in")
	}
	return nil
}

// beginTables makes the tables, once their sizes are known to be allowed.
func (c *cassandra) beginTables() error {
	for _, a := range []axis{c.states, c.actions} {
		if a.Len() == 0 {
			return invalidModel("expected a line that gives the %ss: before any T, O or R", a.kind)
		}
	}
	if err := c.limits.CheckRows(c.states.Len(), c.actions.Len()); err != nil {
		return err
	}
	rows := c.states.Len() * c.actions.Len()
	const mostReserved = 1 << 18
	likelyEdits := func(keyword string) int { return min(bytes.Count(c.data, []byte(keyword)), mostReserved) }
	shared := &budget{limits: c.limits}
	c.transitions = newRowTable(rows, c.states.Len(), likelyEdits("T"), shared)
	if c.observations.Len() > 0 {
		c.sensors = newRowTable(rows, c.observations.Len(), likelyEdits("O"), shared)
	}
	return nil
}
