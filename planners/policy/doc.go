// Package policy holds what planners are given and what they return. Package policyfile
// reads and writes the policies.
//
// Three things are kept apart. The world is the model in which an agent acts and is scored.
// An [Assumption] is the model with which it updates its belief, by default the world. A
// [Policy] turns what the agent knows into an action, and says how in a [Behaviour].
//
//   - policy.go: the interfaces.
//   - choices.go: all that a policy may do next. player.go: following one from observations alone.
//   - options.go, solution.go: a planner's [Options] and its [Solution]. bytes.go: estimates of memory.
//   - table.go: a deterministic policy over states.
//   - reactive.go: a memoryless policy, which may be stochastic.
//   - controller.go: a deterministic finite-state controller (Hansen 1998).
//   - mealy.go: a controller that also acts on its latest observation, and may be stochastic.
//   - timed.go: a deterministic controller that also reads the steps that remain.
//   - window.go: a policy over the last few observations, which acts as such a controller.
//   - vectors.go, vectors_index.go: alpha vectors. Unlike the textbook's, each covers only one
//     block of states, within which a belief lies.
//   - vectors_with_model.go: alpha vectors in a world that they were not solved for.
//   - assumption.go, names.go: matching two models by name. reach.go: what an episode can meet.
//   - updater.go: the belief updater, and its rule for an impossible observation.
//   - transfer.go: how any behaviour in an assumed model acts in the world.
//   - values.go, values_belief.go: V and Q of an MDP, and their means under a belief.
//   - margin.go: what a POMDP planner has proved at beliefs other than the start.
//
// # Adding a kind of policy
//
// Implement [Policy], and give the kind a JSON form in package policyfile. A [DecisionRule]
// or an [Automaton] in its behaviour gets it evaluated exactly. If it also implements
// [ValueFunction], simulations use that to reduce their variance.
package policy
