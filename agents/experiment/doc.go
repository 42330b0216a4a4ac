// Package experiment compares agents on the same episodes, and says how much each
// loses and why.
//
// A [Case] (case.go) goes through three stages, which a queue may run on different machines.
// [Engine.Run] does all three (engine.go). Given the same policies, the figures depend neither
// on how the episodes are divided nor on the number of workers.
//
// [Engine.Prepare] plans once (prepare.go). Then it takes each agent through five steps:
//
//   - agent.go: it bounds the agent's value without sampling, where that can be done. The
//     planners value tables and controllers, and package simulator values an agent that
//     reaches few beliefs.
//   - loops.go: with an indefinite horizon, a pilot finds whether the agent may go on for ever.
//     That limits the work of its episodes, and widens its interval by what they leave out.
//   - pilot.go: a pilot of 200 to 1,000 separate episodes fits the weights of the control
//     variates (weights.go), and logs the decisions for package explain. The pilot is smaller
//     for an agent that searches, and never larger than the experiment. value_functions.go
//     chooses what the variates are measured by.
//   - timing.go: a few more episodes, with nothing cached, give the time of a decision.
//   - probe.go: package rare probes the events that a sample may miss.
//
// If the case asks for a width, a second pilot chooses the number of episodes (width.go).
// No pilot's episodes count toward an estimate, since the choices made on them would bias it.
// policies.go identifies and writes the policies that were followed. stored.go and
// stored_solutions.go write and read a [Prepared] case.
//
// An outside agent cannot play a pilot. recordings.go reads its episodes, from a run or from the
// case (recordings_packed.go), and its actions replay them (recordings_replayed.go, replay.go).
// The control variates are measured on the belief given all that it was shown. Their weights are
// cross-fitted: the even episodes get those of the odd ones, and the other way round.
//
// [Engine.Simulate] turns any range of episodes into a [Tally] (simulate.go, tally.go).
// Episode k has the same random stream for every agent. These common random numbers cancel
// the noise that two agents share, when they are compared episode by episode.
//
// [Engine.Summarise] turns the merged tallies into a [Result] (summarise.go, result.go), with
// the intervals of package stats. It reports certain bounds where they are narrower than the
// simulation's interval. goal.go adds how often and how soon an agent reached the goal.
//
// [Engine.Evaluate] values one policy in the same way, without solving the problem (evaluate.go).
package experiment
