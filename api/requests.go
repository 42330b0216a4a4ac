package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// checkQuery refuses what huma would pass over: an unknown parameter, all but one value
// of a repeated one, and an empty value where a number, a flag or one of some words is needed.
func (s *Server) checkQuery(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	if err := checkParameters(ctx.Operation().Parameters, c.QueryParams()); err != nil {
		s.writeError(err, c)
		return
	}
	next(ctx)
}

func checkParameters(known []*huma.Param, query url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		i := slices.IndexFunc(known, func(p *huma.Param) bool { return p.In == "query" && p.Name == name })
		if i < 0 {
			return envs.Invalidf("%.100s: unknown query parameter", name)
		}
		schema, values := known[i].Schema, query[name]
		repeatable := known[i].Explode != nil && *known[i].Explode
		mayBeEmpty := schema.Type == huma.TypeArray || schema.Type == huma.TypeString && schema.Enum == nil
		switch {
		case len(values) > 1 && !repeatable:
			return envs.Invalidf("the query gives %s %d times", name, len(values))
		case slices.Contains(values, "") && !mayBeEmpty:
			return envs.Invalidf("the query gives %s no value", name)
		}
	}
	return nil
}

// For each byte of a JSON body: about what checking it holds, and then what the request holds to its end.
const checkingPerByte, decodedPerByte = 16, 4

// readJSON hands huma a body as JSON whatever its declared type, as a bare curl -d
// needs, and an empty one as an empty object.
func (s *Server) readJSON(ctx huma.Context, next func(huma.Context)) {
	schema := jsonBodyOf(ctx.Operation())
	if schema == nil {
		next(ctx)
		return
	}
	c := humaecho.UnwrapV4(ctx)
	body, release, err := s.bodies.read(c, s.bodies.other, nil)
	defer release()
	if err == nil {
		body = instances.CleanBody(body)
		err = s.memory.Run(ctx.Context(), func(ctx context.Context) error {
			if err := admission.Hold(ctx, checkingPerByte*int64(len(body))); err != nil {
				return err
			}
			return s.checkBody(body, schema)
		})
	}
	if err != nil {
		s.writeError(err, c)
		return
	}
	defer s.handOver(c.Request(), body, decodedPerByte)()
	next(ctx)
}

// handOver lets a library read a body again, as JSON. What it makes of each byte is counted until release.
func (s *Server) handOver(request *http.Request, body []byte, perByte int64) (release func()) {
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	held := perByte * int64(len(body))
	s.memory.Count(held)
	return func() { s.memory.Count(-held) }
}

// checkBody holds a body to its schema.
func (s *Server) checkBody(body []byte, schema *huma.Schema) error {
	var parsed any
	if err := strictjson.Decode(body, &parsed); err != nil {
		return instances.NotJSON(err)
	}
	if _, isObject := parsed.(map[string]any); !isObject {
		return envs.Invalidf("the body must be a JSON object, found %.40s", body)
	}
	var found huma.ValidateResult
	registry := s.huma.OpenAPI().Components.Schemas
	huma.Validate(registry, schema, huma.NewPathBuffer([]byte("body"), len("body")), huma.ModeWriteToServer, parsed, &found)
	if len(found.Errors) == 0 {
		return nil
	}
	// Of an unknown field the decoder says more than huma: it suggests the nearest.
	err := strictjson.Decode(body, reflect.New(registry.TypeFromRef(schema.Ref)).Interface())
	if mistake, ok := errors.AsType[*strictjson.Error](err); ok && mistake.Unknown != "" {
		return mistake
	}
	return causeOf(http.StatusUnprocessableEntity, "", found.Errors)
}

// causeOf turns what huma reports into one error: a handler's own, or a list of what
// was wrong with the request.
func causeOf(status int, message string, causes []error) error {
	const mostListed = 5
	if status >= http.StatusInternalServerError {
		return errors.Join(causes...)
	}
	var details []string
	for _, cause := range causes[:min(len(causes), mostListed)] {
		details = append(details, describeCause(cause))
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	if status == http.StatusBadRequest {
		return envs.Errorf(instances.Malformed, "%s", message)
	}
	return envs.Invalidf("%s", message)
}

func describeCause(cause error) string {
	detail, ok := errors.AsType[*huma.ErrorDetail](cause)
	if !ok {
		return cause.Error()
	}
	if detail.Location == "body" {
		return detail.Message
	}
	_, place, _ := strings.Cut(detail.Location, ".")
	text := fmt.Sprintf("%.100s: %.300s", place, detail.Message)
	if _, isObject := detail.Value.(map[string]any); !isObject && detail.Value != "" {
		found, _ := json.Marshal(detail.Value) // it came from JSON or from a query
		text += fmt.Sprintf(", found %.60s", found)
	}
	return text
}
