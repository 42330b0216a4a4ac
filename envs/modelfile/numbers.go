package modelfile

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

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

// parseNumber reads a finite decimal number, whose minus sign may be a typeset one.
func parseNumber(word []byte) (float64, bool) {
	if rest, typeset := bytes.CutPrefix(word, []byte("−")); typeset {
		word = append([]byte("-"), rest...)
	}
	number, err := strconv.ParseFloat(string(word), 64)
	return number, err == nil && !slices.ContainsFunc(word, isNotDecimal)
}

// isNotDecimal finds the letters of what strconv also reads, such as inf and 0x1p3.
func isNotDecimal(c byte) bool { return c > '9' && c != 'e' && c != 'E' }

// numberAdvice says why a word that was meant as a number is not one.
func numberAdvice(word []byte) string {
	isNumberBut := func(odd, usual string) bool {
		_, ok := parseNumber(bytes.Replace(word, []byte(odd), []byte(usual), 1))
		return ok && bytes.Contains(word, []byte(odd))
	}
	switch {
	case isNumberBut(",", ".") && !bytes.HasSuffix(word, []byte(",")):
		return " (a decimal comma is ambiguous: write a decimal point)"
	case bytes.ContainsAny(word, ",;"):
		return " (separate numbers with spaces, and write no comma inside one)"
	case isNumberBut("/", "") || isNumberBut("%", ""):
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
	if !ok {
		return 0, invalidModel("expected %s, found %s%s", q.name, quote(word), numberAdvice(word))
	}
	return number, q.check(number)
}

func (q quantity) check(number float64) error {
	if number < q.least || number > q.most {
		return invalidModel("%s must lie between %g and %g, found %v", q.name, q.least, math.Floor(q.most), number)
	}
	return nil
}
