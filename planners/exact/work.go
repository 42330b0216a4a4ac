package exact

import "github.com/beliefgym/beliefgym/planners/compute"

// Work is counted in arithmetic operations. It decides only when a solve with a
// limit on its effort stops, and when a shortcut is worth trying.
const (
	workPerSecond = 6e9 // turns an effort into work
	workPerCall   = 100 // whatever a caller does around what it counts
)

func workOfScan(s *vectorSet, states int) int         { return s.len() * states }
func workOfCopy(width int) int                        { return 3 * width }
func workOfTile(width int) int                        { return tileLanes * width }
func workOfListing(entries int) int                   { return 30 * entries }
func workOfLinking(links int) int                     { return 20 * links }
func workOfProjection(p *projection, width int) int   { return len(p.entries) + 2*width }
func workOfPivot(s *vectorSet, rows, columns int) int { return (s.len() + rows) * columns }
func workOfBisection(vectors, corners int) int        { return 2 * vectors * corners * corners }

// The memory of a problem beside its blocks, with room for slices to grow.
const stateBytes, projectionBytes, entryBytes = 100, 64, 32

type meter struct{ compute.Meter }

// spend counts some work, and reports whether to go on.
func (m *meter) spend(work int) bool { return m.Spend(work + workPerCall) }

// holdOnly releases all memory but some.
func (m *meter) holdOnly(bytes int64) { m.Release(m.Held() - bytes) }
