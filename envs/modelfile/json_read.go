package modelfile

import (
	"cmp"
	"math"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// jsonVersion is that of the format. A file that gives none is of version 1.
// Version 2 only adds keys.
const jsonVersion = 2

// jsonModel reads beliefgym's own format, which docs/models.md describes.
type jsonModel struct {
	axes
	fields   fields
	spec     envs.Spec
	budget   *budget
	builder  *envs.Builder
	notation notation

	start       []cell
	uniforms    map[*axis][]cell
	sensorNames axis
	sensors     []envs.Sensor // those of the "sensors" key

	transitions table[table[[]jsonOutcome]]  // by state and action
	rewards     table[table[table[float64]]] // by state, action and next state
	observe     table[table[envs.Sensor]]    // by action and next state
	terminals   table[terminal]
	advice      table[[]int]
	model       *envs.Model
}

func readJSON(data []byte, limits envs.Limits, n notation) (*envs.Model, error) {
	data, err := PlainJSON(data)
	if err != nil {
		return nil, err
	}
	j := &jsonModel{budget: &budget{limits: limits}, notation: n, uniforms: map[*axis][]cell{}}
	j.axes = axesOf(&j.spec)
	if err := j.readHeader(strictjson.Parse(data)); err != nil {
		return nil, withPathAndLine(data, err)
	}
	for _, stage := range []func() error{j.readStart, j.readSensors, j.readTables, j.readFirstObservation, j.build, j.readGymnasium} {
		if err := stage(); err != nil {
			return nil, withPathAndLine(data, err)
		}
	}
	return j.model, nil
}

func (j *jsonModel) readHeader(root value) (err error) {
	// A later version may have keys that this one does not know.
	if version := root.Get("version"); version.Number() > jsonVersion {
		return atValue(version, invalidModel("the file is of version %.20s, and this release reads up to version %d", version.Raw, jsonVersion))
	}
	j.fields, err = readFields(root, "version", "name", "description", "discount", "horizon", "states", "actions",
		"observations", "visible_states", "start", "transitions", "rewards", "terminal", "observe", "sensors",
		"first_observation", "advice", "state_variables", "observation_variables", "gymnasium", "longest_horizon", "instructions")
	if err != nil {
		return err
	}
	for _, name := range []string{"states", "actions"} {
		if j.fields.get(name).IsNull() {
			return atValue(root, invalidModel("the key %q is missing", name))
		}
	}
	j.spec.Discount = math.NaN()
	if err := cmp.Or(
		readField(j.fields, "version", new(int), readWhole),
		readField(j.fields, "name", &j.spec.Name, readText),
		readField(j.fields, "description", &j.spec.Description, readText),
		readField(j.fields, "instructions", &j.spec.Instructions, readText),
		readField(j.fields, "discount", &j.spec.Discount, aDiscount.read),
		readField(j.fields, "horizon", &j.spec.Horizon, readHorizon),
		readField(j.fields, "longest_horizon", &j.spec.LongestHorizon, readWhole),
		readField(j.fields, "visible_states", &j.spec.VisibleStates, readWhole),
		j.readAxis(j.fields, &j.states),
		j.readAxis(j.fields, &j.actions),
		j.readAxis(j.fields, &j.observations),
		j.checkKind(),
		j.readVariables(&j.states),
		j.readVariables(&j.observations),
	); err != nil {
		return err
	}
	if math.IsNaN(j.spec.Discount) {
		j.spec.Warnings = []string{envs.NoDiscountWarning}
	}
	j.builder = envs.NewBuilder(j.spec, j.budget.limits)
	return j.builder.Err()
}

func readHorizon(v value) (int, error) {
	if strings.EqualFold(v.Text(), "none") {
		return 0, nil
	}
	return readWhole(v)
}

func (j *jsonModel) readAxis(f fields, a *axis) error {
	things := a.kind + "s"
	return readField(f, things, a.Space, func(v value) (envs.Space, error) {
		if v.IsNumber() {
			return countedSpace(things, v.Raw, j.budget.limits)
		}
		if !v.IsList() {
			return envs.Space{}, expected("a count or a list of names", v)
		}
		names, err := listOf(v, readName)
		if err == nil {
			err = a.name(names, j.budget.limits, j.notation)
		}
		return *a.Space, err
	})
}

func readName(v value) (string, error) {
	if v.Text() == "" {
		return "", expected("a name in quotes", v)
	}
	return readText(v)
}

func listOf[T any](v value, read func(value) (T, error)) (list []T, err error) {
	if !v.IsList() {
		return nil, expected("a list", v)
	}
	for _, written := range v.All() {
		item, err := read(written)
		if err != nil {
			return nil, atValue(written, err)
		}
		list = append(list, item)
	}
	return list, nil
}

func (j *jsonModel) isMDP() bool { return j.observations.Len() == 0 }

func (j *jsonModel) checkKind() error {
	if v := j.fields.get("advice"); !j.isMDP() && !v.IsNull() {
		return atValue(v, invalidModel(`a POMDP cannot have "advice", which would give its state away`))
	}
	for _, name := range []string{"observe", "sensors", "first_observation", "observation_variables"} {
		if v := j.fields.get(name); j.isMDP() && !v.IsNull() {
			return atValue(v, errNoObservations(name))
		}
	}
	return nil
}

func errNoObservations(key string) error {
	return invalidModel(`%q needs the key "observations"; without it the model is an MDP`, key)
}

func (j *jsonModel) readStart() error {
	if j.fields.get("start").IsNull() {
		return nil
	}
	err := readField(j.fields, "start", &j.start, func(v value) ([]cell, error) { return j.distribution(&j.states, v) })
	start := make([]float64, j.states.Len())
	for _, c := range j.start {
		start[c.column] = c.value
	}
	j.builder.Start(start)
	return err
}

// distribution reads one member, "uniform", or probabilities that sum to 1.
func (j *jsonModel) distribution(a *axis, v value) ([]cell, error) {
	cells, err := j.weights(a, v)
	if err != nil || !v.IsCollection() {
		return cells, err
	}
	return cells, atValue(v, checkSum(cells, func(c cell) float64 { return c.value }))
}

func (j *jsonModel) weights(a *axis, v value) (cells []cell, err error) {
	if !v.IsCollection() {
		index, err := a.member(v)
		if err != nil && strings.EqualFold(v.Text(), "uniform") {
			return j.uniform(a), nil
		}
		return []cell{{int32(index), 1}}, err
	}
	probs, err := tableOf(a, aProbability.read)(v)
	if probs.rest != nil {
		return nil, atValue(v, invalidModel(`"*" cannot be given a probability: write "uniform", or name each %s`, a.kind))
	}
	for _, e := range probs.entries {
		if e.item > 0 {
			cells = append(cells, cell{int32(e.index), e.item})
		}
	}
	return cells, err
}

func (j *jsonModel) uniform(a *axis) []cell {
	if j.uniforms[a] == nil {
		cells := make([]cell, a.Len())
		for i := range cells {
			cells[i] = cell{int32(i), 1 / float64(len(cells))}
		}
		j.uniforms[a] = cells
	}
	return j.uniforms[a]
}

func checkSum[T any](items []T, prob func(T) float64) error {
	sum := 0.0
	for _, item := range items {
		sum += prob(item)
	}
	if !envs.SumsToOne(sum) {
		return invalidModel("the probabilities sum to %.9g, not 1", sum)
	}
	return nil
}

func (j *jsonModel) readTables() error {
	readAdvice := func(v value) ([]int, error) { return listOf(v, j.actions.member) }
	byNext := orEvery(tableOf(&j.states, aReward.read), aReward.read)
	byAction := orEvery(tableOf(&j.actions, byNext), byNext)
	return cmp.Or(
		readField(j.fields, "transitions", &j.transitions, tableOf(&j.states, tableOf(&j.actions, j.readOutcomes))),
		readField(j.fields, "rewards", &j.rewards, tableOf(&j.states, byAction)),
		readField(j.fields, "observe", &j.observe, tableOf(&j.actions, tableOf(&j.states, j.readSensorOrNone))),
		readField(j.fields, "terminal", &j.terminals, j.readTerminals),
		readField(j.fields, "advice", &j.advice, tableOf(&j.states, readAdvice)),
	)
}

// orEvery lets one number stand for a whole table.
func orEvery[T any](readTable func(value) (table[T], error), readItem func(value) (T, error)) func(value) (table[T], error) {
	return func(v value) (table[T], error) {
		if v.IsCollection() || v.IsNull() {
			return readTable(v)
		}
		item, err := readItem(v)
		return table[T]{rest: &item}, err
	}
}
