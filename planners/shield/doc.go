// Package shield takes out of a POMDP at discount 1 the actions that risk losing without end.
//
// Whether an agent can be sure to end an episode depends only on which states it thinks possible,
// the support of its belief. So the actions that are safe are found by a fixed point over supports
// (Baier, Bertrand and Größer 2008), and are called a shield (Junges, Jansen and Seshia 2021).
//
//   - shield.go: the model of states and supports together, and its policies.
//   - supports.go: the supports that can be reached.
//   - safety.go: the fixed points, which find the actions that are safe and those that cost nothing for ever.
package shield
