package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
)

// Run is the record of an outside agent's episodes.
type Run struct {
	ID, Name, Group  string
	Header           []byte // in the recorder's own versioned format, as are its blocks
	Created, Updated time.Time
}

// Block holds one series' data for a run's episodes from Start up to Stop.
type Block struct {
	Start, Stop int64
	Data        []byte
}

const (
	runColumns = ` id, name, run_group, account, created, updated `
	selectRuns = `SELECT` + runColumns + `FROM runs `
)

func scanRun(row scanner) (Run, error) {
	var r Run
	var created, updated int64
	err := row.Scan(&r.ID, &r.Name, &r.Group, &r.Header, &created, &updated)
	r.Created, r.Updated = timeOf(created), timeOf(updated)
	return r, err
}

const noSuchRun = "no run has been recorded as %q"

// DeleteRun removes a run with all its blocks.
func (s *Store) DeleteRun(ctx context.Context, name string) error {
	return s.remove(ctx, func(tx *Tx) error {
		_, err := tx.oneRun(name, `DELETE FROM runs WHERE name = $1 RETURNING`+runColumns)
		return err
	})
}

// DeleteGroup removes a group's runs. It takes a few at a time, so that no other write waits for long.
func (s *Store) DeleteGroup(ctx context.Context, group string) error {
	const perWrite = 20
	for first := true; ; first = false {
		var deleted int64
		err := s.remove(ctx, func(tx *Tx) (err error) {
			deleted, err = tx.count(`DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE run_group = $1 AND run_group <> '' LIMIT $2)`, group, perWrite)
			return err
		})
		switch {
		case err == nil && deleted == 0 && first:
			return envs.Errorf(envs.NotFound, "no run has been recorded in the group %.120q", group)
		case err != nil || deleted == 0:
			return err
		}
	}
}

// Runs lists some runs, the latest to change first.
func (t *Tx) Runs(limit, offset int) ([]Run, error) {
	return list(t, scanRun, selectRuns+`ORDER BY updated DESC, name LIMIT $1 OFFSET $2`, limit, offset)
}

// RunsOfGroup lists a group's runs by name. If it has none, it gives any run of that name.
func (t *Tx) RunsOfGroup(group string) ([]Run, error) {
	runs, err := list(t, scanRun, selectRuns+`WHERE run_group = $1 AND run_group <> '' ORDER BY name`, group)
	if err != nil || len(runs) > 0 {
		return runs, err
	}
	return list(t, scanRun, selectRuns+`WHERE name = $1`, group)
}

// RunGroup is a group's name and size.
type RunGroup struct {
	Group string `json:"group"`
	Runs  int    `json:"runs"`
}

// RunGroups lists the groups, the latest to change first.
func (t *Tx) RunGroups(limit int) ([]RunGroup, error) {
	scan := func(row scanner) (g RunGroup, err error) {
		err = row.Scan(&g.Group, &g.Runs)
		return g, err
	}
	return list(t, scan, `SELECT run_group, count(*) FROM runs WHERE run_group <> '' GROUP BY run_group ORDER BY max(updated) DESC, run_group LIMIT $1`, limit)
}

// CountRuns is the number of runs.
func (t *Tx) CountRuns() (count int, err error) {
	err = t.row(`SELECT count(*) FROM runs`).Scan(&count)
	return count, err
}

// Run finds a run by its name.
func (t *Tx) Run(name string) (Run, error) {
	return t.oneRun(name, selectRuns+`WHERE name = $1`)
}

// LockRun is Run, and makes other writers of that run wait for this transaction.
func (t *Tx) LockRun(name string) (Run, error) {
	return t.oneRun(name, `UPDATE runs SET updated = updated WHERE name = $1 RETURNING`+runColumns)
}

func (t *Tx) oneRun(name, query string) (Run, error) {
	r, err := scanRun(t.row(query, name))
	return r, orNotFound(err, noSuchRun, name)
}

// AddRun stores a run, unless its name is taken.
func (t *Tx) AddRun(r Run) error {
	return t.exec(`INSERT INTO runs (id, name, run_group, account, created, updated) VALUES ($1, $2, $3, $4, $5, $5) ON CONFLICT (name) DO NOTHING`,
		r.ID, r.Name, r.Group, r.Header, time.Now().UnixMicro())
}

// SetRunGroup puts a run into a group.
func (t *Tx) SetRunGroup(id, group string) error {
	return t.exec(`UPDATE runs SET run_group = $2 WHERE id = $1`, id, group)
}

// UpdateRun replaces a run's header.
func (t *Tx) UpdateRun(id string, header []byte) error {
	if t.drafts != nil {
		return nil
	}
	return t.exec(`UPDATE runs SET account = $2, updated = $3 WHERE id = $1`, id, header, time.Now().UnixMicro())
}

// Blocks returns, in order, the blocks of a series that hold any episode from start up to stop.
func (t *Tx) Blocks(run, series string, start, stop int64) ([]Block, error) {
	blocks, err := list(t, func(row scanner) (b Block, err error) {
		err = row.Scan(&b.Start, &b.Stop, &b.Data)
		return b, err
	}, `SELECT start, stop, data FROM run_blocks WHERE run = $1 AND series = $2 AND stop > $3 AND start < $4 ORDER BY stop`,
		run, series, start, stop)
	for _, b := range t.drafts[runSeries{run, series}] {
		if b.Stop > start && b.Start < stop {
			blocks = withBlock(blocks, b)
		}
	}
	return blocks, err
}

type runSeries struct{ run, series string }

// DraftRuns lets a reading transaction see runs as they would be after a write. From now
// on the blocks that it puts stay in its own memory, and it changes no row.
func (t *Tx) DraftRuns() { t.drafts = map[runSeries][]Block{} }

// withBlock puts a block among others that are in order, as [Tx.PutBlock] does.
func withBlock(blocks []Block, b Block) []Block {
	i, found := slices.BinarySearchFunc(blocks, b, func(x, y Block) int { return cmp.Compare(x.Stop, y.Stop) })
	if found {
		return slices.Replace(blocks, i, i+1, b)
	}
	return slices.Insert(blocks, i, b)
}

// PutBlock adds a block, or replaces the one that stops where it does.
func (t *Tx) PutBlock(run, series string, b Block) error {
	if t.drafts != nil {
		key := runSeries{run, series}
		t.drafts[key] = withBlock(t.drafts[key], b)
		return nil
	}
	return t.exec(`INSERT INTO run_blocks (run, series, start, stop, data) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run, series, stop) DO UPDATE SET start = excluded.start, data = excluded.data`, run, series, b.Start, b.Stop, b.Data)
}

// DropBlocks removes the blocks of a series whose episodes all come before one.
func (t *Tx) DropBlocks(run, series string, before int64) error {
	if t.drafts != nil {
		return nil
	}
	return t.exec(`DELETE FROM run_blocks WHERE run = $1 AND series = $2 AND stop <= $3`, run, series, before)
}
