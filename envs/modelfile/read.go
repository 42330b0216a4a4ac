package modelfile

import (
	"bytes"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
)

// Read parses a model file, choosing the format by its content. An error is an
// [envs.Error], with the line at fault where there is one.
func Read(data []byte, limits envs.Limits) (*envs.Model, error) {
	data = Text(data)
	content, format := bytes.TrimSpace(data), formatOfContent(data)
	if len(content) == 0 {
		return nil, invalidModel("the model file is empty")
	}
	m, err := readInOneNotation(data, format, limits)
	if err != nil && format != JSON {
		return nil, explainWholeFile(content, err)
	}
	return m, err
}

// formatOfContent gives [POMDP] for either kind of file in Cassandra's format.
func formatOfContent(data []byte) Format {
	switch content := bytes.TrimSpace(data); string(content[:min(len(content), 1)]) {
	case "<":
		return POMDPX
	case "{", "[", "/":
		return JSON
	}
	return POMDP
}

func readAs(data []byte, format Format, limits envs.Limits, n notation) (*envs.Model, error) {
	read := readCassandra
	switch format {
	case JSON:
		return readJSON(data, limits, n)
	case POMDPX:
		read = readPOMDPX
	}
	m, err := read(data, limits, n)
	if err != nil {
		return nil, err
	}
	return undoRewrites(m, data)
}

// explainWholeFile names what happened to a whole file, where the reader could only
// complain of its first symptom.
func explainWholeFile(content []byte, err error) error {
	const head = 256 // bytes, within which archives and wide encodings have a NUL
	nul := bytes.IndexByte(content[:min(len(content), head)], 0)
	switch {
	case envs.CodeOf(err) != envs.InvalidModel:
		return err
	case nul == 1 || nul >= 0 && content[0] != '#': // a comment may hold any bytes
		return invalidModel("the file is not text: unpack it if it is compressed, or save it as UTF-8")
	case bytes.HasPrefix(content, []byte("version https://git-lfs")):
		return invalidModel("the file is a Git LFS pointer: fetch the model itself with git lfs pull")
	case bytes.HasPrefix(content, []byte("```")):
		return invalidModel("the file begins with a Markdown fence: remove the lines of backticks around the model")
	case bytes.Contains(content, []byte("Content-Disposition: form-data")):
		return invalidModel("the file came wrapped in a form: send it as the whole body, as curl --data-binary does")
	case content[0] != '<' && bytes.Count(content, []byte(":")) > 1 && !bytes.ContainsAny(content, "\r\n"):
		return fmt.Errorf("%w (the file has no line breaks: curl -d strips them, and --data-binary does not)", err)
	}
	return err
}
