package finitememory

import "github.com/beliefgym/beliefgym/envs"

// rows is a sparse matrix of the chances of arrivals, with a reward for each row.
type rows struct {
	reward    []float64
	ending    []float64 // the chance that the episode ends
	firstEdge []int32   // one extra at the end
	edges     []edge

	places []int32 // by arrival: just past its latest edge
}

type edge struct {
	to   int32
	prob float64
}

func (r *rows) of(row int) []edge { return r.edges[r.firstEdge[row]:r.firstEdge[row+1]] }

func (r *rows) reset() {
	r.reward, r.ending, r.edges, r.firstEdge = r.reward[:0], r.ending[:0], r.edges[:0], append(r.firstEdge[:0], 0)
	clear(r.places)
}

// add gives the row that is being made some more chance of an arrival.
func (r *rows) add(to int32, prob float64) {
	if place := r.places[to]; place > r.firstEdge[len(r.reward)] {
		r.edges[place-1].prob += prob
		return
	}
	r.edges = append(r.edges, edge{to, prob})
	r.places[to] = int32(len(r.edges))
}

func (r *rows) endRow(reward, ending float64) {
	r.reward, r.ending = append(r.reward, reward), append(r.ending, ending)
	r.firstEdge = append(r.firstEdge, int32(len(r.edges)))
}

// expectation is the mean of some values after a row.
func (r *rows) expectation(row int, values []float64) (sum float64) {
	for _, e := range r.of(row) {
		sum += e.prob * values[e.to]
	}
	return sum
}

// addTo makes a row the only action of an MDP's state.
func (r *rows) addTo(builder *envs.Builder, state, row int, stateOf func(arrival int32) int) {
	for _, e := range r.of(row) {
		builder.Add(state, 0, envs.Outcome{Next: stateOf(e.to), Prob: min(e.prob, 1), Reward: r.reward[row]})
	}
	builder.Add(state, 0, envs.Outcome{Next: state, Prob: min(r.ending[row], 1), Reward: r.reward[row], Terminated: true})
}
