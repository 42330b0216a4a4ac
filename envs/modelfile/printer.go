package modelfile

import (
	"bufio"
	"strconv"
)

// printer writes text and numbers. Its writer keeps the first error for Flush.
type printer struct{ out *bufio.Writer }

func (p printer) text(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
}

// number writes the shortest text that reads back as the same number.
func (p printer) number(x float64) {
	_, _ = p.out.Write(strconv.AppendFloat(p.out.AvailableBuffer(), x, 'g', -1, 64))
}

func (p printer) index(i int) {
	_, _ = p.out.Write(strconv.AppendInt(p.out.AvailableBuffer(), int64(i), 10))
}

// joined writes count items with a separator between them.
func (p printer) joined(count int, separator string, item func(i int)) {
	for i := range count {
		if i > 0 {
			p.text(separator)
		}
		item(i)
	}
}
