// Package planners finds the best that can be earned in a model.
//
// [Solve] picks a planner and returns a policy with an interval: the policy earns
// at least its lower end, and no policy earns more than its upper end, even when the
// clock cuts the solve short. A [Cache] shares solves among callers, [Baselines]
// gives the figures that an agent is measured against, and [Answer] is the function
// behind the solve command and its route.
package planners
