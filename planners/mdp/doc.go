// Package mdp plans for an agent that sees the state. It takes a POMDP too, and
// then ignores its observations.
//
// Whatever a method does to find values, its bounds come from one ordinary Bellman
// sweep over them, with an allowance for rounding. So no shortcut needs to be trusted, and
// every stop is sound. The time-out is the context's deadline, and a stop returns the
// bounds reached and no error. Results do not depend on the number of workers.
//
// solve.go picks one of the three methods below by the objective. evaluate.go runs the
// same three on a fixed policy. They share sweep.go, the ordinary sweep and its Bellman
// residual Tv - v, and chunks.go, which divides a pass among workers and counts its work.
// effort.go turns an effort into a limit on that work. derived.go is for the planners that
// reduce a problem of their own to an MDP.
//
// # With a horizon
//
// horizon.go is backward induction. Unlike the textbook's, it stops once the span of the
// residual has vanished, or time is up: the last stage's actions then serve all earlier
// steps, and the interval counts what that can cost. stages.go keeps the stages within the
// memory limit, by dropping values before it drops actions.
//
// # Below discount 1
//
// discounted.go is value iteration with the bounds of MacQueen (1966), or policy iteration
// (Howard 1960). Between ordinary sweeps, value iteration takes the shortcut that suits
// the model:
//
//   - Where states mix fast, as in a random MDP, greedy.go evaluates the greedy policy in
//     part, which is modified policy iteration (Puterman and Shin 1978). It also skips the
//     actions that cannot have caught up (Hastings and van Nunen 1976).
//   - Where value spreads slowly, as on a map, gauss_seidel.go sweeps in place. order.go
//     orders the states by a backward search, as Dai and Hansen (2007) do. We search from
//     the most valuable states, as there may be no goal. Each sweep covers only the
//     stretch of that order in which values are still changing.
//   - Where sweeps get nowhere, as in a long random walk, linear.go solves for the greedy
//     policy's values: by banded elimination in the form of Grassmann, Taksar and Heyman
//     (1985) if that is cheap, and else by BiCGSTAB (van der Vorst 1992).
//
// solver.go chooses between the last two, and policy iteration always takes the last. Both
// work on system.go's compact form of the Bellman equations, in which a node is a state
// and a row is one of its actions. compile.go writes a model in that form.
//
// # At discount 1 with no horizon
//
// reduce.go first turns the model into a stochastic shortest-path problem (Bertsekas and
// Tsitsiklis 1991), or shows that the start has no finite value:
//
//   - components.go finds the maximal end components (de Alfaro 1997). Each one that pays
//     nothing is collapsed into a node, which may also choose to stay for ever at value 0.
//   - classify.go finds the sign of the best average reward in each of the others.
//   - graph.go finds the states that can terminate for sure, and a proper policy for them.
//   - initial.go gives the first bounds, the lower one by a single pass of sound value
//     iteration (Quatmann and Katoen 2018), and expand.go maps nodes back to states.
//
// A small residual proves nothing here, but one of a single sign does. As in optimistic
// value iteration (Hartmanns and Kaminski 2020), undiscounted.go guesses each bound and
// verifies it by a sweep. Our guesses are the values of perturbed problems (perturbed.go),
// with a small cost on every step for the lower bound and a small bonus for the upper.
// An agent that can wander for free would collect that bonus almost for ever, so aggregate.go
// first merges the states among which it can.
//
// # Afterwards
//
// If the huge value of a state that nobody would enter makes rounding stop a solve,
// refine.go solves the states that matter again without it. trace.go records the textbook's
// sweeps from zero for people to read, whatever shortcuts the solve took.
package mdp
