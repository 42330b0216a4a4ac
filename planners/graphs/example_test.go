package graphs_test

import (
	"fmt"

	"github.com/beliefgym/beliefgym/planners/graphs"
)

// Doubling modulo 12, from 5.
func ExampleNumbering() {
	var met graphs.Numbering[int]
	met.Add(5)
	for number, key := range met.All {
		fmt.Println(number, "leads to", met.Of(2*key%12))
	}
	fmt.Println(met.Keys)
	// Output:
	// 0 leads to 1
	// 1 leads to 2
	// 2 leads to 3
	// 3 leads to 2
	// [5 10 8 4]
}

// The edges are 0 → 1 → 2 → 3.
func ExampleAncestors() {
	fmt.Println(graphs.Ancestors([][]int{{}, {0}, {1}, {2}}, []int{2}))
	// Output: [true true true false]
}
