package mdp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func ExampleSolve() {
	m, err := catalog.Make("cliff-walking", nil, envs.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	solution, err := mdp.Solve(context.Background(), m, policy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	start := int(m.Start().States[0])
	fmt.Println("value:", solution.Values.V(start, 0))
	for action := range m.Actions.Len() {
		fmt.Println(m.Actions.Name(action), "gives up", solution.Values.Gap(start, action, 0))
	}
	// Output:
	// value: -13
	// up gives up 0
	// right gives up 100
	// down gives up 1
	// left gives up 1
}
