package storetest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is the one in every URL, for tests that look for it in logs and errors.
const Password = "kept-out-of-logs"

// Postgres is a throwaway server on loopback.
type Postgres struct {
	folder    string
	port      int
	options   []string
	databases atomic.Int64
	server    *exec.Cmd
	exited    chan struct{}
}

// HasPostgres reports whether PostgreSQL's server is installed.
func HasPostgres() bool { return programs() != "" }

// programs finds the server's folder, which Debian keeps off the PATH.
func programs() string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if found, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(found)
	}
	return ""
}

// NewPostgres creates a server's files and starts it, with further options for postgres.
func NewPostgres(ctx context.Context, options ...string) (_ *Postgres, err error) {
	p := &Postgres{options: options}
	if p.folder, err = os.MkdirTemp("", "beliefgym-postgres-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	initdb, err := p.command("initdb", "--username=beliefgym", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return nil, err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, output)
	}
	if p.port, err = freePort(ctx); err != nil {
		return nil, err
	}
	return p, p.Start(ctx)
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (p *Postgres) command(program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(context.Background(), filepath.Join(programs(), program), append(args, "-D", p.folder)...)
	cmd.Dir = p.folder
	return cmd, dropRoot(cmd, p.folder)
}

// Start starts a stopped server, and waits until it answers.
func (p *Postgres) Start(ctx context.Context) error {
	server, err := p.command("postgres", append([]string{"-h", "127.0.0.1", "-p", strconv.Itoa(p.port), "-k", ""}, p.options...)...)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	p.server, p.exited = server, exited
	for p.exec(ctx, "SELECT 1") != nil {
		select {
		case <-exited:
			return fmt.Errorf("postgres stopped as it started: %v", server.ProcessState)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends the server at once, as a crash would. Its data stays.
func (p *Postgres) Stop() {
	if p.server != nil {
		if p.server.Process.Signal(syscall.SIGQUIT) != nil {
			_ = p.server.Process.Kill()
		}
		<-p.exited
		p.server = nil
	}
}

// Close stops the server and deletes its data.
func (p *Postgres) Close() {
	p.Stop()
	_ = os.RemoveAll(p.folder)
}

// CreateDatabase returns the URL of a new, empty database.
func (p *Postgres) CreateDatabase(ctx context.Context) (string, error) {
	name := fmt.Sprint("test", p.databases.Add(1))
	return p.url(name), p.exec(ctx, "CREATE DATABASE "+name)
}

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://beliefgym:%s@127.0.0.1:%d/%s?sslmode=disable", Password, p.port, database)
}

func (p *Postgres) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}
