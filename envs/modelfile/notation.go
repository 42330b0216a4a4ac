package modelfile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

// With "states: 1 2 3", a 1 in the body may be the first state's name or the second's
// index. A file is therefore read in one notation throughout: by name or by index.

// confusable reports whether some member's name is the index of another.
func confusable(names []string) bool {
	for i, name := range names {
		if index, ok := parseIndex([]byte(name)); ok && index != i && index < len(names) {
			return true
		}
	}
	return false
}

// reference is a word that stands for a member of a space with confusable names.
type reference struct {
	*axis
	word   string
	member int // the one with this name or, failing that, this index
	place
}

// place is where a word stands: after skip other words from an offset in the file.
type place struct {
	offset, skip int
	quoted       bool // in quotes, where an index could have been written as a number
}

func (r reference) String() string { return r.kind + " " + quote(r.word) }

// A notation says which member a reference stands for.
type notation interface {
	choose(reference) (member int, err error)
}

// trialNotation reads a file by name or by index.
type trialNotation struct {
	byIndex   bool
	ambiguous string // the first reference that has another meaning in the other notation
	violation string // the first that has none in this one

	model *envs.Model
	err   error
}

func (n *trialNotation) choose(r reference) (int, error) {
	isName := r.IsName(r.word)
	index, isIndex := parseIndex([]byte(r.word))
	isIndex = isIndex && index < r.Len() && (!isName || !r.quoted || index == r.member)
	switch {
	case n.byIndex && !isIndex:
		return 0, n.refuse(r, "a name")
	case n.byIndex:
		return index, nil
	case !isName:
		return 0, n.refuse(r, "an index")
	case isIndex && index != r.member && n.ambiguous == "":
		n.ambiguous = r.String()
	}
	return r.member, nil
}

func (n *trialNotation) refuse(r reference, only string) error {
	if n.violation == "" {
		n.violation = fmt.Sprintf("%s can only be %s", r, only)
	}
	return invalidModel("%s", n.violation)
}

func tryNotation(read func(notation) (*envs.Model, error), byIndex bool) *trialNotation {
	n := &trialNotation{byIndex: byIndex}
	if n.model, n.err = read(n); n.err == nil && n.violation != "" {
		n.model, n.err = nil, invalidModel("%s", n.violation)
	}
	return n
}

func (n *trialNotation) line() int {
	if known, ok := errors.AsType[*envs.Error](n.err); ok {
		return known.Line
	}
	return 0
}

// Comments by which a file in Cassandra's format states its notation.
const (
	byNameMark  = "# beliefgym: numbers are names"
	byIndexMark = "# beliefgym: numbers are indices"
)

// readInOneNotation takes whichever notation makes the file a model. Where both do,
// JSON and POMDPX mean names. Cassandra's format has no such rule, and its writers differ.
func readInOneNotation(data []byte, format Format, limits envs.Limits) (*envs.Model, error) {
	read := func(n notation) (*envs.Model, error) { return readAs(data, format, limits, n) }
	marked := func(mark string) bool { return format == POMDP && bytes.Contains(data, []byte(mark)) }
	names := tryNotation(read, false)
	if names.ambiguous == "" && names.violation == "" || names.err == nil && format != POMDP {
		return names.model, names.err
	}
	if marked(byNameMark) && !marked(byIndexMark) || envs.CodeOf(names.err) == envs.LimitExceeded {
		return names.model, names.err
	}
	indices := tryNotation(read, true)
	switch {
	case marked(byIndexMark) && !marked(byNameMark), envs.CodeOf(indices.err) == envs.LimitExceeded:
		return indices.model, indices.err
	case names.violation != "" && indices.violation != "":
		return nil, errorAt(names.line(), "%s, but on line %d %s: where names are numbers, use names throughout, or indices throughout",
			names.violation, indices.line(), indices.violation)
	case names.violation != "", names.err != nil && indices.err == nil:
		return indices.model, indices.err
	case names.err == nil && indices.err == nil && !sameModel(names.model, indices.model):
		return nil, invalidModel("the file is ambiguous, since %s is both a name and another's index, and the two readings give different models: "+
			"add the line %q or %q", names.ambiguous, byNameMark, byIndexMark)
	}
	return names.model, names.err
}

// sameModel also compares what a hash leaves out, such as names and reset rows.
func sameModel(a, b *envs.Model) bool {
	digest := func(m *envs.Model) []byte {
		sum := sha256.New()
		_ = Write(sum, m, JSON) // JSON takes any model, and a hash never fails to write
		return sum.Sum(nil)
	}
	return a.Hash() == b.Hash() && bytes.Equal(digest(a), digest(b))
}
