// Package agents holds the ways of acting that beliefgym compares. An [Agent] is made for one
// model by [New], from a [Spec] and the [Solutions] that the model's agents share.
//
// The agents, one file each:
//
//   - belief.go: follows the best policy that a planner found.
//   - qmdp.go: QMDP (Littman, Cassandra and Kaelbling 1995).
//   - mls.go: the most-likely-state heuristic.
//   - voting.go: action voting (Simmons and Koenig 1995).
//   - fib.go: greedy in the fast informed bound (Hauskrecht 2000).
//   - dual_mode.go, entropy_weighted.go: two heuristics that heed the belief's entropy
//     (Cassandra, Kaelbling and Kurien 1996).
//   - lookahead.go: a search over beliefs to a fixed depth, with QMDP at its leaves.
//   - pomcp.go, pomcp_tree.go, pomcp_rollout.go: POMCP (Silver and Veness 2010). Unlike the
//     paper, it draws states from the exact belief, not from particles. It backs up a history's
//     best mean, not the return that was drawn. It leaves out dominated actions, rolls out one
//     fixed action where that earns more than random ones, and looks up a rollout's mean return
//     in place of drawing one.
//   - best.go: follows the best policy found with a limited memory.
//   - oracle.go, random.go: the optimal policy of the underlying MDP, and the uniform one.
//   - policy.go, run.go: a user's policy file, and a user's recorded episodes.
//
// The papers' heuristics are stationary. Under a horizon, ours use the values for the
// steps that remain.
//
// What they share:
//
//   - registry.go: the list of kinds.
//   - spec.go, spec_json.go, options.go: the two forms of a spec, and its checks.
//   - assumed.go: how an agent's model differs from the world.
//   - own_planning.go: an agent with a model or a planning time of its own. Any kind is made
//     for that model as if it were the world, and then transferred.
//   - agent.go: [Agent], and the agent that follows any policy.
//   - solutions.go: solving the problem and its underlying MDP, once each.
//   - heuristic.go: agents that are greedy in a score built on the underlying MDP.
//   - progress.go: how they break ties where waiting may be free.
//   - belief_value.go: one step of lookahead to a value function.
//   - tolerance.go: when values are tied, and when one is exact.
//
// # Adding an agent
//
// Write one file with a [Kind] and its constructor, as qmdp.go does, or pomcp.go for one with
// options. Add the kind to the list in registry.go. The command line, the API, the page and
// the conformance test then all have it.
package agents
