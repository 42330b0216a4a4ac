// Package pointbased is the anytime planner for POMDPs. Like HSVI (Smith and Simmons 2004)
// and SARSOP (Kurniawati, Hsu and Lee 2008), it keeps alpha vectors as a lower bound and
// belief points as an upper bound, and improves both where the start can lead. Unlike them,
// it improves the two bounds at the same time, on two cores, each along its own trials.
//
// # The search
//
//   - solve.go: solves the fully observed MDP, compiles the model into blocks (package
//     momdp), and searches. problem.go is what both bounds know.
//   - search.go: the main loop. Each bound is a coroutine that runs in rounds of counted
//     work, and they exchange vectors and trials only between rounds. No clock decides
//     anything but the stop, so a solve that converges is the same on any number of cores.
//   - worker.go: one such coroutine. work.go: what each operation counts as.
//   - stages.go: vectors and points are kept for each stage and block.
//
// # The lower bound
//
//   - lower.go: its loop.
//   - blind.go: the first vectors, from blind policies (Hauskrecht 2000). We take a constant
//     below each such policy's value, which needs one pass over the model and no solve.
//   - sampling.go: the beliefs to back up. Three kinds of trial share the work: those of FSVI
//     (Shani, Brafman and Shimony 2007), episodes of the present policy, and the HSVI trials
//     of the upper bound.
//   - backup.go: the point-based backup of PBVI (Pineau, Gordon and Thrun 2003). It skips the
//     actions that QMDP rules out, and accepts a vector that is nearly the best.
//   - controller.go: now and then the vectors become a finite-state controller, which is
//     evaluated, as in point-based policy iteration (Ji, Parr, Li, Liao and Carin 2007).
//   - alpha.go, prune.go, export.go: each vector links to the vectors that it was built from.
//     Pruning retires those that have not lately been the best anywhere, but the policy keeps
//     all that its vectors link to. That is why it earns the lower bound.
//
// # The upper bound
//
//   - upper.go: its loop.
//   - qmdp.go: the first bound, QMDP (Littman, Cassandra and Kaelbling 1995).
//   - tib.go: the tighter informed bound, TIB (Krale, Koops, Junges, Simão and Jansen 2025),
//     where HSVI and SARSOP have the fast informed bound, FIB. It replaces QMDP only once the
//     search has run long enough to pay for it.
//   - hsvi.go: trials. We draw the observation by its weighted excess gap where HSVI takes
//     the largest, and solve for a belief that leads back to itself.
//   - points.go: each point bounds every action's value, not only the best.
//   - interpolate.go, simplex.go: the sawtooth bound (Hauskrecht 2000) uses one point at a time.
//     We use it only to shortlist points, and mix those by a small linear program.
//
// # With a horizon
//
//   - horizon.go: each stage has its own vectors and points, as in FiVI (Walraven and Spaan
//     2019). With a long horizon and a discount below 1, the rewards after the horizon are
//     worth little. We then solve the infinite-horizon problem first, and widen its bounds
//     by the most that those rewards could add or take away.
//   - truncated.go, truncated_value.go: otherwise a very long horizon is also searched with none,
//     and the two searches take turns. That one's controller is valued over the horizon.
//   - stationary.go: half of the lower bound's work improves a stationary policy, which is
//     copied into every stage.
//
// # At discount 1 with no horizon
//
//   - indefinite.go: where every blind action may lose without end, the lower bound starts from the
//     policy that draws its actions evenly, as in Goal-HSVI (Horák, Bošanský and Chatterjee 2018).
//     Package shield first removes the actions that risk a dead end.
//   - constant.go: it also starts from the exact values of taking one action for ever, which may rest in a free cycle.
//   - graph.go, deflate.go: cycles that cost nothing hold the upper bound up. As in HSVI-RP (Ho,
//     Feather, Rossi, Sunberg and Lahijanian 2024), we now and then solve the graph of the points,
//     with its end components collapsed. Our graph also links each interpolated belief to its points.
//   - export.go: the policy follows the vectors' links, since a greedy one might wait for ever.
//
// # Memory
//
// Near the limit, the upper bound forgets its least recently used points, and the lower
// bound keeps only the vectors that the policy needs. If even those fill their share, the
// upper bound goes on alone until it stalls.
package pointbased
