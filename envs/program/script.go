package program

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const fileName = "program"

// script is one run of a program.
type script struct {
	request
	thread  *starlark.Thread
	globals starlark.StringDict
	lines   map[string]int32 // where each global is first set
	p       starlark.Value   // the parameters in force

	states, actions, observations domain
	warnings                      []string

	mu      sync.Mutex // the watchdog reads current
	current call
}

// call is one call of a program's function. The zero call is the file's top level.
type call struct {
	function      *starlark.Function
	state, action key // empty if the function takes none
	fields        []string
	number        int
}

func newScript(job request) *script {
	s := &script{request: job, states: newDomain("state"), actions: newDomain("action"), observations: newDomain("observation")}
	s.thread = &starlark.Thread{Print: s.print, Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
		return nil, errors.New("a program is one file, and reads no other")
	}}
	return s
}

func (s *script) run() (r reply) {
	defer func() {
		if failure := recover(); failure != nil {
			r = reply{Err: s.running().place(s.explainPanic(failure))}
		}
	}()
	err := s.load(&r)
	if err == nil && !s.HeaderOnly {
		r.Tables, err = s.enumerate()
	}
	if err != nil {
		return reply{Err: s.running().place(explain(err))}
	}
	return r
}

// load runs the file's top level, after which its globals cannot change.
func (s *script) load(r *reply) error {
	if before, _, found := bytes.Cut(s.Source, []byte{0}); found { // Starlark would take it for the end of the file
		return mistakeAt(int32(bytes.Count(before, []byte("\n"))+1), "the program holds a NUL byte: save it as UTF-8 text")
	}
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
	predeclared := s.builtins()
	file, compiled, err := starlark.SourceProgramOptions(options, fileName, s.Source, predeclared.Has)
	if err != nil {
		return err
	}
	if err := checkIndentation(file, s.Source); err != nil {
		return err
	}
	if s.globals, err = compiled.Init(s.thread, predeclared); err != nil {
		return err
	}
	s.globals.Freeze()
	return s.readGlobals(file, r)
}

// call calls a function of the program with p and the given arguments. Until the next
// call, an error is placed in this one.
func (s *script) call(c call, args ...starlark.Value) (starlark.Value, error) {
	s.enter(c)
	return starlark.Call(s.thread, c.function, append(starlark.Tuple{s.p}, args...), nil)
}

func (s *script) enter(c call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.fields, c.number = s.states.fields, s.current.number+1
	s.current = c
}

func (s *script) running() call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// print keeps the first lines that a program prints, as the model's warnings.
func (s *script) print(thread *starlark.Thread, text string) {
	const mostLines = 20
	if len(s.warnings) < mostLines {
		s.warnings = append(s.warnings, fmt.Sprintf("line %d printed: %.500s", thread.CallFrame(1).Pos.Line, text))
	}
}
