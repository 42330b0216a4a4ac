package finitememory

// A unit of work is about a processor cycle. The clock is read after each slice.
const workPerSecond, workPerSlice = 2e9, 200_000

// What each operation counts as. That decides how the work is shared out, never whether a bound holds.

func workOfBox(b *box) int            { return 600 + 8*len(b.most) }
func workOfSightings(p *product) int  { return len(p.sightings) * (30 + 4*p.choices) }
func workOfLookAhead(r *rows) int     { return 6*len(r.reward) + 2*len(r.edges) }
func workOfBuilding(c *chain) int     { return 30*len(c.values) + 12*len(c.edges) }
func workOfSweep(c *chain) int        { return 12*len(c.values) + 2*len(c.edges) }
func workOfPush(edges int) int        { return 12 + 3*edges }
func workOfInversion(n int) int       { return n * (60 + n*(4+n/5)) }
func workOfFirstClimb(p *product) int { return 500 * p.size() }

// workOfSolve is that of building and solving an MDP.
func workOfSolve(entries, sweeps int) int { return 50_000 + 400*entries + sweeps*(300+4*entries) }

// These are for each entry of a table.
const workOfAdapting, workOfProjecting, workOfRanking = 30, 20, 8
