// Package problem turns the name of an environment and its options into a model.
// Every command and route names a problem in this one way.
//
//   - problem.go: [Problem], and the registry of its options
//   - option.go: [Option]; option_*.go: the options themselves
//   - loader.go, file.go: finding the model that a name stands for, in a file or a program
//   - describe.go: a model's sizes, names and parameters
//   - variables.go: its named variables, and their marginals
//   - suites.go: the named suites of built-in problems
//   - history.go, track.go: the belief along a history that a user wrote
//
// # Adding an option
//
//  1. In problem.go, add a field to [Problem], with a json tag that has omitempty and a doc tag.
//  2. In a new option_NAME.go, write an [Option] of the same name. option_discount.go is the shortest.
//     Its Apply calls [envs.Model.With], or makes a new model with an [envs.Builder].
//  3. In problem.go, add it to [Options].
//
// The tests then try its Example through the command line, the API, the page and Python.
package problem
