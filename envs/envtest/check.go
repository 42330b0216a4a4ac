package envtest

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs"
)

// Must returns the value of a call that a test relies on, and panics if it failed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// OK ends the test if any of some calls failed.
func OK(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// Near fails the test unless a number is within a tolerance of what is wanted.
func Near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		tb.Errorf("%s is %.12g, want %.12g ± %g", what, got, want, tolerance)
	}
}

// WaitFor polls until a condition holds, with a time limit that only a fault reaches.
func WaitFor(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting: %s", what)
		}
	}
}

// ErrorText is an error's message, followed by each name of its remedy in brackets, as in [horizon].
func ErrorText(err error) string {
	text, remedy := fmt.Sprint(err), envs.RemedyOf(err)
	for _, name := range append([]string{remedy.Limit}, remedy.Options...) {
		if name != "" {
			text += " [" + name + "]"
		}
	}
	return text
}
