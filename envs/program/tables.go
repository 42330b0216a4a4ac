package program

// tables is a model as it was found, with states and observations numbered by their domains.
type tables struct {
	Discount     float64
	Horizon      int
	Instructions string
	Legend       legend
	Warnings     []string

	Actions           []key
	States            []state
	StateFields       []string
	Observations      []key
	ObservationFields []string
	Sensors           [][]possibility // over observations; none in an MDP

	HasFirstObservation, HasPictures bool
}

type state struct {
	Key         key // empty if the state does not occur
	Start       float64
	Transitions []transition // by rising action; none if only outcomes that terminate reach the state
	FirstSensor int32        // what reset shows or, if the state was never expanded, what it goes on showing
	Picture     string

	queued bool
}

type transition struct {
	Action, Next, Sensor int32
	Terminated           bool
	Prob, Reward         float64
}

const noSensor = -1
