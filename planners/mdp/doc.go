// Package mdp plans for an agent that sees the state. It takes a POMDP too, and
// then ignores its observations.
//
// Whatever a method does to find values, its bounds come from one ordinary Bellman
// sweep over them. So no shortcut needs to be trusted, and every stop is sound.
// The objective decides the method:
//
//   - with a horizon, backward induction;
//   - below discount 1, value or policy iteration, stopped by the span of a sweep;
//   - at discount 1, graph analysis first, which turns the model into a
//     shortest-path problem or shows that it has no finite value.
//
// The time-out is the context's deadline. A stop returns the bounds reached and no
// error.
package mdp
