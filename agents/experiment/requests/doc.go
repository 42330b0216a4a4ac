// Package requests turns what a user asks for into the cases that the experiment
// engine runs. Flags, files and HTTP bodies all become one [Request].
//
//   - request.go: the request, its checks, and its expansion into cases
//   - sweep.go: parameter sweeps
//   - labels.go: the labels and titles that tell problems apart
//   - sweep_agents.go: sweeps of the agents' options
//   - json.go: a request as JSON
//   - file.go: experiment files, whose errors name a line
//   - yaml.go, hints.go: YAML as JSON, and the mistakes that are hard to see in it
//   - report.go: a request beside its results
package requests
