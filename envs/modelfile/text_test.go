package modelfile_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/beliefgym/beliefgym/envs/modelfile"
)

func TestLinesEndAndAreEncodedInAnyWay(t *testing.T) {
	for _, text := range []string{
		"a\n\né", "a\r\ré\r", "a\r\n\r\né\r\n", "a\r\n\né\n", "\ufeffa\n\né", "a\n\n\xe9", "\xff\xfea\x00\r\x00\r\x00\n\x00\xe9\x00",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var got []string
			for lines := modelfile.TextLines(r); lines.Scan(); {
				got = append(got, lines.Text())
			}
			if !slices.Equal(got, []string{"a", "", "é"}) {
				t.Errorf("%q has the lines %q", text, got)
			}
		}
	}
}

func TestALineDoesNotWaitForTheNext(t *testing.T) {
	lines := modelfile.TextLines(io.MultiReader(strings.NewReader("0\r"), iotest.ErrReader(io.ErrNoProgress)))
	if !lines.Scan() || lines.Text() != "0" || lines.Err() != nil {
		t.Errorf("got %q, %v", lines.Text(), lines.Err())
	}
}
