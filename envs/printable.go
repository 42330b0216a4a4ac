package envs

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes line breaks, terminal control codes and changes of writing
// direction, so that a name from a user's model stays one line of plain text.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
