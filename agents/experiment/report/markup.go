package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

func writeText(w io.Writer, all []section) error {
	out := bufio.NewWriter(w)
	for i, s := range all {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, envs.Printable(s.title)+": "+strings.Join(s.facts, "\n"))
		for _, t := range s.tables {
			fmt.Fprintln(out)
			for _, row := range t.padded(envs.Printable) {
				fmt.Fprintln(out, strings.Join(row, "  "))
			}
		}
		for _, note := range s.notes {
			fmt.Fprintf(out, "\n%s\n", envs.Printable(note))
		}
	}
	return out.Flush()
}

func writeMarkdown(w io.Writer, all []section) error {
	// Brackets can stay, since no link is made without the parenthesis after them.
	replacer := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "~", `\~`, "$", `\$`, "#", `\#`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "](", `]\(`)
	escape := func(text string) string { return replacer.Replace(envs.Printable(text)) }
	out := bufio.NewWriter(w)
	for i, s := range all {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "## %s\n\n%s\n", escape(s.title), strings.Join(s.facts, "\n"))
		for _, t := range s.tables {
			fmt.Fprintln(out)
			for line, row := range t.padded(escape) {
				fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
				if line == 0 {
					fmt.Fprintf(out, "|%s\n", strings.NewReplacer("l", ":--|", "r", "--:|").Replace(t.align))
				}
			}
		}
		for _, note := range s.notes {
			fmt.Fprintf(out, "\n%s\n", escape(note))
		}
	}
	return out.Flush()
}
