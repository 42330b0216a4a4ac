package store

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/beliefgym/beliefgym/envs"
)

// The failures of the database itself.
const (
	Unavailable envs.Code = "storage_unavailable"
	Full        envs.Code = "storage_full"
)

// PostgreSQL's codes for what we tell apart.
const (
	postgresDiskFull   = "53100"
	postgresBadUnicode = "22021"
)

// explain gives a driver's error a code and a message of one line. An error that
// has a code already, or that the caller's own cancellation caused, passes through.
func (s *Store) explain(ctx context.Context, err error) error {
	if err == nil || envs.CodeOf(err) != "" {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var sqliteCode int
	var postgresCode string
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		sqliteCode = cause.Code()
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		postgresCode = cause.Code
	}
	switch {
	case sqliteCode == sqlite3.SQLITE_FULL, postgresCode == postgresDiskFull:
		return envs.Errorf(Full, "the disk that holds the database %s is full, so nothing was stored", s)
	case sqliteCode == sqlite3.SQLITE_IOERR_WRITE, sqliteCode == sqlite3.SQLITE_IOERR_SHMSIZE:
		return envs.Errorf(Full,
			"the database %s cannot grow, so nothing was stored: its disk is full or failing, or a quota is used up", s)
	case postgresCode == postgresBadUnicode:
		return envs.Invalidf("a name must be UTF-8 text without NUL characters")
	default:
		return envs.Errorf(Unavailable, "the database %s is unavailable: %s", s, strings.Join(strings.Fields(err.Error()), " "))
	}
}
