// Package graphs holds the small tools of graph search that several planners use.
//
//   - numbering.go: numbers the nodes of a graph while it is being explored.
//   - ancestors.go: the backward search.
//   - disjoint_sets.go: union-find.
//
// End components are in package mdp, since they need its rows.
package graphs
