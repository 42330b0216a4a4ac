package simulator

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

var errRoundingDecides = errors.New("rounding decides an action")

// checkRounding fails if the agent takes another action once its beliefs are moved a little, one
// way or the opposite. At such a tie, the beliefs that a vertex merges need not share an action.
func (c *chain) checkRounding(ctx context.Context, at *vertex, steps, action int) error {
	const shift = 0x1p-36 // of a probability: more than merging ignores, and less than any tolerance for ties
	for _, share := range [...]float64{shift, -shift} {
		c.scratch.set(&at.beliefs)
		perturb(c.scratch.world, share)
		perturb(c.scratch.assumed, share)
		if other, err := c.actAt(ctx, &c.scratch, steps); err != nil || other != action {
			return cmp.Or(err, errRoundingDecides)
		}
	}
	return nil
}

// perturb changes each probability by up to a share of itself, and no two alike.
func perturb(b envs.Belief, share float64) {
	for i := range b.Probs {
		_, fraction := math.Modf(float64(i) * math.Phi)
		b.Probs[i] *= 1 + share*fraction
	}
}
