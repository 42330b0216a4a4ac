package finitememory

import (
	"cmp"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/planners/compute"
)

// A size is searched for this many estimates before the next one takes any of the work.
const estimatesBeforeGrowing = 150

// nestedSearches runs a search in each of a rising series of classes, which ends at the limit. Each
// search also starts from what the smaller classes find, so more memory does no harm.
type nestedSearches struct {
	limit     Limit
	sizes     []int // that have no product yet
	budget    *compute.Budget
	incumbent *incumbent

	product  *product // the largest so far
	searches []*search
	tasks    []*task
	used     int  // by the task that ran last, so that a new one starts level with it
	isFull   bool // the next product did not fit in memory
}

// task is a search, or other work that serves the lower bound.
type task struct {
	compute.Coroutine
	search *search // nil for other work
	used   int     // the work that it has had, over its share
	isDone bool
}

// top is the product of the limit itself, once that has been built.
func (n *nestedSearches) top() *product {
	if len(n.sizes) > 0 {
		return nil
	}
	return n.product
}

// addSearches begins the searches of the next size, and the building of the size after it.
func (n *nestedSearches) addSearches(p *product) {
	n.product, n.sizes = p, n.sizes[1:]
	n.addSearch(true)
	if !n.limit.Deterministic {
		n.addSearch(false)
	}
	if len(n.sizes) == 0 {
		return
	}
	largest := n.searches[len(n.searches)-1]
	n.addTask(func(t *task) {
		for largest.estimates < estimatesBeforeGrowing && t.Yield() {
			t.used = n.used + 4*workPerSlice
		}
		next := newProduct(p.model, n.limit.resized(n.sizes[0]), p, n.budget, &t.Coroutine)
		if n.isFull = next == nil; next != nil {
			n.addSearches(next)
		}
	})
}

func (n *nestedSearches) addSearch(deterministic bool) {
	t := n.addTask(func(t *task) { t.search.run() })
	t.search = newSearch(newEvaluator(n.product, &t.Coroutine), deterministic, n.incumbent, n.searches)
	n.searches = append(n.searches, t.search)
}

func (n *nestedSearches) addTask(run func(*task)) *task {
	t := &task{used: n.used}
	t.Begin(func() {
		run(t)
		t.isDone = true
	})
	n.tasks = append(n.tasks, t)
	return t
}

func (n *nestedSearches) close() {
	for _, t := range n.tasks {
		t.Close()
	}
}

// runSlice runs the task that has had least of its share, and returns the work done.
func (n *nestedSearches) runSlice() int {
	next := slices.MinFunc(n.tasks, func(a, b *task) int { return cmp.Compare(a.used, b.used) })
	n.used = next.used
	work := runSlice(&next.Coroutine)
	switch s := next.search; {
	case next.isDone:
		next.used = math.MaxInt
	case s == n.searches[len(n.searches)-1], s != nil && s.leads():
		next.used += work / 3 // these are the likeliest to gain
	default:
		next.used += work
	}
	return work
}

// runSlice returns the work done, which is more than a slice if one step is.
func runSlice(c *compute.Coroutine) int {
	before := c.Worked()
	c.Run(workPerSlice)
	return c.Worked() - before
}
