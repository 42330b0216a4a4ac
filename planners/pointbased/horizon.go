package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// A horizon gives each stage its own vectors and points, which spreads the search
// thin. So where little lies beyond the horizon, the endless problem is solved
// first, until that little is most of the gap.
const endlessShare = 0.25

// searchEndless bounds a discounted horizon by the endless problem. What a policy
// earns beyond the horizon is at most the best state's value, and the optimum could
// add at least the safest action's. It reports Converged once it has no more to give.
func (p *planner) searchEndless(sp *space) (policy.StopReason, error) {
	endless, err := p.model.With(envs.Changes{Horizon: new(0)})
	if err != nil {
		return "", err
	}
	seeing, err := p.solveSeeing(endless)
	if err != nil {
		return "", err
	}
	least, most := p.guarantees[safest(endless, p.guarantees, 0)].endless, math.Inf(-1)
	for state := range endless.States.Len() {
		most = max(most, seeing.Values.V(state, 0)+seeing.Values.Error)
	}
	if endless.CanTerminate() {
		least, most = min(least, 0), max(most, 0)
	}
	beyond := math.Pow(endless.Discount, float64(p.model.Horizon))
	slack := policy.Bounds{Lower: -beyond * most, Upper: -beyond * least}
	if slack.Gap() > endlessShare*p.bounds.Gap() {
		return policy.Converged, nil
	}
	return p.search(sp, 0, seeing, max(p.options.Precision-slack.Gap(), slack.Gap()), slack), nil
}
