package modelfile

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// lexer splits Cassandra's text into words. ':' and '*' are words by themselves.
// A copy of it looks ahead.
type lexer struct {
	data []byte
	next int // where the search for the next word starts

	word []byte // empty at the end of the file
	line int
}

func newLexer(data []byte) lexer {
	l := lexer{data: data, line: 1}
	l.advance()
	return l
}

func (l *lexer) advance() {
	data, i := l.data, l.next
	for i < len(data) {
		c := data[i]
		switch {
		case c == ' ':
			i++
		case c == ':' || c == '*':
			l.word, l.next = data[i:i+1], i+1
			return
		case c < ' ':
			i++
			if c == '\n' || c == '\r' && (i == len(data) || data[i] != '\n') {
				l.line++
			}
		case c == '#':
			for i < len(data) && data[i] != '\n' && data[i] != '\r' {
				i++
			}
		case c >= utf8.RuneSelf && wideSpace(data[i:]) > 0:
			i += wideSpace(data[i:])
		default:
			end := wordEnd(data, i+1)
			l.word, l.next = data[i:end], end
			return
		}
	}
	l.word, l.next = nil, i
}

func wordEnd(data []byte, i int) int {
	const separators uint64 = 1<<(' '+1) - 1 | 1<<'#' | 1<<'*' | 1<<':'
	for ; i < len(data); i++ {
		if c := data[i]; c < 64 && separators>>c&1 != 0 || c >= utf8.RuneSelf && wideSpace(data[i:]) > 0 {
			break
		}
	}
	return i
}

// wideSpace is the length of the non-ASCII space that starts the text, such as
// the no-break space of text copied from a web page, or 0.
func wideSpace(text []byte) int {
	if r, size := utf8.DecodeRune(text); unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' {
		return size
	}
	return 0
}

func (l *lexer) done() bool { return len(l.word) == 0 }

func (l *lexer) at(symbol byte) bool { return len(l.word) == 1 && l.word[0] == symbol }

// skip passes over a symbol if it comes next.
func (l *lexer) skip(symbol byte) bool {
	found := l.at(symbol)
	if found {
		l.advance()
	}
	return found
}

// is matches a keyword, in any case.
func (l *lexer) is(keyword string) bool {
	return len(l.word) == len(keyword) && bytes.EqualFold(l.word, []byte(keyword))
}

// atStatement reports whether a list ends here. Only the colon after it tells a
// keyword from a name, so a state may be called "start".
func (l *lexer) atStatement() bool {
	ahead := *l
	ahead.advance()
	if l.is("start") && (ahead.is("include") || ahead.is("exclude")) {
		ahead.advance()
	}
	return l.done() || l.at(':') || ahead.at(':')
}

// firstOnLine is the first word of the current word's line.
func (l *lexer) firstOnLine() []byte {
	return newLexer(l.data[bytes.LastIndexAny(l.data[:l.next], "\r\n")+1:]).word
}

// number reads one number, whose sign may stand apart from it.
func (l *lexer) number(q quantity) (float64, error) {
	word, line := l.word, l.line
	if l.at('-') || l.at('+') {
		l.advance()
		word = append(word[:1:1], l.word...)
	}
	if l.done() {
		return 0, errorAt(line, "expected %s, found the end of the file", q.name)
	}
	number, err := q.parse(word)
	if err != nil {
		return 0, atLine(line, err)
	}
	l.advance()
	return number, nil
}
