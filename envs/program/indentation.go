package program

import (
	"regexp"
	"strings"

	"go.starlark.net/syntax"
)

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// checkIndentation refuses a function that is indented with both tabs and spaces. Starlark takes a tab
// for eight spaces and most editors show four, so a line would belong to another block than it seems to.
func checkIndentation(file *syntax.File, source []byte) (err error) {
	lines := lineEnd.Split(string(source), -1)
	for _, topLevel := range file.Stmts {
		var tabs, spaces bool
		syntax.Walk(topLevel, func(node syntax.Node) bool {
			if _, isStatement := node.(syntax.Stmt); !isStatement || err != nil {
				return false
			}
			line := syntax.Start(node).Line
			text := lines[line-1]
			indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
			if tabs, spaces = tabs || strings.Contains(indent, "\t"), spaces || strings.Contains(indent, " "); tabs && spaces {
				err = mistakeAt(line, "the block is indented with both tabs and spaces: use one of them")
			}
			return true
		})
	}
	return err
}
