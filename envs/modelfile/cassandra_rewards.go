package modelfile

import "slices"

// rewardRules holds R statements as they were written, since the table that they
// describe, by action, state, next state and observation, is too large to fill.
// A cell is looked up once for each arrangement of wildcards that the file uses.
type rewardRules struct {
	rules map[rewardKey]rewardRule
	count int
	// patterns has the arrangements in use, by the last field that each names.
	patterns [4][]rewardKey
}

// rewardKey holds indices, and every for a wildcard. In a pattern the indices are
// 0, so that a bitwise or lays the pattern over a cell.
type rewardKey [4]int32

type rewardRule struct {
	reward float64
	order  int // the last rule to cover a cell wins; 0 for no rule
}

// The fields of an R statement.
const (
	actionField = iota
	stateField
	nextField
	observationField
)

func (r *rewardRules) add(fields [4]int, reward float64) {
	var key, pattern rewardKey
	last := actionField
	for field, index := range fields {
		key[field], pattern[field] = int32(index), int32(min(index, 0))
		if index != every {
			last = field
		}
	}
	if !slices.Contains(r.patterns[last], pattern) {
		r.patterns[last] = append(r.patterns[last], pattern)
	}
	if r.rules == nil {
		r.rules = map[rewardKey]rewardRule{}
	}
	r.count++
	r.rules[key] = rewardRule{reward, r.count}
}

// refine takes the rule that wins on the fields before this one, and returns the
// rule that wins once this field is known too.
func (r *rewardRules) refine(winner rewardRule, field int, cell rewardKey) rewardRule {
	for _, p := range r.patterns[field] {
		key := rewardKey{cell[0] | p[0], cell[1] | p[1], cell[2] | p[2], cell[3] | p[3]}
		if rule := r.rules[key]; rule.order > winner.order {
			winner = rule
		}
	}
	return winner
}

func (r *rewardRules) nameObservations() bool { return len(r.patterns[observationField]) > 0 }
