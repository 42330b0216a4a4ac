// Package envs holds the one model that every other package works on, and what
// follows from it directly: episodes, batches of episodes and the belief filter.
//
// Taking an action in a state draws an outcome: a next state, an observation, a
// reward and whether the episode has terminated. An MDP is the case in which the
// observation is the next state. A [Model] is made by a [Builder], validated
// once and never changed, so any number of episodes and planners can share it.
package envs
