package modelfile

import "slices"

// statement is the head of a T, O or R statement.
type statement struct {
	table  byte // 'T', 'O' or 'R'
	line   int
	fields [4]int // indices or every; those left out are every too
	given  int
}

func (c *cassandra) tableStatement() error {
	const lowerCase = 'a' - 'A'
	s := statement{table: c.word[0] &^ lowerCase, line: c.line, fields: [4]int{every, every, every, every}}
	c.advance()
	if !c.skip(':') {
		return c.colonAfter(string(s.table))
	}
	if c.transitions == nil {
		if err := c.beginTables(); err != nil {
			return err
		}
	}
	switch {
	case s.table == 'T':
		return c.readProbabilities(&s, c.transitions, &c.states)
	case s.table == 'R':
		return c.readRewards(&s)
	case c.sensors == nil:
		return errorAt(s.line, "O: needs an observations: line before it; without one the file is an MDP")
	}
	return c.readProbabilities(&s, c.sensors, &c.observations)
}

// readFields reads as many fields as are there. A colon may follow the last.
func (c *cassandra) readFields(s *statement, axes ...*axis) (err error) {
	for _, a := range axes {
		if s.fields[s.given], err = c.index(a); err != nil {
			return err
		}
		s.given++
		if !c.skip(':') {
			break
		}
	}
	return nil
}

func (c *cassandra) rowsOf(action, state int) span {
	states, actions := c.states.Len(), c.actions.Len()
	switch {
	case action == every && state == every:
		return span{0, states * actions, 1}
	case action == every:
		return span{state * actions, actions, 1}
	case state == every:
		return span{action, states, actions}
	}
	return span{state*actions + action, 1, 1}
}

func (c *cassandra) readProbabilities(s *statement, table *rowTable, columns *axis) error {
	if err := c.readFields(s, &c.actions, &c.states, columns); err != nil {
		return err
	}
	rows := c.rowsOf(s.fields[0], s.fields[1])
	switch {
	case s.given == 3:
		p, err := c.number(aProbability)
		if err != nil {
			return err
		}
		if s.fields[2] == every {
			return table.replace(rows, table.fill(p, s.line))
		}
		return table.set(rows, s.fields[2], p, s.line)
	case c.is("uniform"):
		c.advance()
		return table.replace(rows, table.fill(1/float64(table.width), s.line))
	case c.is("identity"):
		return c.readIdentity(s, table)
	case c.is("reset"):
		return c.readReset(s, rows)
	case s.given == 2:
		return c.readRows(s, aProbability, 1, table.width, func(_, line int) error {
			return table.replace(rows, table.list(c.values, line))
		})
	}
	return c.readRows(s, aProbability, c.states.Len(), table.width, func(state, line int) error {
		return table.replace(c.rowsOf(s.fields[0], state), table.list(c.values, line))
	})
}

func (c *cassandra) readIdentity(s *statement, table *rowTable) error {
	if s.given != 1 || table.width != c.states.Len() {
		return errorAt(c.line, "identity stands for a square matrix, so it cannot follow this %c:", s.table)
	}
	c.advance()
	for state := range table.width {
		if err := table.replace(c.rowsOf(s.fields[0], state), table.unitRow(state)); err != nil {
			return err
		}
	}
	return nil
}

func (c *cassandra) readReset(s *statement, rows span) error {
	if s.table != 'T' || s.given != 2 {
		return errorAt(c.line, `reset is allowed only as "T: action : state reset"`)
	}
	c.advance()
	switch {
	case c.resetEdit != 0:
	case c.start == nil:
		c.resetEdit = c.transitions.fill(1/float64(c.states.Len()), s.line)
	default:
		c.resetEdit = c.transitions.list(c.start, s.line)
	}
	return c.transitions.replace(rows, c.resetEdit)
}

// readRows reads a matrix, handing over each row in c.values with its line.
func (c *cassandra) readRows(s *statement, q quantity, rows, width int, use func(row, line int) error) error {
	for row := range rows {
		line := c.line
		c.values = c.values[:0]
		for range width {
			value, err := c.number(q)
			if err != nil && c.atStatement() {
				return errorAt(s.line, "%c: needs %d × %d numbers here, found %d", s.table, rows, width, row*width+len(c.values))
			}
			if err != nil {
				return err
			}
			c.values = append(c.values, value)
		}
		if err := use(row, line); err != nil {
			return err
		}
	}
	return nil
}

func (c *cassandra) readRewards(s *statement) error {
	axes := []*axis{&c.actions, &c.states, &c.states, &c.observations}
	if c.sensors == nil {
		axes = axes[:3]
	}
	if err := c.readFields(s, axes...); err != nil {
		return err
	}
	last := len(axes) - 1
	switch len(axes) - s.given {
	case 0:
		return c.readOneReward(s)
	case 1:
		return c.readRows(s, aReward, 1, axes[last].Len(), func(_, _ int) error {
			c.addRewardRow(s.fields, last)
			return nil
		})
	case 2:
		return c.readRows(s, aReward, c.states.Len(), axes[last].Len(), func(state, _ int) error {
			s.fields[last-1] = state
			c.addRewardRow(s.fields, last)
			return nil
		})
	}
	return errorAt(s.line, `R: in a POMDP needs a state after the action, as in "R: action : state : * : * reward"`)
}

func (c *cassandra) readOneReward(s *statement) error {
	if c.sensors == nil {
		c.skip('*') // some MDPs keep the field of the observation
	}
	line := c.line
	reward, err := c.number(aReward)
	if _, another := parseNumber(c.word); c.sensors == nil && err == nil && another && c.line == line {
		return errorAt(line, "R: has a fourth field, but without an observations: line the file is an MDP")
	}
	c.rewards.add(s.fields, reward)
	return err
}

// addRewardRow stores c.values as one rule for the whole row and the exceptions to it.
func (c *cassandra) addRewardRow(fields [4]int, position int) {
	usual := c.values[0]
	if slices.Contains(c.values, 0) {
		usual = 0
	}
	c.rewards.add(fields, usual)
	for i, reward := range c.values {
		if reward != usual {
			fields[position] = i
			c.rewards.add(fields, reward)
		}
	}
}
