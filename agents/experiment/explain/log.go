package explain

import (
	"encoding/binary"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Log counts how often an agent takes each action at each belief.
type Log struct {
	model         *envs.Model
	mostRemaining int // more remaining steps than this are not told apart
	byKey         map[string]*entry
	decisions     []*entry // in the order first seen
	key           []byte
	size          int // their memory, counted in probabilities
}

// entry is one action at beliefs that are alike, of which it keeps the first.
type entry struct {
	belief    envs.Belief
	remaining int
	action    int
	count     int
	weight    float64 // the discounts of the steps on which it was made, summed

	loss         envs.Bounds
	likelyLoss   float64 // the loss, if the best policies found were optimal
	better       int     // the action with the highest lower bound
	betterIsBest bool
}

// NewLog returns an empty log.
func NewLog(m *envs.Model) *Log {
	const negligible = 0.01 // a horizon's end that is discounted below this hardly changes a decision
	return &Log{model: m, mostRemaining: m.StepsUntil(negligible), byKey: map[string]*entry{}}
}

// Add counts a decision, with the discount of its step. A full log counts only those it has.
func (l *Log) Add(view *policy.View, action int, discount float64) {
	const largestLog, decisionSize = 1 << 20, 16
	remaining := l.model.Remaining(view.Steps)
	l.key = appendKey(l.key[:0], view.Belief, action, min(remaining, l.mostRemaining))
	d := l.byKey[string(l.key)]
	if d == nil {
		if l.size > largestLog {
			return
		}
		d = &entry{remaining: remaining, action: action}
		d.belief.Set(view.Belief)
		l.byKey[string(l.key)], l.decisions = d, append(l.decisions, d)
		l.size += decisionSize + len(view.Belief.States)
	}
	d.count++
	d.weight += discount
}

// appendKey appends a key that is equal for one action, with one tag, at beliefs that are alike.
func appendKey(key []byte, b envs.Belief, action, tag int) []byte {
	const parts = 100 // beliefs are alike if they agree when rounded to this many
	key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(action)), uint64(tag))
	for i, p := range b.Probs {
		if rounded := byte(p*parts + 0.5); rounded > 0 {
			key = append(binary.AppendUvarint(key, uint64(b.States[i])), rounded)
		}
	}
	if len(b.States) > parts { // every probability may have rounded to nothing
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(b.MostLikely())), uint64(len(b.States)))
	}
	return key
}
