// Package policyfile reads and writes policies. It is the only package that tells the kinds
// of policy apart. A policy that it has read fits the model that it was read for.
//
//   - file.go: [Read] and [Write], which pick the format.
//   - json.go: our own format, which holds every kind to the last bit. json_table.go,
//     json_controller.go, json_mealy.go, json_timed.go, json_window.go and json_vectors.go have
//     the kinds, json_model.go what a file keeps of its model, and json_entries.go and members.go
//     the lists that go by name or index.
//   - alone.go: [ReadAlone], for a policy that is used with no model at hand.
//   - pomdpsolve.go: pomdp-solve's .alpha vectors and .pg policy graphs.
//   - appl.go: the XML .policy files of APPL, which implements SARSOP.
//   - graphviz.go, graphviz_mealy.go: a drawing of a controller or a window.
//   - other_tools.go, other_tools_states.go: what those formats share. They know neither stages
//     nor blocks, and number the states as the model's file does.
//   - check.go: checks of vectors, and the limit on what a small file may expand to.
package policyfile
