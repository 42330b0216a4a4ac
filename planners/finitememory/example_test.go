package finitememory_test

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/planners/finitememory"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// An agent that remembers nothing does best never to open a door.
func ExampleSolve() {
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	limit := finitememory.Limit{Window: 1, Deterministic: true}
	solution, _ := finitememory.Solve(context.Background(), tiger, limit, policy.Options{}, nil)
	fmt.Printf("%s earn %.4f, %s\n", limit.Class(), solution.Lower, solution.StopReason)
	// Output: deterministic memoryless policies earn -20.0000, converged
}
