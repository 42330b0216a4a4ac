package policy

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// AnyPolicyEarns bounds the value of every policy, from every state, by the range
// of the rewards. The model must have a horizon or a discount below 1.
func AnyPolicyEarns(m *envs.Model) Bounds {
	const roundoff = 0x1p-50
	least, most := m.RewardRange()
	if m.CanTerminate() {
		least, most = min(least, 0), max(most, 0)
	}
	least, most = least*m.Weight(m.Horizon), most*m.Weight(m.Horizon)
	return Bounds{Lower: least - roundoff*math.Abs(least), Upper: most + roundoff*math.Abs(most)}
}
