// Package finitememory finds the best policy that has a window of observations, or a number
// of nodes, and bounds what any such policy can earn.
//
// A model multiplied by a memory is a POMDP in which the policy is memoryless, so one method
// serves both kinds. Local search gives the lower bound, and branch and bound the upper. They
// take turns on one core by counted work, so a solve that converges is repeatable.
//
//   - solve.go, solver.go, schedule.go, work.go: the solve, and how it counts and divides its work.
//   - limit.go, memory.go: the classes of policies, and the two kinds of memory.
//   - product.go, product_build.go, rows.go: the product. horizon.go first drops a horizon
//     that no episode can reach.
//   - evaluate.go, chain.go: estimates of values and visits, which guide both sides.
//
// # The lower bound
//
// Estimates may be rough, and may use a discount in place of a long horizon or of discount 1.
// So incumbent.go hands each promising policy's Markov chain to package mdp, and the lower
// bound is only ever what that proves.
//
//   - search.go: iterated local search.
//   - search_ascent.go: projected gradient ascent with exact gradients, after Meuleau et al.
//     (1999). A deterministic search uses it too, and rounds the result.
//   - search_switch.go: switching deterministic choices, one or many at a time.
//   - search_nested.go: a search for each of several smaller classes, whose policies the larger inherit.
//
// # The upper bound
//
// A box gives an interval to the chance of each choice at each view. An agent that sees the
// state, and may use other chances within the box in each state, bounds every policy in it. For
// sets of choices that is the bound of Meuleau et al. (1999) and of PAYNT (Andriushchenko et al.
// 2022), and for intervals it is parameter lifting (Quatmann et al. 2016). Unlike theirs, our
// agent does not see the first state.
//
//   - box.go: boxes, and the best chances within one.
//   - relax.go, relax_total.go: the bound of a box, under each objective.
//   - branch.go: best-first branch and bound.
//   - split.go: where to split a box, and the symmetry between nodes.
//   - unlimited.go: the optimum with unlimited memory, which caps the bound.
package finitememory
