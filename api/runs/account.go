package runs

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// accountFormat versions an account and the layout of its run's blocks.
const accountFormat = 1

// A run's series of blocks.
const (
	curveSeries  = "curve"
	latestSeries = "latest"
	pairedSeries = "paired"
)

// rememberedBatches is how many writes by other servers may come between a write
// whose answer was lost and its retry, without its episodes counting twice.
const rememberedBatches = 64

// account is all that is stored of a run outside its blocks.
type account struct {
	Format         int                `json:"format"`
	Problem        problem.Problem    `json:"problem"`
	ModelHash      string             `json:"model_hash"`
	Kind           string             `json:"kind"`
	Baseline       *planners.Baseline `json:"baseline,omitempty"`
	NoRegret       string             `json:"no_regret,omitempty"`
	ExperimentSeed *uint64            `json:"experiment_seed,omitempty"`
	SawState       bool               `json:"saw_state,omitempty"`

	Totals  bin      `json:"totals"`
	Curve   curve    `json:"curve"`
	Paired  int      `json:"paired"`            // how many of the experiment's episodes are stored
	Batches []string `json:"batches,omitempty"` // the latest to be written
}

// storedRun is a run as the database has it.
type storedRun struct {
	store.Run
	account
}

func decodeRun(row store.Run, err error) (storedRun, error) {
	r := storedRun{Run: row}
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(row.Account, &r.account); err != nil || r.Format != accountFormat {
		return r, envs.Errorf(store.Unavailable, "the run %q was stored by a newer beliefgym, or is damaged", row.Name)
	}
	return r, nil
}

func (r *storedRun) save(tx *store.Tx) error {
	data, err := json.Marshal(r.account)
	if err != nil {
		return err
	}
	return tx.UpdateRun(r.ID, data)
}

// append adds a batch to a run that the transaction has locked, unless it is there already.
func (r *storedRun) append(tx *store.Tx, b *batch, latest []byte) error {
	if slices.Contains(r.Batches, b.id) {
		return nil
	}
	r.Batches = append(r.Batches[max(len(r.Batches)+1-rememberedBatches, 0):], b.id)
	if err := r.extendCurve(tx, b.bins()); err != nil {
		return err
	}
	if err := r.replaceLatest(tx, latest); err != nil {
		return err
	}
	for number, page := range b.paired {
		if err := r.fillPage(tx, int64(number)*pageSize, page); err != nil {
			return err
		}
	}
	return r.save(tx)
}

func (r *storedRun) extendCurve(tx *store.Tx, bins []bin) error {
	start := r.Curve.Before
	for _, b := range bins {
		r.Totals.merge(b)
		r.Curve.Open.merge(b)
		r.Curve.closeIfFull()
	}
	if len(r.Curve.closed) == 0 {
		return nil
	}
	data, err := binary.Append(nil, binary.LittleEndian, r.Curve.closed)
	if err != nil {
		return err
	}
	return tx.PutBlock(r.ID, curveSeries, store.Block{Start: start, Stop: r.Curve.Before, Data: data})
}

// replaceLatest stores the run's last episodes, and drops those that they push out.
func (r *storedRun) replaceLatest(tx *store.Tx, latest []byte) error {
	if err := tx.DropBlocks(r.ID, latestSeries, r.firstKept()); err != nil {
		return err
	}
	start := r.Totals.Episodes - int64(len(latest)/episodeSize)
	for data := range slices.Chunk(latest, 10*pageSize*episodeSize) {
		stop := start + int64(len(data)/episodeSize)
		if err := tx.PutBlock(r.ID, latestSeries, store.Block{Start: start, Stop: stop, Data: data}); err != nil {
			return err
		}
		start = stop
	}
	return nil
}

func (r *storedRun) firstKept() int64 { return max(r.Totals.Episodes-KeptEpisodes, 0) }

// fillPage puts an experiment's episodes into the places that are still empty.
func (r *storedRun) fillPage(tx *store.Tx, start int64, news []byte) error {
	stored, err := tx.Blocks(r.ID, pairedSeries, start, start+pageSize)
	if err != nil {
		return err
	}
	page := append(stored, store.Block{Start: start, Stop: start + pageSize, Data: make([]byte, len(news))})[0]
	for at := 0; at < len(news); at += episodeSize {
		if played(news[at:]) && !played(page.Data[at:]) {
			copy(page.Data[at:at+episodeSize], news[at:])
			r.Paired++
		}
	}
	return tx.PutBlock(r.ID, pairedSeries, page)
}

// bins reads the whole curve.
func (r *storedRun) bins(tx *store.Tx) (all []bin, err error) {
	blocks, err := tx.Blocks(r.ID, curveSeries, 0, r.Curve.Before)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		bins := make([]bin, len(block.Data)/binary.Size(bin{}))
		if _, err := binary.Decode(block.Data, binary.LittleEndian, bins); err != nil {
			return nil, err
		}
		all = append(all, bins...)
	}
	if r.Curve.Open.Episodes > 0 {
		all = append(all, r.Curve.Open)
	}
	return all, nil
}

// episodes visits what a series holds of the episodes from start up to stop.
func (r *storedRun) episodes(tx *store.Tx, series string, start, stop int64, visit func(index int64, e episode)) error {
	blocks, err := tx.Blocks(r.ID, series, start, stop)
	for _, block := range blocks {
		for i := max(start, block.Start); i < min(stop, block.Stop); i++ {
			visit(i, decodeEpisode(block.Data[(i-block.Start)*episodeSize:]))
		}
	}
	return err
}
