package runs

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
)

// headerFormat versions a header and the layout of its run's blocks.
const headerFormat = 2

// A run's series of blocks.
const (
	curveSeries    = "bins"      // pages of the curve, by the indices of their bins
	latestSeries   = "latest"    // episodes, in the order of their ending
	positionSeries = "positions" // the position of each of those
	pairedSeries   = "paired"    // episodes, by their number in an experiment
)

// positionSize is the length of a stored position, which is little-endian.
const positionSize = 8

// rememberedUpdates is how many writes by other servers may come between a write
// whose answer was lost and its retry, without its episodes counting twice.
const rememberedUpdates = 64

// header is all that is stored of a run outside its blocks.
type header struct {
	Format         int                `json:"format"`
	Problem        problem.Problem    `json:"problem"`
	ModelHash      string             `json:"model_hash"`
	Kind           string             `json:"kind"`
	Baseline       *planners.Baseline `json:"baseline,omitempty"` // as it was when the run began
	Tightened      *planners.Baseline `json:"tightened,omitempty"`
	NoRegret       string             `json:"no_regret,omitempty"`
	Indefinite     bool               `json:"indefinite,omitempty"` // a POMDP's episode that is cut off then has no regret
	ExperimentSeed *uint64            `json:"experiment_seed,omitempty"`
	SawState       bool               `json:"saw_state,omitempty"`
	Shown          []string           `json:"shown,omitempty"`

	Totals   bin      `json:"sums"`
	Started  int64    `json:"started"`
	Steps    int64    `json:"steps"`              // those of unfinished episodes too
	Paired   int      `json:"paired"`             // how many of the experiment's episodes are stored
	Numbered int      `json:"numbered,omitempty"` // one more than the highest number of those that have ended
	Updates  []string `json:"batches,omitempty"`  // the latest to be written

	version1
}

// storedRun is a run as the database has it.
type storedRun struct {
	store.Run
	header
}

func decodeRun(row store.Run, err error) (storedRun, error) {
	r := storedRun{Run: row}
	if err != nil {
		return r, err
	}
	if err := strictjson.Trusted(row.Header, &r.header); err != nil || r.Format < 1 || r.Format > headerFormat {
		return r, envs.Errorf(store.Fault, "the run %q was stored by a newer beliefgym, or is damaged", row.Name)
	}
	if r.Format == 1 {
		r.upgrade()
	}
	return r, nil
}

// lockRun locks a run for a write, unless it has been deleted. Another may have taken its name.
func lockRun(tx *store.Tx, name, id string) (run storedRun, found bool, err error) {
	run, err = decodeRun(tx.LockRun(name))
	if envs.CodeOf(err) == envs.NotFound {
		return run, false, nil
	}
	return run, err == nil && run.ID == id, err
}

func (r *storedRun) save(tx *store.Tx) error {
	data, err := strictjson.Marshal(r.header)
	if err != nil {
		return err
	}
	return tx.UpdateRun(r.ID, data)
}

// apply adds an update to a run that the transaction has locked, unless it is there already.
func (r *storedRun) apply(tx *store.Tx, u *update, latest, positions []byte) error {
	if slices.Contains(r.Updates, u.id) {
		return nil
	}
	r.Updates = append(r.Updates[max(len(r.Updates)+1-rememberedUpdates, 0):], u.id)
	r.Started, r.Steps, r.Numbered = r.Started+u.started, r.Steps+u.steps, max(r.Numbered, u.numbered)
	for number, page := range u.curve {
		if page != nil {
			if err := r.addToCurve(tx, int64(number)*binsPerPage, *page); err != nil {
				return err
			}
		}
	}
	if err := r.replaceLatest(tx, latestSeries, latest, episodeSize); err != nil {
		return err
	}
	if err := r.replaceLatest(tx, positionSeries, positions, positionSize); err != nil {
		return err
	}
	if err := r.addActions(tx, u.actions); err != nil {
		return err
	}
	for number, page := range u.paired {
		if err := r.fillPage(tx, int64(number)*pageSize, page); err != nil {
			return err
		}
	}
	return r.save(tx)
}

func (r *storedRun) addToCurve(tx *store.Tx, start int64, page curvePage) error {
	for _, b := range page {
		r.Totals.merge(b)
	}
	stored, err := readBlocks[bin](tx, r.ID, curveSeries, start, start+binsPerPage)
	if err != nil {
		return err
	}
	for i, b := range stored {
		page[i].merge(b)
	}
	data, err := binary.Append(nil, binary.LittleEndian, page[:])
	if err != nil {
		return err
	}
	return tx.PutBlock(r.ID, curveSeries, store.Block{Start: start, Stop: start + binsPerPage, Data: data})
}

// replaceLatest stores an item for each of the run's last episodes, and drops those that they push out.
func (r *storedRun) replaceLatest(tx *store.Tx, series string, items []byte, itemSize int) error {
	if err := tx.DropBlocks(r.ID, series, r.firstKept()); err != nil {
		return err
	}
	start := r.Totals.Episodes - int64(len(items)/itemSize)
	for data := range slices.Chunk(items, 10*pageSize*itemSize) {
		stop := start + int64(len(data)/itemSize)
		if err := tx.PutBlock(r.ID, series, store.Block{Start: start, Stop: stop, Data: data}); err != nil {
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

// readBlocks decodes the blocks of a series that hold anything from start up to stop, whole.
func readBlocks[T any](tx *store.Tx, run, series string, start, stop int64) (all []T, err error) {
	blocks, err := tx.Blocks(run, series, start, stop)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		items := make([]T, len(block.Data)/binary.Size(new(T)))
		if _, err := binary.Decode(block.Data, binary.LittleEndian, items); err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

// curve reads all the bins, with samples only where they can be trusted.
func (r *storedRun) curve(tx *store.Tx) ([]bin, error) {
	earlier, err := r.version1.curve(tx, r.ID)
	if err != nil {
		return nil, err
	}
	bins, err := readBlocks[bin](tx, r.ID, curveSeries, 0, math.MaxInt64)
	dropCensored(bins)
	return append(earlier, bins...), err
}

// totals is the sum of the curve, which it reads only if some of its samples may be dropped.
func (r *storedRun) totals(tx *store.Tx) (sum bin, err error) {
	if r.Totals.Gaps <= toleratedGaps {
		return r.Totals, nil
	}
	bins, err := r.curve(tx)
	for _, b := range bins {
		sum.merge(b)
	}
	return sum, err
}

// endedBetween reads kept episodes by their numbers in the order of ending, and gives them in the order of their starts.
func (r *storedRun) endedBetween(tx *store.Tx, first, stop int64) ([]episode, error) {
	kept := make([]episode, stop-first)
	err := r.episodes(tx, latestSeries, first, stop, func(index int64, e episode) {
		e.position = index // which stands for those of version 1
		kept[index-first] = e
	})
	if err != nil {
		return nil, err
	}
	err = r.items(tx, positionSeries, positionSize, first, stop, func(index int64, item []byte) {
		kept[index-first].position = int64(binary.LittleEndian.Uint64(item))
	})
	slices.SortFunc(kept, func(x, y episode) int { return cmp.Compare(x.position, y.position) })
	return kept, err
}

// episodes visits what a series holds of the episodes from start up to stop.
func (r *storedRun) episodes(tx *store.Tx, series string, start, stop int64, visit func(index int64, e episode)) error {
	return r.items(tx, series, episodeSize, start, stop, func(index int64, item []byte) { visit(index, decodeEpisode(item)) })
}

func (r *storedRun) items(tx *store.Tx, series string, itemSize, start, stop int64, visit func(index int64, item []byte)) error {
	blocks, err := tx.Blocks(r.ID, series, start, stop)
	for _, block := range blocks {
		for i := max(start, block.Start); i < min(stop, block.Stop); i++ {
			visit(i, block.Data[(i-block.Start)*itemSize:])
		}
	}
	return err
}
