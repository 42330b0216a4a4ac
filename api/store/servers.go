package store

import (
	"context"
	"os"
	"time"
)

// ServerName names a server after its address.
func (s *Store) ServerName(address string) string {
	var host string // an SQLite file has only one, whose name a container may change
	if s.IsPostgres() {
		host, _ = os.Hostname() // without it the address alone must do
	}
	return host + "/" + address
}

// MarkStopping says, for some time from now, that a server has instances which it is about to save.
func (s *Store) MarkStopping(ctx context.Context, server string, lease time.Duration) error {
	return s.Write(ctx, func(tx *Tx) error {
		return tx.exec(`INSERT INTO stopping_servers (name, expires) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET expires = excluded.expires`, server, time.Now().Add(lease).UnixMicro())
	})
}
