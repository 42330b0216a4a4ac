package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

// configureHuma sets the options that huma keeps in globals.
var configureHuma = sync.OnceFunc(func() {
	huma.ValidateStrictCasing = true
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return failureOf(causeOf(status, message, causes))
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
		cause := causeOf(status, message, causes)
		humaecho.UnwrapV4(ctx).Set(causeKey, cause)
		return failureOf(cause)
	}
})

// newAPI sets up huma, which checks requests against their Go types and describes them.
func (s *Server) newAPI() huma.API {
	configureHuma()
	config := huma.DefaultConfig("beliefgym", envs.Version())
	config.Info.Description = "A gym server that knows the right answer."
	config.CreateHooks = nil                                             // no $schema field
	config.OpenAPIPath, config.DocsPath, config.SchemasPath = "", "", "" // its docs load from another host
	config.RejectUnknownQueryParameters = true
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", distinctNamer())
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	if s.config.Token != "" {
		config.Security = []map[string][]string{{"token": {}}}
	}
	config.OnAddOperation = append(config.OnAddOperation, completeOperation)
	registerAliases(config.Components.Schemas)
	api := humaecho.NewV4(s.echo, config)
	api.UseMiddleware(s.threads.watchRequest, s.readJSON)
	return api
}

// distinctNamer names a schema after its type, and also its package if that name is taken.
func distinctNamer() func(reflect.Type, string) string {
	owners := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		name := huma.DefaultSchemaNamer(t, hint)
		if t.Kind() != reflect.Struct || t.Name() == "" {
			return name
		}
		if owner, taken := owners[name]; taken && owner != t {
			pkg := path.Base(t.PkgPath())
			name = strings.ToUpper(pkg[:1]) + pkg[1:] + name
		}
		owners[name] = t
		return name
	}
}

// completeOperation applies what holds for every route.
func completeOperation(api *huma.OpenAPI, op *huma.Operation) {
	op.MaxBodyBytes, op.BodyReadTimeout = -1, -1 // readJSON has seen to both
	op.Responses["default"] = &huma.Response{Description: "A failure", Content: map[string]*huma.MediaType{
		problemJSON: {Schema: schemaOf[Failure](api)},
	}}
	if schema := jsonBodyOf(api, op); schema != nil {
		op.RequestBody.Required = len(schema.Required) > 0
	}
}

func schemaOf[T any](api *huma.OpenAPI) *huma.Schema {
	return api.Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// jsonBodyOf is nil unless an operation takes JSON.
func jsonBodyOf(api *huma.OpenAPI, op *huma.Operation) *huma.Schema {
	if op.RequestBody == nil || op.RequestBody.Content[echo.MIMEApplicationJSON] == nil {
		return nil
	}
	schema := op.RequestBody.Content[echo.MIMEApplicationJSON].Schema
	if schema.Ref != "" {
		return api.Components.Schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// readJSON hands huma a body as JSON whatever its declared type, as a bare curl -d
// needs, and an empty one as an empty object.
func (s *Server) readJSON(ctx huma.Context, next func(huma.Context)) {
	schema := jsonBodyOf(s.huma.OpenAPI(), ctx.Operation())
	if schema == nil {
		next(ctx)
		return
	}
	c := humaecho.UnwrapV4(ctx)
	body, release, err := s.bodies.read(c, s.bodies.other, nil)
	defer release()
	if body = bytes.TrimSpace(body); len(body) == 0 {
		body = []byte("{}")
	}
	if err == nil {
		body = modelfile.Text(body)
		err = checkFields(body, schema)
	}
	if err != nil {
		s.writeError(err, c)
		return
	}
	c.Request().Body = io.NopCloser(bytes.NewReader(body))
	c.Request().Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	next(ctx)
}

// checkFields gives a mistyped field a suggestion, which huma's own check would not.
func checkFields(body []byte, schema *huma.Schema) error {
	if len(schema.Properties) == 0 {
		return nil
	}
	known := slices.Sorted(maps.Keys(schema.Properties))
	return instances.CheckFields(body, known)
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
	return envs.Errorf(envs.InvalidRequest, "%s", message)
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
