// Package program turns a model program into a model. A program is written in Starlark,
// a small dialect of Python with no access to files, the clock or the network.
// docs/programs.md is the reference for writing one.
//
// The states that the start can reach are found breadth first, on one thread, and are
// then numbered in sorted order. So the model does not depend on the number of cores.
//
// The language:
//
//   - script.go: running the file and calling its functions
//   - mistakes.go: errors, with their line, state and action
//   - globals.go, params.go: the settings and the parameters that it declares
//   - builtins.go: outcome, chance and uniform
//
// The enumeration:
//
//   - key.go: a state or an observation as bytes that sort as the values do
//   - domain.go: the values met so far, with chance multiplied out
//   - enumerate.go, observe.go: the search, and what each state shows
//   - tables.go: what the search found
//   - model.go, space.go: the sorted model, with its names and variables
//   - layout.go: the map that its pictures or its fields describe
//
// The limits. Starlark can stop a loop, but one operation, such as "x" * n or hashing a
// deeply shared tuple, can take any amount of memory or time, and Go cannot stop a
// goroutine. So a program runs in a process of its own:
//
//   - program.go: [Program], and what the two processes send each other
//   - parent.go, resident_*.go: starts this executable again, with a variable in its
//     environment, and kills it if it outgrows its memory
//   - child.go, cputime_*.go: an init function sees that variable, and runs the program
//     under a watchdog instead of letting main start
//
// Any Go executable that imports the package, a test included, therefore works as it is.
// Its own init functions must not write to standard output.
package program
