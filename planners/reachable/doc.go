// Package reachable is the exact planner for a POMDP that can reach few beliefs, however many
// states it has: one with deterministic moves, a step counter in its state, or beliefs that
// merge, as a bandit's do. It lists those beliefs, and solves the MDP that they make (Åström 1965).
//
//   - solve.go: [Solve], and what merging beliefs adds to the interval.
//   - graph.go: the beliefs and the steps between them. list.go finds them, breadth first.
//   - successors.go: Bayes' rule, compiled for each set of states that many beliefs share.
//   - index.go: recognises a belief that was met before.
//   - growth.go: tells early, from how fast they multiply, that the beliefs are too many.
//   - values.go: solves the graph, in one backward pass if every step leads one layer deeper,
//     and otherwise with package mdp.
//   - export.go: the part of the graph that the optimal policy visits, as a controller.
package reachable
