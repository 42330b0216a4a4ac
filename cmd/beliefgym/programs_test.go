package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs/envtest"
)

// The page's programs are saved under the names in their first lines. Each of its
// commands must then print the lines that follow it.
func TestTheManualsProgramsRun(t *testing.T) {
	page := string(envtest.Must(os.ReadFile("../../docs/programs.md")))
	t.Chdir(t.TempDir())
	for _, file := range regexp.MustCompile("(?s)```python\n(# (\\S+\\.star)\n.*?)```").FindAllStringSubmatch(page, -1) {
		envtest.OK(t, os.WriteFile(file[2], []byte(file[1]), 0o600))
	}
	commands := regexp.MustCompile("(?m)^\\$ beliefgym (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(page, -1)
	if len(commands) == 0 {
		t.Fatal("the page has no commands")
	}
	for _, command := range commands {
		var output bytes.Buffer
		status := run(t.Context(), strings.Fields(command[1]), &output, &output)
		if shouldFail := strings.HasPrefix(command[2], "beliefgym:"); (status != 0) != shouldFail {
			t.Errorf("%s: %s", command[1], &output)
		}
		for line := range strings.Lines(command[2]) {
			if !strings.Contains(output.String(), line) {
				t.Errorf("%s does not print %q, but:\n%s", command[1], line, &output)
			}
		}
	}
}
