package experiment

import (
	"gonum.org/v1/gonum/stat"
)

const (
	// With fewer episodes than this, a pilot's fit means nothing.
	fewestToFit = 20
	// Control variates are kept if they leave at most this share of the variance, and
	// the costly lookahead if it leaves at most this share of what the others leave.
	worthwhileShare, worthLookingShare = 0.9, 0.6
)

// chooseWeights finds how much of each kind of luck to take off a return.
func chooseWeights(returns []float64, lucks []luck, measured [len(luck{})]bool) luck {
	if len(returns) < fewestToFit {
		return luck{}
	}
	all, leftByAll := fitWeights(returns, lucks, measured)
	measured[beliefLuck] = false
	cheap, leftByCheap := fitWeights(returns, lucks, measured)
	switch variance := stat.Variance(returns, nil); {
	case leftByAll < worthLookingShare*leftByCheap:
		return all
	case leftByCheap < worthwhileShare*variance:
		return cheap
	}
	return luck{}
}

// fitWeights is least squares by coordinate descent, and also returns the variance
// that is left. Weights stay between 0 and 1, so that a kind of luck that happened
// to be quiet in the pilot cannot be magnified later.
func fitWeights(returns []float64, lucks []luck, measured [len(luck{})]bool) (weights luck, variance float64) {
	const sweeps = 200
	var columns [len(luck{})][]float64
	for kind := range columns {
		for _, lucky := range lucks {
			columns[kind] = append(columns[kind], lucky[kind])
		}
	}
	var withReturn luck
	var among [len(luck{})]luck
	for i, column := range columns {
		withReturn[i] = stat.Covariance(column, returns, nil)
		for j, other := range columns {
			among[i][j] = stat.Covariance(column, other, nil)
		}
	}
	for range sweeps {
		for kind := range weights {
			if measured[kind] && among[kind][kind] > 0 {
				step := (withReturn[kind] - among[kind].dot(weights)) / among[kind][kind]
				weights[kind] = min(max(weights[kind]+step, 0), 1)
			}
		}
	}
	left := make([]float64, len(returns))
	for k, lucky := range lucks {
		left[k] = returns[k] - lucky.dot(weights)
	}
	return weights, stat.Variance(left, nil)
}
