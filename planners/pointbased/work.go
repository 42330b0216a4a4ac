package pointbased

import (
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/momdp"
)

// workPerSecond turns an effort into the work of one side. A unit is about a processor cycle.
const workPerSecond = 2e9

// cost is the work of an operation: a fixed part, and a part for each of its items.
// Costs decide only how the work is shared out, never whether a bound holds.
type cost struct{ fixed, each int }

// The comments name the items.
var (
	costAddVector    = cost{200, 6}  // its states
	costBestVector   = cost{100, 3}  // the belief's states; the kernels count the rest
	costSimulateStep = cost{200, 4}  // the belief's states
	costLowerRoots   = cost{100, 0}  // none
	costLinkNode     = cost{300, 30} // its branches
	costPruneSet     = cost{100, 20} // the vectors kept
	costMeasure      = cost{0, 100}  // the vectors alive
	costNumberNodes  = cost{0, 200}  // the nodes
	costReachPair    = cost{10, 0}   // none
	costUnrollNode   = cost{500, 6}  // its states

	costUpperRoots   = cost{50, 2}   // the roots
	costAddPoint     = cost{600, 15} // its states
	costRefreshPoint = cost{50, 1}   // its states
	costListPoints   = cost{0, 10}   // the points
	costKeepPoint    = cost{400, 10} // its states
	costInterpolate  = cost{300, 8}  // the belief's states
	costShortlist    = cost{60, 0}   // none
	costSubtract     = cost{0, 2}    // the point's states
	costLoadRows     = cost{0, 8}    // the rows of a tableau
	costLoadColumn   = cost{100, 4}  // the point's states

	costGraphRow = cost{100, 30} // its edges
	costSweepRow = cost{10, 4}   // its edges

	costQMDPRow      = cost{0, 25}  // the actions
	costTIBSuccessor = cost{0, 150} // the successors
	costTIBTable     = cost{0, 2}   // its entries
)

func (c cost) of(items int) int { return c.fixed + c.each*items }

func workOfPivot(rows, width int) int { return 100 + rows*(12+width/4) }

func workOfQMDP(states, width int) int { return 50 + 5*states*width/vec.RowMultiple }

func workOfTIB(states int, layout *tableLayout) int {
	return 80 + 2*layout.width + (states+3)*layout.row/vec.RowMultiple
}

// workOfTIBSweep estimates what one action of a block adds to a sweep.
func workOfTIBSweep(d *momdp.Dynamics, layout tableLayout) int {
	transitions, arrivals, readings := d.Size()
	beliefStates := transitions/max(arrivals, 1) + 1
	return readings * (60 + (beliefStates+2)*layout.row/vec.RowMultiple/2)
}

// SetUpEffort is about what a solve spends before it searches: the fully observed problem, and each stage's first vectors.
func SetUpEffort(m *envs.Model) time.Duration {
	const perEntry, perEntryAndStage, perStateAndStage, mostStages = 200, 4, 1000, 250
	work := float64(m.Entries()) * float64(perEntry+perEntryAndStage*min(m.Horizon, mostStages))
	if m.Horizon < veryLongHorizon {
		work += float64(m.States.Len()) * float64(perStateAndStage*m.Horizon)
	}
	return time.Duration(work / workPerSecond * float64(time.Second))
}
