// Package planners finds the best that can be earned in a model.
//
// [Solve] returns a policy with an interval: the policy earns at least its lower end, and
// no policy earns more than its upper end, even when the clock cuts the solve short. The
// methods themselves are in the packages mdp, exact, reachable, pointbased and finitememory.
//
//   - registry.go: the list of planners. To add one, write its function and give it a line there.
//   - settings.go, duration.go: the [Settings] of a solve, their checks and their defaults.
//   - solve.go: [Solve], which sets the time-out and turns a panic into an error.
//   - auto.go, portfolio.go: the default planner, and how planners take turns.
//   - limit.go: a [Limit] on the policy's memory, which package finitememory solves.
//   - request.go: [Answer], the function behind the solve command and its route.
//   - baseline*.go: [Baselines], the figures that an agent is measured against.
//   - evaluate*.go: the value of a given policy.
//   - cache*.go: a [Cache] keeps solutions, runs identical solves once, and queues the rest.
//
// # The default planner
//
// For an MDP, auto is value iteration. For a POMDP it gives turns to three planners, each of
// which resumes where it paused. The two exact ones either close a model quickly or never do.
//
//  1. Incremental pruning gets a twentieth of the time-out, and at most 0.2 s. It takes part only
//     with at most 32 states, a precision of 1e-4 or finer, and a discount or a horizon.
//  2. The listing of reachable beliefs and point-based search alternate, four to one, in turns that
//     double. The listing leaves once its beliefs multiply too fast, or it has had half of the
//     time-out. It goes first on a model whose search would take long to set up.
//  3. Point-based search gets a twentieth, and at most 0.5 s. Incremental pruning then gets half
//     if its interval is the narrower, and else a fifth, at most 10 s. Under a time-out of less
//     than 1 s this step is left out.
//  4. Point-based search gets the rest.
//
// The first planner that converges ends the solve. Until then the result has the best policy and
// the lowest upper bound of any. The shares are converted to counted work, so a busy machine does
// not change which planner wins.
package planners
