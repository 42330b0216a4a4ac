package api

import (
	"context"
	"net"
	"net/http"
	"time"
)

const (
	keepAlive      = 5 * time.Minute // a trainer may pause this long and keep its connection
	maxHeaderBytes = 64 << 10
	// transferUnit is what a client must send or take within each client time-out.
	transferUnit = 1 << 20
)

// connection is a client's socket, with cheap deadlines and a way to join two writes.
type connection struct {
	net.Conn
	deadlines
	listener *watchedListener

	corked bool   // the next write is held back, and goes out with the one after it
	held   []byte // at most net/http's buffer
}

func (c *connection) Write(data []byte) (int, error) {
	if c.corked && len(c.held) == 0 {
		c.held = append(c.held, data...)
		return len(data), nil
	}
	c.writeBy(time.Now().Add(c.listener.timeout * time.Duration(1+len(data)/transferUnit)))
	defer c.writeBy(time.Time{})
	if len(c.held) == 0 {
		return c.Conn.Write(data)
	}
	held := c.held
	c.corked, c.held = false, c.held[:0]
	written, err := (&net.Buffers{held, data}).WriteTo(c.Conn)
	return max(int(written)-len(held), 0), err
}

func (c *connection) Close() error {
	c.listener.open.Delete(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *connection) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

type connectionKey struct{}

func withConnection(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

// writeWhole sends the headers and a large body in one system call. net/http would send
// its full 4 KB buffer first, and so wake the client twice.
func writeWhole(w http.ResponseWriter, request *http.Request, body []byte) error {
	c := request.Context().Value(connectionKey{}).(*connection)
	c.corked = true
	if _, err := w.Write(body); err != nil {
		return err
	}
	if err := http.NewResponseController(w).Flush(); err != nil {
		return err
	}
	c.corked = false
	if len(c.held) == 0 {
		return nil
	}
	_, err := c.Write(nil)
	return err
}
