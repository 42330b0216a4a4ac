package shield_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/shield"
)

// Each state has its own door, and the other leads to a trap. An agent that cannot tell them apart has no safe action.
func ExampleNew() {
	m, _ := modelfile.Read([]byte(`{"discount": 1, "states": ["L", "R", "trap"], "start": [0.5, 0.5, 0], "actions": ["l", "r"],
		"observations": 1, "observe": {"*": {"*": 0}}, "transitions": {"trap": {"*": {"reward": -1}},
		"L": {"l": {"terminated": true}, "r": {"next": "trap"}}, "R": {"r": {"terminated": true}, "l": {"next": "trap"}}}}`), envs.Limits{})
	budget := compute.Start(context.Background(), compute.Limits{})
	defer budget.Finish()
	_, err := shield.New(budget, m)
	fmt.Println(errors.Is(err, policy.ErrLosesWithoutEnd))
	// Output: true
}
