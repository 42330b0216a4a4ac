package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// header starts a Markdown table. Rows are printed as they are measured.
func header(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figure gives a number to three significant digits, which is all that a timing has.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	digits := strconv.FormatFloat(rounded, 'f', -1, 64)
	for i := len(digits) - 3; rounded >= 1000 && i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func duration(d time.Duration) string {
	if d < time.Second {
		return figure(d.Seconds()*1000) + " ms"
	}
	return figure(d.Seconds()) + " s"
}

func times(ratio float64) string { return figure(ratio) + "x" }
