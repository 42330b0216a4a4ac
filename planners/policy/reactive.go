package policy

// Reactive is a memoryless policy that may draw its action at random.
type Reactive struct {
	// Probs[i][a] is the chance of action a when the agent sees i.
	Probs [][]float64
	// OnState says that i is the true state. Otherwise it is the last observation,
	// numbered as the model shows it.
	OnState bool
}

// Kind is "reactive".
func (*Reactive) Kind() string { return "reactive" }
