// Package envtest helps the tests of every package.
//
//   - builtin.go, public.go: built-in environments, and the public models with their known values
//   - random.go, episodic.go, undiscounted.go, variants.go: seeded random models, small fixed ones, and changed copies
//   - exhaustive.go, action_values.go: optima by exhaustive search, which share no logic with the planners
//   - check.go, json.go: checks, and looking into replies and results
//   - need.go: skipping a test that lacks an outside program
package envtest
