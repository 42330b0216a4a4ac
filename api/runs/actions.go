package runs

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// episodesWithActions is how many of an experiment's episodes keep their actions: the first ones.
const episodesWithActions = 100_000

// actionSeries has a block for each page of an experiment's episodes, which is an [actionPage] in gob.
const actionSeries = "actions"

// actionPage holds the packed actions of each of its episodes that has been played.
type actionPage [pageSize][]byte

// keepActions files an episode's actions under its number in the experiment. The first to be played stands.
func (u *update) keepActions(r *envs.Record, bySlot [][]byte) {
	if r.Episode >= episodesWithActions || bySlot == nil {
		return
	}
	number, actions := r.Episode, bySlot[r.Slot]
	if u.actions == nil {
		u.actions = map[int]*actionPage{}
	}
	if u.actions[number/pageSize] == nil {
		u.actions[number/pageSize] = new(actionPage)
	}
	if place := &u.actions[number/pageSize][number%pageSize]; len(*place) == 0 {
		*place, u.actionBytes = slices.Clone(actions), u.actionBytes+len(actions)
	}
}

// addActions puts actions into the places that are still empty.
func (r *storedRun) addActions(tx *store.Tx, pages map[int]*actionPage) error {
	for number, news := range pages {
		start := int64(number) * pageSize
		page, err := r.actionPage(tx, start)
		if err != nil {
			return err
		}
		for i := range page {
			if len(page[i]) == 0 {
				page[i] = news[i]
			}
		}
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(page); err != nil {
			return err
		}
		if err := tx.PutBlock(r.ID, actionSeries, store.Block{Start: start, Stop: start + pageSize, Data: data.Bytes()}); err != nil {
			return err
		}
	}
	return nil
}

func (r *storedRun) actionPage(tx *store.Tx, start int64) (*actionPage, error) {
	page := new(actionPage)
	blocks, err := tx.Blocks(r.ID, actionSeries, start, start+pageSize)
	if err != nil || len(blocks) == 0 {
		return page, err
	}
	return page, gob.NewDecoder(bytes.NewReader(blocks[0].Data)).Decode(page)
}
