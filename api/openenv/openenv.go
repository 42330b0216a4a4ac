package openenv

import (
	"context"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/mcp"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// longestMessage leaves room for a large map among the options of a reset.
const longestMessage = 1 << 20

// Adapter serves OpenEnv's routes. The server in front of it checks tokens and origins.
type Adapter struct {
	Instances *instances.Registry
	Load      problem.Loader
	// ReadOptions reads and checks JSON as the route that creates an instance does.
	ReadOptions func(body []byte) (instances.CreateRequest, error)
	// Stopping closes every WebSocket when it ends.
	Stopping context.Context
	// TimeToSend is how long a client may take to receive a message.
	TimeToSend func(bytes int) time.Duration
	MCP        *mcp.Adapter
	// WithMessage reads the body of a request to MCP, within the server's limits.
	WithMessage func(func(c echo.Context, message []byte) error) echo.HandlerFunc

	sessions sync.WaitGroup
	named    sync.Map // the sessions that tools can reach, by their ids
}

// AddRoutes serves each environment under /openenv/{env}.
func (a *Adapter) AddRoutes(e *echo.Echo) {
	const base = "/openenv/:env"
	e.GET(base, a.play)
	e.GET(base+"/ws", a.play)
	e.GET(base+"/health", a.describing(health))
	e.GET(base+"/metadata", a.describing(metadata))
	e.GET(base+"/schema", a.describing(schemas))
	e.GET(base+"/openapi.json", a.describing(openAPI))
	e.POST(base+"/mcp", a.WithMessage(a.answerRPC))
}

// Wait returns once every WebSocket has closed and deleted its instance.
func (a *Adapter) Wait() { a.sessions.Wait() }

func (a *Adapter) play(c echo.Context) error {
	if !c.IsWebSocket() {
		return envs.Invalidf("this route is a WebSocket: give OpenEnv's client the base URL /openenv/ENV")
	}
	a.sessions.Add(1)
	defer a.sessions.Done()
	s := &session{Adapter: a, env: c.Param("env"), id: c.QueryParam("session_id")}
	defer s.close()
	if s.id != "" {
		if _, taken := a.named.LoadOrStore(s.id, s); taken {
			return envs.Invalidf("the session has a WebSocket already")
		}
		defer a.named.Delete(s.id)
	}
	socket, err := websocket.Accept(c.Response(), c.Request(), &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the server has checked the origin, against its own allowed hosts
	})
	if err != nil {
		return err // Accept has replied
	}
	defer socket.CloseNow() //nolint:errcheck // there is no one left to tell
	socket.SetReadLimit(longestMessage)
	s.serve(socket)
	return nil
}
