package mdp

import "github.com/beliefgym/beliefgym/envs"

func (p *planner) solveUndiscounted() error {
	return envs.Errorf(envs.Unsolvable, "the total reward may be unbounded: set a horizon (--horizon) or a discount below 1 (--discount)")
}
