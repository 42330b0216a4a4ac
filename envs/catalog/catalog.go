package catalog

import (
	"fmt"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// Env is a family of models.
type Env struct {
	Name        string
	Summary     string // one line
	Description string
	Params      []envs.Param

	build func(args arguments, limits envs.Limits) (*envs.Model, error)
}

func writtenInGo() []Env {
	return []Env{
		twoState(), fourState(), lookBeforeYouLeap(), tiger(), heavenHell(), grid(),
		frozenLake(), cliffWalking(), taxi(), tMaze(), riverSwim(), rockSample(), garnet(),
	}
}

// Names lists the names of the built-in environments.
func Names() []string {
	var names []string
	for _, env := range writtenInGo() {
		names = append(names, env.Name)
	}
	return append(names, ProgramNames()...)
}

// Lookup finds a built-in environment by its name.
func Lookup(name string) (env Env, found bool) {
	if IsProgram(name) {
		return programEnv(name), true
	}
	for _, env := range writtenInGo() {
		if env.Name == name {
			return env, true
		}
	}
	return Env{}, false
}

// Make builds the model of a built-in environment; see [Env.Build].
func Make(name string, params map[string]any, limits envs.Limits) (*envs.Model, error) {
	env, found := Lookup(name)
	if !found {
		return nil, envs.Errorf(envs.NotFound, "unknown environment %q%s: the built-in ones are %s",
			name, envs.Suggest(name, Names()), strings.Join(Names(), ", "))
	}
	return env.Build(params, limits)
}

// Build makes the model for some parameters. A value is either of its parameter's
// type, as JSON decodes it, or text, as a command line gives it.
func (e Env) Build(params map[string]any, limits envs.Limits) (*envs.Model, error) {
	args, err := Bind(e.Name, e.Params, params)
	if err != nil {
		return nil, err
	}
	m, err := e.build(args, limits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	m.Name, m.Description, m.BuiltIn, m.Params = e.Name, e.Description, true, e.Params
	return m, nil
}

// noisyBit registers a sensor that shows a bit, as observation 0 or 1, with some accuracy.
func noisyBit(b *envs.Builder, bit int, accuracy float64) envs.Sensor {
	return b.Sensor(envs.Reading{Observation: bit, Prob: accuracy}, envs.Reading{Observation: 1 - bit, Prob: 1 - accuracy})
}

// certainSensor registers a sensor that always shows one observation.
func certainSensor(b *envs.Builder, observation int) envs.Sensor {
	return b.Sensor(envs.Reading{Observation: observation, Prob: 1})
}

// pictures renders each state as a fixed text.
func pictures(texts ...string) func(int) string {
	return func(state int) string { return texts[state] + "\n" }
}
