package api

import (
	"net"
	"sync"
	"time"
)

// watchedListener times out slow clients by looking its connections over now and then.
// Real deadlines would set several timers for each request, and each may wake a
// thread, which costs more than a step does.
type watchedListener struct {
	net.Listener
	timeout time.Duration // for writing one transferUnit
	open    sync.Map      // its keys are the connections
}

func (l *watchedListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: accepted, listener: l}
	l.open.Store(c, nil)
	return c, nil
}

// watch enforces deadlines, each at most a tenth of the time-out late, until done is closed.
func (l *watchedListener) watch(done <-chan struct{}) {
	ticker := time.NewTicker(min(max(l.timeout/10, time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case now := <-ticker.C:
			for c := range l.open.Range {
				c.(*connection).enforce(now)
			}
		}
	}
}

// deadlines are a connection's, where the zero time means none.
type deadlines struct {
	mu          sync.Mutex
	read, write time.Time
	readsFail   bool // the socket has been given a deadline in the past
}

func passed(deadline, now time.Time) bool { return !deadline.IsZero() && deadline.Before(now) }

func (c *connection) enforce(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.failReads(c.readsFail || passed(c.read, now)) // these fail only on a closed connection
	if passed(c.write, now) {
		_ = c.Conn.SetWriteDeadline(c.write)
	}
}

// SetReadDeadline acts at once on a time in the past, which is how net/http interrupts a read.
func (c *connection) SetReadDeadline(deadline time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read = deadline
	return c.failReads(!deadline.IsZero() && time.Until(deadline) <= 0)
}

func (c *connection) failReads(fail bool) error {
	if fail == c.readsFail {
		return nil
	}
	c.readsFail = fail
	if fail {
		return c.Conn.SetReadDeadline(c.read)
	}
	return c.Conn.SetReadDeadline(time.Time{})
}

// SetWriteDeadline does nothing, since each write has its own. One for a whole reply
// would end long solves and streams.
func (*connection) SetWriteDeadline(time.Time) error { return nil }

func (c *connection) SetDeadline(deadline time.Time) error { return c.SetReadDeadline(deadline) }

func (c *connection) writeBy(deadline time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write = deadline
}
