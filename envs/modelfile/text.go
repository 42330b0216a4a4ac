package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beliefgym/beliefgym/envs"
)

// Text turns a file that starts with a byte-order mark, UTF-8 or UTF-16, into
// plain UTF-8. It returns any other file as it is.
func Text(data []byte) []byte {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data // spares a copy
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad input becomes U+FFFD
	return text
}

// asUTF8 reads what is not UTF-8 as Windows-1252. Real files declare that
// encoding, or its subset Latin-1, whichever of the two they hold.
func asUTF8(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning
	}
	return text
}

// quote shows a piece of a user's file in a message.
func quote[T string | []byte](text T) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(string(text[:longest])) + "…"
	}
	return strconv.Quote(string(text))
}

func errorAt(line int, format string, args ...any) error {
	return &envs.Error{Code: envs.InvalidModel, Line: line, Message: fmt.Sprintf(format, args...)}
}

// atLine places an error that has no line yet, as a fault of the file.
func atLine(line int, err error) error {
	known, ok := errors.AsType[*envs.Error](err)
	if !ok || known.Line > 0 {
		return err
	}
	if known.Code == envs.LimitExceeded {
		return &envs.Error{Code: known.Code, Line: line, Message: known.Message}
	}
	return errorAt(line, "%s", known.Message)
}

// label is a member of a space as messages show it: a quoted name or an index.
func label(space envs.Space, index int) string {
	if space.HasNames() {
		return quote(space.Name(index))
	}
	return strconv.Itoa(index)
}

// parseIndex reads a word made only of digits.
func parseIndex(word []byte) (index int, ok bool) {
	const mostDigits = 18
	for _, c := range word {
		if c-'0' > 9 {
			return 0, false
		}
		index = index*10 + int(c-'0')
	}
	return index, len(word) > 0 && len(word) <= mostDigits
}

// parseNumber reads a finite decimal number. Up to 15 plain digits, one division
// of exact integers gives the correctly rounded value, far sooner than strconv.
func parseNumber(word []byte) (float64, bool) {
	const exactDigits = 15
	digits, scale, point := int64(0), int64(1), false
	if len(word) == 0 || len(word) > exactDigits {
		return parseAnyNumber(word)
	}
	for _, c := range word {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
			if point {
				scale *= 10
			}
		case c == '.' && !point && len(word) > 1:
			point = true
		default:
			return parseAnyNumber(word)
		}
	}
	return float64(digits) / float64(scale), true
}

func parseAnyNumber(word []byte) (float64, bool) {
	if rest, typeset := bytes.CutPrefix(word, []byte("−")); typeset {
		word = append([]byte("-"), rest...)
	}
	for _, c := range word {
		if c-'0' > 9 && strings.IndexByte(".+-eE", c) < 0 {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(string(word), 64)
	return number, err == nil
}

const decimalCommaAdvice = "a decimal comma is ambiguous: write a decimal point"

// numberAdvice says why a word that was meant as a number is not one.
func numberAdvice(word []byte) string {
	_, isDecimal := parseNumber(bytes.Replace(word, []byte(","), []byte("."), 1))
	switch {
	case isDecimal && !bytes.HasSuffix(word, []byte(",")):
		return " (" + decimalCommaAdvice + ")"
	case bytes.ContainsAny(word, ",;"):
		return " (separate numbers with spaces, and write no comma inside one)"
	case bytes.ContainsAny(word, "/%"):
		return " (write it as a decimal)"
	}
	return ""
}

// A quantity is a kind of number, with the range in which it must lie.
type quantity struct {
	name        string
	least, most float64
}

var (
	aDiscount    = quantity{"a discount", 0, 1}
	aProbability = quantity{"a probability", 0, 1.001} // the sum of a row may be rounded up as far
	aReward      = quantity{"a reward", -envs.MaxReward, envs.MaxReward}
)

func (q quantity) parse(word []byte) (float64, error) {
	number, ok := parseNumber(word)
	switch {
	case !ok:
		return 0, errorAt(0, "expected %s, found %s%s", q.name, quote(word), numberAdvice(word))
	case number < q.least || number > q.most:
		return 0, errorAt(0, "%s must lie between %g and %g, found %v", q.name, q.least, math.Floor(q.most), number)
	}
	return number, nil
}

// namedSpace makes a space of names, which must be distinct.
func namedSpace(things string, names []string, limits envs.Limits) (envs.Space, error) {
	if len(names) == 0 {
		return envs.Space{}, errorAt(0, "the list of %s is empty", things)
	}
	if err := limits.CheckCount(things, float64(len(names))); err != nil {
		return envs.Space{}, err
	}
	space := envs.Named(names...)
	for i, name := range names {
		if first, _ := space.Lookup(name); first != i {
			return envs.Space{}, errorAt(0, "%s is listed twice among the %s", quote(name), things)
		}
	}
	return space, nil
}

// countedSpace makes a space from the number of its members.
func countedSpace(things string, word []byte, limits envs.Limits) (envs.Space, error) {
	count, ok := parseNumber(word)
	if !ok || count < 1 || count != math.Trunc(count) {
		return envs.Space{}, errorAt(0, "the number of %s must be a whole number from 1 up, found %s", things, quote(word))
	}
	if err := limits.CheckCount(things, count); err != nil {
		return envs.Space{}, err
	}
	return envs.Numbered(int(count)), nil
}

// unknownMember is the error for a word that is not in a space.
func unknownMember(kind string, space envs.Space, word string) error {
	const mostSearched = 5000
	advice := ""
	if space.HasNames() && space.Len() <= mostSearched {
		advice = envs.Suggest(word, space.Names())
	}
	if _, isIndex := parseIndex([]byte(word)); isIndex || !space.HasNames() {
		advice = fmt.Sprintf(": indices run from 0 to %d", space.Len()-1)
	}
	return errorAt(0, "unknown %s %s%s", kind, quote(word), advice)
}

func checkStart(states envs.Space, probs []float64) error {
	if len(probs) != states.Len() {
		return errorAt(0, "the start has %d probabilities, but there are %d states", len(probs), states.Len())
	}
	sum := 0.0
	for _, p := range probs {
		sum += p
	}
	if !envs.SumsToOne(sum) {
		return errorAt(0, "the start sums to %.9g, not 1", sum)
	}
	return nil
}

func uniform(size int) []float64 { return slices.Repeat([]float64{1 / float64(size)}, size) }
