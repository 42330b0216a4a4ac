// Package modelfile reads and writes models: Cassandra's .pomdp and .mdp text,
// POMDPX, and beliefgym's own JSON, which can hold every model.
package modelfile

import (
	"bytes"

	"github.com/beliefgym/beliefgym/envs"
)

const noDiscountWarning = "the file gives no discount: set one to solve it"

// Read parses a model file, choosing the format by its content. An error is an
// [envs.Error], with the line at fault where there is one.
func Read(data []byte, limits envs.Limits) (*envs.Model, error) {
	data = Text(data)
	content, read := bytes.TrimSpace(data), readCassandra
	switch {
	case len(content) == 0:
		return nil, errorAt(0, "the model file is empty")
	case content[0] == '<':
		read = readPOMDPX
	case content[0] == '{' || content[0] == '[' || content[0] == '/':
		return readJSON(data, limits)
	}
	m, err := read(data, limits)
	if err != nil {
		return nil, err
	}
	return restored(m, data)
}
