package modelfile

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// TextLines reads lines as they come, in the encodings of [Text]. A line ends at LF, CR or
// both, and is handed over without waiting for what follows.
func TextLines(r io.Reader) *bufio.Scanner {
	buffered := bufio.NewReader(r)
	r = buffered
	if first, _ := buffered.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf { // the decoder waits for three bytes
		r = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	lines, afterCR := bufio.NewScanner(r), false
	lines.Split(func(data []byte, atEOF bool) (used int, line []byte, _ error) {
		if afterCR && bytes.HasPrefix(data, []byte("\n")) {
			used, data = 1, data[1:]
		}
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			afterCR = data[end] == '\r'
			return used + end + 1, AsUTF8(data[:end]), nil
		}
		if atEOF && len(data) > 0 {
			return used + len(data), AsUTF8(data), nil
		}
		return 0, nil, nil
	})
	return lines
}

// AsUTF8 reads what is not UTF-8 as Windows-1252. Real files declare that
// encoding, or its subset Latin-1, whichever of the two they hold.
func AsUTF8(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning
	}
	return text
}
