// Package api is beliefgym's HTTP server. Each route calls the same library function as
// the command line does, and returns its errors as they are.
//
// The server:
//
//   - config.go, server.go: its settings, its parts, and how it starts and stops.
//   - persistence.go: live instances are saved at a stop, and restored at the next start.
//   - threads.go: spare threads keep steps prompt while solves fill the cores.
//   - metrics.go: what Prometheus reads.
//
// A request passes through:
//
//   - timeouts.go: the deadlines of a slow client.
//   - middleware.go: the log, and recovery from a panic.
//   - guard.go: the checks of host, origin and token.
//   - body.go, requests.go: reading a body within its limits, and decoding it.
//   - memory.go: its account in the budget of memory, whose shares are the default limits.
//   - downloads.go: making a large reply within that budget, and in turns on the cores.
//   - errors.go: an error becomes a problem document (RFC 9457).
//
// The routes are in envs.go, spaces.go, preview.go, instances.go, planning.go, experiments*.go, runs.go,
// studies.go, openenv.go, mcp.go, status.go and page.go. They share routes.go, and problem_query.go, which
// reads a problem from a query. Huma checks and describes them (openapi*.go, schemas*.go), except for
// reset and step, which stepping.go handles itself, stepping_schema.go describes and cork.go sends.
package api
