package policy_test

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// This controller listens once, and then opens the other door.
func ExamplePlayer() {
	const listen, openLeft, openRight, hearLeft = 0, 1, 2, 0
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	controller := &policy.Controller{Start: []int{0, 0, 0}, Nodes: []policy.Node{
		{Action: listen, Next: []int{1, 2}},
		{Action: openRight, Next: []int{0, 0}},
		{Action: openLeft, Next: []int{0, 0}},
	}}
	player, _ := policy.NewPlayer(tiger, controller.In(tiger), 0)
	first, _ := player.Begin(context.Background(), policy.Padding(tiger))
	second, _ := player.Step(context.Background(), hearLeft)
	fmt.Println(tiger.Actions.Name(first), tiger.Actions.Name(second))
	// Output: listen open-right
}
