// Package storetest gives tests real databases: SQLite files, and a PostgreSQL
// server on loopback.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// NewDatabase returns the location of an empty database.
type NewDatabase func(testing.TB) string

// NewFile is the [NewDatabase] of SQLite.
func NewFile(tb testing.TB) string { return filepath.Join(tb.TempDir(), "beliefgym.db") }

// OnEach runs a test on SQLite and on PostgreSQL. Starting PostgreSQL takes a
// second, so group tests under one call.
func OnEach(t *testing.T, test func(*testing.T, NewDatabase)) {
	t.Run("sqlite", func(t *testing.T) { test(t, NewFile) })
	t.Run("postgres", func(t *testing.T) { test(t, StartPostgres(t).NewDatabase) })
}

// Open opens a store until the end of the test.
func Open(tb testing.TB, location string) *store.Store {
	tb.Helper()
	s, err := store.Open(tb.Context(), location)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

// OpenFile opens a new SQLite database until the end of the test.
func OpenFile(tb testing.TB) *store.Store {
	tb.Helper()
	return Open(tb, NewFile(tb))
}

// StartPostgres runs a server until the end of the test, which it skips if
// PostgreSQL is not installed.
func StartPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	envtest.Need(tb, envtest.Postgres, HasPostgres())
	p, err := NewPostgres(tb.Context(), "--fsync=off", "--shared-buffers=16MB")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(p.Close)
	return p
}

// NewDatabase returns the URL of a new, empty database.
func (p *Postgres) NewDatabase(tb testing.TB) string {
	tb.Helper()
	location, err := p.CreateDatabase(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return location
}
