// Package envs holds the one model that every other package works on, and what
// follows from it directly: episodes, batches of episodes and the belief filter.
//
// Taking an action in a state draws an outcome: a next state, an observation, a
// reward and whether the episode has terminated. An MDP is the case in which the
// observation is the next state. A [Model] is made by a [Builder], validated
// once and never changed, so any number of episodes and planners can share it.
//
// The model:
//
//   - model.go: [Model], with its sparse transitions and observation distributions
//   - builder.go, tables.go, distribution.go: building and validating one
//   - changes.go, after.go: its variants, such as another discount, or the problem left after an action
//   - objective.go, rewards.go, returns.go, bounds.go: the objective, and the ranges of rewards and returns
//   - space.go, space_list.go: the names of states, actions and observations
//   - variable.go: the named variables of states and observations, and their marginals
//   - layout.go: the map of a grid-like world, with its key
//   - gymnasium.go: a hosted Gymnasium environment's spaces, and its observations' values
//   - param.go: the parameters of a family of models
//   - hash.go: the digest by which caches and stored runs know a model
//
// Episodes:
//
//   - episode.go: reset and step
//   - batch*.go: many episodes at once, with Gymnasium's autoreset modes, beliefs, recording and grading
//   - random.go: NumPy's generator, so that a seed replays Gymnasium's episodes
//
// Beliefs:
//
//   - belief.go, filter.go: the Bayes filter. Unlike the textbook's, it also conditions on the
//     episode having gone on
//   - forecast.go: a belief's successors, one for each observation
//   - wideprob.go, stateset.go: probabilities that cannot underflow, and sorted sets of states
//
// What every package shares:
//
//   - errors.go: the errors that users see, with their codes and remedies
//   - limits.go: the limits on a model's size
//   - number.go, printable.go, version.go: users' numbers and text, and the module's version
package envs
