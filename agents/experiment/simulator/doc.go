// Package simulator runs one agent in one model: by sampling episodes, or by following
// all of them at once.
//
//   - simulator.go: [Simulator.Play] is the one simulation loop.
//   - tracker.go: the belief updates of that loop. It memoises the histories of a
//     deterministic Markov agent, so a belief that comes up again costs no update and no decision.
//   - variates.go: the control variates that the loop measures.
//   - chain.go: [ChainValue] is exact policy evaluation on the Markov chain of an agent's beliefs.
//     chain_total.go does the same for an indefinite horizon. chain_rounding.go finds the ties that rounding decides.
//   - beliefs.go: the filters and the table of distinct beliefs, which the tracker and the chain both use.
//
// # Control variates
//
// At each step the model says what to expect under the belief. What came, less that, has
// mean zero for any agent. So its discounted sum can be taken off the return without bias.
// This is the advantage sum of Zinkevich, Bowling, Bard, Kan and Billings, "Optimal unbiased
// estimators for evaluating agent performance" (2006). They use one value function. We keep
// three sums apart, and weight them, as White and Bowling fit a value function to sample
// episodes in "Learning a value analysis tool for agent evaluation" (2009):
//
//  1. The reward, less the reward expected under the belief.
//  2. The fully observed value of the next belief, less its expectation.
//  3. The solved value of the next belief, less its expectation over all observations.
//     This costs a lookahead at each step.
//
// # The chain of beliefs
//
// A deterministic Markov agent makes a Markov chain of its beliefs. Probability is
// pushed through that chain step by step, as long as no more than 2,048 beliefs are possible
// at a time. A belief of negligible probability is dropped, and the bounds widen by the most
// that it could still earn.
//
// Beliefs that differ only by rounding are merged. If rounding decides an action, the chain is
// made again from the beliefs that episodes compute, bit for bit, which are often too many.
package simulator
