package modelfile

import (
	"errors"
	"fmt"
	"strconv"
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
