// Command bench measures beliefgym beside its peers and prints Markdown tables.
//
//	go run ./cmd/bench [flags] [suite ...]
//
// Run it from a clone, on an idle machine. Peers are found on PATH, and public
// model files in the folder that BELIEFGYM_MODELS names.
//
// The suites, which main.go lists:
//
//   - pointbased.go, sarsop.go, horizons.go: bounded POMDP planning, beside APPL's SARSOP
//   - storm.go: POMDPs at discount 1, beside Storm
//   - exact.go: incremental pruning, beside pomdp-solve
//   - memory.go: limited memory, beside PAYNT
//   - mdp.go: MDPs, beside MDPSolver
//   - load.go: reading model files, beside APPL
//   - program.go: building a model from a program, beside APPL reading its file
//   - simulate.go: simulating a policy, beside pomdpeval; POMCP, beside pomdp-py
//   - outside.go: the episodes that an outside agent saves, beside plain returns
//   - http.go, http_load.go: steps a second, with and without recording; memory and latency
//   - grading.go: steps a second, with and without grading
//   - studies.go: comparing groups of runs
//   - python.go: stepping from Python, beside OpenEnv, SyncVectorEnv and EnvPool
//   - python_start.go: the time that Python takes to start a server
//   - enumerate.go: enumerating MiniGrid, beside its own steps
//   - doorkey.go: hosted MiniGrid with its images, beside EnvPool and Navix
//   - queue.go: an experiment through the job queue
//   - soak.go: many clients for a long time, to find leaks
//   - soak_excess.go: its users who overdo it, and the short work that is timed beside them
//
// They share bench.go (the binary, peers and failures), process.go (timing a process),
// server.go (starting and calling a server) and table.go (printing).
package main
