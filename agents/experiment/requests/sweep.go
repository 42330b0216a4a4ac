package requests

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Sweep is the values that one setting takes. In JSON it is a list or a [Range].
type Sweep []any

// Range is evenly spaced numbers, with both ends included.
type Range struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Step float64 `json:"step" exclusiveMinimum:"0"`
}

// UnmarshalJSON reads either form.
func (s *Sweep) UnmarshalJSON(data []byte) (err error) {
	written := strictjson.Parse(data)
	if !written.IsObject() {
		return strictjson.Decode(data, (*[]any)(s))
	}
	var r Range
	if err := decodeObject(data, &r); err != nil {
		return err
	}
	if written.Get("from").IsNull() || written.Get("to").IsNull() || !(r.Step > 0 && r.To >= r.From) {
		return envs.Invalidf("a range needs from, to and step, with from at most to, and step above 0")
	}
	*s, err = r.values()
	return err
}

func (r Range) values() (Sweep, error) {
	const slack = 1e-9 // 0.3 / 0.1 falls just short of 3
	count := math.Floor((r.To-r.From)/r.Step+slack) + 1
	if count > MaxCases {
		return nil, tooManyCases()
	}
	// Rounding to the decimals that were typed makes 0.1 + 0.2 the 0.3 that was meant.
	places := max(decimals(r.From), decimals(r.Step))
	values := make(Sweep, int(count))
	for i := range values {
		value, err := strconv.ParseFloat(strconv.FormatFloat(r.From+float64(float64(i)*r.Step), 'f', places, 64), 64)
		if err != nil {
			return nil, err
		}
		values[i] = value + 0 // not -0
	}
	return values, nil
}

func decimals(x float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return len(fraction)
}

func tooManyCases() error {
	return envs.Errorf(envs.LimitExceeded, "the experiment exceeds the limit of %d problems: split it into several", MaxCases)
}

// sweepPoint is one combination of swept values, and the problem and agents that it makes.
type sweepPoint struct {
	problem problem.Problem
	agents  []agents.Spec
	swept   map[string]any
}

// points lists the sweep's combinations, by the settings' names with the last changing fastest.
// The agents' options come last, so that the points of one problem follow each other and can
// share its solve. The model is what [Env.sweptModel] gives, or nil if it is not known.
func (e Env) points(room int, specs []agents.Spec, m *envs.Model) ([]sweepPoint, error) {
	if room == 0 {
		return nil, tooManyCases()
	}
	points, varied := []sweepPoint{{problem: e.Problem, agents: specs}}, specs
	if len(specs) == 0 && m != nil {
		varied = agents.Defaults(m.Kind())
	} else if len(specs) == 0 {
		varied = agents.Defaults(envs.KindPOMDP)
	}
	known, complete := e.sweepable(m)
	var ofProblem, ofAgents []string
	for _, name := range slices.Sorted(maps.Keys(e.Sweep)) {
		if complete && !slices.Contains(known, name) && isAgentOption(varied, name) {
			ofAgents, points[0].agents = append(ofAgents, name), varied
		} else {
			ofProblem = append(ofProblem, name)
		}
	}
	for i, name := range slices.Concat(ofProblem, ofAgents) {
		if len(points)*len(e.Sweep[name]) > room {
			return nil, strictjson.At("sweep", tooManyCases())
		}
		err := e.checkSwept(name)
		switch {
		case err != nil:
		case i < len(ofProblem) && complete && !slices.Contains(known, name):
			err = envs.Invalidf("%s has no parameter %q%s: a sweep can vary %s, or an option of one of its agents",
				e.Env, name, envs.Suggest(name, known), strings.Join(known, ", "))
		default:
			points, err = cross(points, name, e.Sweep[name], i >= len(ofProblem))
		}
		if err != nil {
			return nil, strictjson.At("sweep", strictjson.At(name, err))
		}
	}
	return points, nil
}

// sweepable lists the problem's options and parameters that a sweep can vary. Only a model
// tells the parameters of a program, a file or an upload, and without one the list is not complete.
func (e Env) sweepable(m *envs.Model) (names []string, complete bool) {
	for _, option := range problem.Options() {
		if option.Sweepable {
			names = append(names, option.Name)
		}
	}
	var params []envs.Param
	if m != nil {
		params, complete = m.Params, true
	} else if builtIn, found := catalog.Lookup(e.Env); found && !catalog.IsProgram(e.Env) {
		params, complete = builtIn.Params, true
	}
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names, complete
}

// sweptModel loads the environment if a swept name cannot be understood without it.
func (e Env) sweptModel(ctx context.Context, load problem.Loader) (*envs.Model, error) {
	known, _ := e.sweepable(nil)
	for name := range e.Sweep {
		if !slices.Contains(known, name) {
			return load(ctx, problem.Problem{Env: e.Env})
		}
	}
	return nil, nil
}

func (e Env) checkSwept(name string) error {
	if _, fixed := optionsOf(e.Problem)[name]; fixed {
		return envs.Invalidf("%s is both set and swept: remove one", name)
	}
	if len(e.Sweep[name]) == 0 {
		return envs.Invalidf("the list of values is empty")
	}
	return nil
}

func cross(points []sweepPoint, name string, values Sweep, ofAgents bool) (crossed []sweepPoint, err error) {
	for _, point := range points {
		for i, value := range values {
			next := sweepPoint{point.problem, point.agents, withEntry(point.swept, name, value)}
			switch {
			case value == nil:
				err = envs.Invalidf("a value is missing")
			case ofAgents:
				next.agents, err = withAgentSetting(point.agents, name, value)
			default:
				next.problem, err = withSetting(point.problem, name, value)
			}
			if err != nil {
				return nil, strictjson.At(i, err)
			}
			crossed = append(crossed, next)
		}
	}
	return crossed, nil
}

func withSetting(p problem.Problem, name string, value any) (problem.Problem, error) {
	for _, option := range problem.Options() {
		if option.Sweepable && option.Name == name {
			err := option.Parse(&p, SettingText(value))
			return p, err
		}
	}
	p.Params = withEntry(p.Params, name, value)
	return p, nil
}

func withEntry(entries map[string]any, name string, value any) map[string]any {
	extended := map[string]any{}
	maps.Copy(extended, entries)
	extended[name] = value
	return extended
}

// SettingText writes a swept value as a user would type it.
func SettingText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value) // only NaN and infinities fail
	return cmp.Or(string(encoded), fmt.Sprint(value))
}
