package planners

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/beliefgym/beliefgym/envs"
)

// Duration is a time budget. People write it with a unit, as in "500ms" or "2m", or
// as a number of seconds. The zero value stands for a default, and cannot be written.
type Duration time.Duration

// ParseDuration reads a positive duration.
func ParseDuration(text string) (Duration, error) {
	duration, err := time.ParseDuration(text)
	if seconds, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && math.Abs(seconds) < math.MaxInt64/1e9 {
		duration, err = time.Duration(math.Ceil(seconds*1e9)), nil
	}
	if err != nil || duration <= 0 {
		return 0, envs.Invalidf(
			`a time-out must be a positive number of seconds or a duration such as "500ms" or "2m", found %.40q`, text)
	}
	return Duration(duration), nil
}

// Seconds is the duration as a number of seconds.
func (d Duration) Seconds() float64 { return time.Duration(d).Seconds() }

func (d Duration) String() string { return time.Duration(d).String() }

// Set reads a command-line flag.
func (d *Duration) Set(text string) (err error) {
	*d, err = ParseDuration(text)
	return err
}

// Type names the flag's value in help texts.
func (*Duration) Type() string { return "duration" }

// MarshalJSON writes a string with a unit, or null for the zero value.
func (d Duration) MarshalJSON() ([]byte, error) {
	if d == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(d.String())
}

// UnmarshalJSON reads a string or a number.
func (d *Duration) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return d.Set(strings.Trim(string(data), `"`))
}
