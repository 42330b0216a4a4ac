package reachable_test

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// Over ten steps, a belief is the lead of one side over the other in what was heard.
func ExampleSolve() {
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	tiger, _ = tiger.With(envs.Changes{Horizon: new(10)})
	solution, _ := reachable.Solve(context.Background(), tiger, policy.Options{})
	fmt.Printf("%.4f from %d beliefs\n", solution.Lower, solution.Iterations)
	// Output: 6.6934 from 19 beliefs
}
