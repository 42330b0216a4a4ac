// Package models finds the model of a problem for a server: among the built-in
// environments, then among the uploaded files. It never opens a path.
//
//   - library.go: a problem becomes a model.
//   - uploads.go: storing, listing and deleting files by name.
//   - build.go, meter.go: making a model within the budget of memory, and in turns on the cores.
//   - export.go, words.go: a model as a file, and in words for a language model.
//   - cache.go: recent models, of which the least recently used go first.
package models
