package modelfile

import (
	"bytes"
	"cmp"
	"html"
	"math"
	"slices"
	"unicode"

	"github.com/beliefgym/beliefgym/envs"
)

// FromVersion1 rewrites a file from a database of version 1, so that [Read] gives the
// model that it stood for there. It returns nil if the file needs no change.
func FromVersion1(file []byte) ([]byte, error) {
	unlimited := envs.Limits{States: math.MaxInt32, Entries: math.MaxInt32} // it passed its server's limits
	data := Text(file)
	format := formatOfContent(data)
	old := &version1Notation{}
	meant, err := readAs(data, format, unlimited, old)
	if err != nil || !old.needed {
		return nil, err
	}
	keepsMeaning := func(file []byte) bool {
		m, err := Read(file, unlimited)
		return err == nil && sameModel(m, meant)
	}
	if keepsMeaning(file) {
		return nil, nil
	}
	// Editing the text keeps the hash even where an export would round a long row anew.
	if edited := old.withNames(data, format); keepsMeaning(edited) {
		return edited, nil
	}
	var exported bytes.Buffer
	err = Write(&exported, meant, JSON)
	return exported.Bytes(), err
}

// version1Notation is the notation of version 1: a word is a name if it can be, or else an index.
type version1Notation struct {
	needed  bool
	indices []reference // the words that were no names
}

func (n *version1Notation) choose(r reference) (int, error) {
	n.needed = true
	if !r.IsName(r.word) {
		n.indices = append(n.indices, r)
	}
	return r.member, nil
}

// withNames puts a name in place of each index.
func (n *version1Notation) withNames(data []byte, format Format) []byte {
	escape, ending := func(name string) string { return name }, ""
	switch format { // offsets are into the text that the format's reader parses
	case JSON:
		data, _ = PlainJSON(data) // it has been read
		escape = func(name string) string { name = quoteJSON(name); return name[1 : len(name)-1] }
	case POMDPX:
		data, escape = plainXML(data), html.EscapeString
	default:
		ending = "\n" + byNameMark + "\n"
	}
	var edited []byte
	copied := 0
	slices.SortFunc(n.indices, func(x, y reference) int { return cmp.Or(x.offset-y.offset, x.skip-y.skip) })
	for _, r := range slices.Compact(n.indices) {
		at := startOfWord(data, r.offset, r.skip)
		if at < copied || !bytes.HasPrefix(data[at:], []byte(r.word)) {
			return nil // it is written with escapes
		}
		edited = append(append(edited, data[copied:at]...), escape(r.Name(r.member))...)
		copied = at + len(r.word)
	}
	return slices.Concat(edited, data[copied:], []byte(ending))
}

func startOfWord(data []byte, offset, skip int) int {
	rest := bytes.TrimLeftFunc(data[offset:], unicode.IsSpace)
	for range skip {
		rest = bytes.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) })
		rest = bytes.TrimLeftFunc(rest, unicode.IsSpace)
	}
	return len(data) - len(rest)
}
