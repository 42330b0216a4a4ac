package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/errtext"
	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/jobs"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
)

// The failures that only HTTP has.
const (
	unauthorized     envs.Code = "unauthorized"
	forbidden        envs.Code = "forbidden"
	methodNotAllowed envs.Code = "method_not_allowed"
	requestTimeout   envs.Code = "request_timeout"
	bodyTooLarge     envs.Code = "body_too_large"
	cancelled        envs.Code = "cancelled"
	internal         envs.Code = "internal"
)

// statusOf is the one table from a failure's code to its HTTP status.
func statusOf(code envs.Code) int {
	switch code {
	case instances.Malformed:
		return http.StatusBadRequest
	case unauthorized:
		return http.StatusUnauthorized
	case forbidden:
		return http.StatusForbidden
	case envs.NotFound:
		return http.StatusNotFound
	case methodNotAllowed:
		return http.StatusMethodNotAllowed
	case requestTimeout:
		return http.StatusRequestTimeout
	case envs.NeedsReset, instances.StaleSequence, instances.Irreplaceable, models.BuiltIn, jobs.NotFinished, runs.Conflict:
		return http.StatusConflict
	case instances.Expired:
		return http.StatusGone
	case store.NameTaken:
		return http.StatusPreconditionFailed
	case bodyTooLarge:
		return http.StatusRequestEntityTooLarge
	case envs.AtCapacity:
		return http.StatusTooManyRequests
	case internal, store.Fault:
		return http.StatusInternalServerError
	case store.Unavailable, cancelled:
		return http.StatusServiceUnavailable
	case store.Full:
		return http.StatusInsufficientStorage
	}
	return http.StatusUnprocessableEntity // the request was understood, and is wrong
}

const problemJSON = "application/problem+json"

// Failure is an RFC 9457 problem document.
type Failure struct {
	Type   string    `json:"type" doc:"Always about:blank: tell failures apart by code"`
	Title  string    `json:"title" doc:"The text of the HTTP status"`
	Status int       `json:"status"`
	Detail string    `json:"detail" doc:"What was wrong, for people"`
	Code   envs.Code `json:"code" doc:"What was wrong, for programs. Codes never change" example:"invalid_request"`
	Line   int       `json:"line,omitempty" doc:"Where in an uploaded file, counted from 1"`
}

func (f *Failure) Error() string { return f.Detail }

// GetStatus tells huma the status.
func (f *Failure) GetStatus() int { return f.Status }

// ContentType tells huma the media type.
func (*Failure) ContentType(string) string { return problemJSON }

// failureOf shows the client only what an error says on purpose.
func failureOf(err error) *Failure {
	f := &Failure{Type: "about:blank", Code: internal, Detail: "the server failed; its log has the cause"}
	if known, ok := errors.AsType[*envs.Error](err); ok {
		f.Code, f.Detail, f.Line = known.Code, errtext.Format(err), known.Line
	} else if errors.Is(err, context.Canceled) {
		f.Code = cancelled
		f.Detail = "the request was cut short, because the server is stopping or the client hung up"
	} else if errors.Is(err, context.DeadlineExceeded) {
		f.Code = envs.LimitExceeded
		f.Detail = "time ran out before there was an answer: allow a longer timeout"
	}
	f.Status = statusOf(f.Code)
	f.Title = http.StatusText(f.Status)
	return f
}

// causeKey holds, in echo's context, the error that a request failed with.
const causeKey = "cause"

// writeError answers for the plain echo handlers, and for paths that have none.
func (s *Server) writeError(err error, c echo.Context) {
	switch request := c.Request(); {
	case errors.Is(err, echo.ErrNotFound):
		err = envs.Errorf(envs.NotFound, "there is no route %.200q: /openapi.json lists them", request.URL.Path)
	case errors.Is(err, echo.ErrMethodNotAllowed):
		err = envs.Errorf(methodNotAllowed, "%.200q takes %s, not %.20s", request.URL.Path, c.Response().Header().Get("Allow"), request.Method)
	}
	c.Set(causeKey, err)
	if c.Response().Committed {
		return
	}
	failure := failureOf(err)
	body, _ := json.Marshal(failure) // strings and integers always encode
	_ = c.Blob(failure.Status, problemJSON, append(body, '\n'))
}

// describeError is [failureOf] for the messages of OpenEnv and MCP, which no middleware logs.
func (s *Server) describeError(err error) (envs.Code, string) {
	failure := failureOf(err)
	if failure.Code == internal {
		s.log.Error("a message of OpenEnv or MCP", zap.Error(err))
	}
	return failure.Code, failure.Detail
}
