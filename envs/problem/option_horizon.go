package problem

import (
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

var horizonOption = Option{
	Name: "horizon", Argument: "steps", Example: "20", Sweepable: true,
	Parse: func(p *Problem, text string) (err error) {
		p.Horizon, err = parseHorizon(text)
		return err
	},
	Apply: func(p Problem, m *envs.Model, limits envs.Limits) (*envs.Model, error) {
		steps := int(p.Horizon)
		if p.Horizon == NoHorizon {
			steps = 0
		}
		if err := m.CheckLongestHorizon(envs.InvalidRequest, steps); err != nil {
			return nil, err
		}
		return m.With(envs.Changes{Horizon: &steps, Limits: &limits})
	},
}

// Horizon is a number of steps, or [NoHorizon]. Zero keeps the model's own. In
// JSON it is an integer or "none".
type Horizon int

// NoHorizon removes a model's horizon.
const NoHorizon Horizon = -1

// parseHorizon reads a positive whole number or "none".
func parseHorizon(text string) (Horizon, error) {
	if strings.EqualFold(text, "none") {
		return NoHorizon, nil
	}
	steps, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && steps > envs.MaxHorizon:
		return 0, envs.WithOptions(
			envs.Errorf(envs.LimitExceeded, "a horizon of %.40s exceeds the limit of %d", text, envs.MaxHorizon), "horizon")
	case err != nil || steps < 1 || steps != float64(int(steps)):
		return 0, envs.Invalidf(`the horizon must be a whole number from 1 up, or "none", found %.40q`, text)
	}
	return Horizon(steps), nil
}

// MarshalJSON writes the number of steps, "none", or null for the model's own horizon.
func (h Horizon) MarshalJSON() ([]byte, error) {
	switch h {
	case 0:
		return []byte("null"), nil
	case NoHorizon:
		return []byte(`"none"`), nil
	}
	return strconv.AppendInt(nil, int64(h), 10), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (h *Horizon) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*h, err = parseHorizon(strings.Trim(string(data), `"`))
	}
	return err
}
