// Package jobs runs experiments on River, a durable job queue in the database.
//
// A submitted experiment gets a chain of start jobs, which solve its cases and run their
// pilots. Every experiment's start job runs at once, taking turns on the cores, so none waits
// for another however long that takes. Solve jobs let other processes help with the cases.
//
// A solved case is cut into ranges of episodes, of which only a window is
// queued at a time, and each simulate job merges its tally into the case's. The job
// that completes a case summarises it. A case with little to play is finished by the
// job that solves it.
//
// A job may run twice, so each does only what the database says is still missing, and
// records its result and the jobs that follow from it in one transaction.
//
//   - queue.go: the [Queue], and how River is set up.
//   - kinds.go: the kinds of job, their arguments and their priorities.
//   - submit.go, results.go: what clients call.
//   - solve.go, solved.go, ranges.go, simulate.go: the jobs.
//   - attempt.go: what every job shares. An error or a panic fails its experiment alone.
//   - engine.go, policies.go, cache.go: the models, the policies and the solved cases that jobs work on.
//   - heartbeat.go: what jobs are doing, and the rescue of a dead worker's.
//   - metrics.go: what Prometheus reads.
//
// We depart from River in its maintenance. Its rescuer waits for a job's time-out, which a
// solve of many minutes cannot have, and its rescuer and cleaner act on every job in the
// database, another application's too. So a live worker writes a heartbeat into the output
// of each of its jobs, and every worker rescues and deletes beliefgym's jobs alone.
package jobs
