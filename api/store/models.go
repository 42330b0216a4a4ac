package store

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/envs"
)

// Model is the name under which a user uploaded a model file.
type Model struct {
	Name     string
	Hash     string // of the file, which [Store.Content] returns
	Summary  []byte // the caller's own description, which lets it list models without parsing them
	Uploaded time.Time
}

const selectModels = `SELECT name, hash, summary, uploaded FROM models `

func scanModel(row scanner) (Model, error) {
	var m Model
	var uploaded int64
	err := row.Scan(&m.Name, &m.Hash, &m.Summary, &uploaded)
	m.Uploaded = timeOf(uploaded)
	return m, err
}

func modelHolder(name string) string { return "model/" + name }

const noSuchModel = "no model has been uploaded as %q"

// NameTaken is the failure of adding a model under the name of another.
const NameTaken envs.Code = "name_taken"

// PutModel stores a file under a name, and reports whether the name is new.
func (s *Store) PutModel(ctx context.Context, name string, file Content, summary []byte) (created bool, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		created, err = tx.putModel(name, file, summary)
		return err
	})
	return created, err
}

// AddModel is PutModel for a name that must be new. Of several that ask at once, one succeeds.
func (s *Store) AddModel(ctx context.Context, name string, file Content, summary []byte) error {
	return s.Write(ctx, func(tx *Tx) error {
		created, err := tx.putModel(name, file, summary)
		if err == nil && !created {
			return envs.Errorf(NameTaken, "a model has already been uploaded as %q", name) // which undoes the write
		}
		return err
	})
}

func (t *Tx) putModel(name string, file Content, summary []byte) (created bool, err error) {
	replaced, err := t.deleteModel(name)
	if err != nil {
		return false, err
	}
	if err := t.keep(modelHolder(name), file); err != nil {
		return false, err
	}
	return !replaced, t.exec(`INSERT INTO models (name, hash, summary, uploaded) VALUES ($1, $2, $3, $4)`,
		name, file.Hash, summary, time.Now().UnixMicro())
}

// Model returns what a name stands for now.
func (s *Store) Model(ctx context.Context, name string) (Model, error) {
	return read(ctx, s, func(tx *Tx) (Model, error) { return tx.model(name) })
}

// ModelFile returns the file that a name stands for now, even while it is being replaced.
func (s *Store) ModelFile(ctx context.Context, name string) (Content, error) {
	return read(ctx, s, func(tx *Tx) (Content, error) {
		m, err := tx.model(name)
		if err != nil {
			return Content{}, err
		}
		return tx.content(m.Hash)
	})
}

func (t *Tx) model(name string) (Model, error) {
	m, err := scanModel(t.row(selectModels+`WHERE name = $1`, name))
	return m, orNotFound(err, noSuchModel, name)
}

// Models lists the uploaded models by name.
func (s *Store) Models(ctx context.Context) ([]Model, error) {
	return read(ctx, s, func(tx *Tx) ([]Model, error) { return list(tx, scanModel, selectModels+`ORDER BY name`) })
}

// DeleteModel frees a name. Its file stays while an experiment or a saved instance needs it.
func (s *Store) DeleteModel(ctx context.Context, name string) error {
	return s.remove(ctx, func(tx *Tx) error {
		found, err := tx.deleteModel(name)
		if err == nil && !found {
			return envs.Errorf(envs.NotFound, noSuchModel, name)
		}
		return err
	})
}

func (t *Tx) deleteModel(name string) (found bool, err error) {
	if err := t.release(modelHolder(name)); err != nil {
		return false, err
	}
	deleted, err := t.count(`DELETE FROM models WHERE name = $1`, name)
	return deleted > 0, err
}
