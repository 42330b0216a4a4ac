package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/views"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// EnvName is the path of the routes about one environment.
type EnvName struct {
	Name string `path:"name" example:"tiger"`
}

func (s *Server) addEnvRoutes() {
	tags := []string{"Environments"}
	register(s, huma.Operation{
		OperationID: "list-envs", Method: http.MethodGet, Path: "/v1/envs", Tags: tags,
		Summary: "List the built-in and uploaded environments",
	}, func(ctx context.Context, _ *struct{}) (*body[problem.Listing], error) {
		return reply(s.models.List(ctx))
	})

	getAboutProblem(s, huma.Operation{
		OperationID: "describe-env", Path: "/v1/envs/{name}", Tags: tags,
		Summary: "Describe an environment",
	}, func(ctx context.Context, in *ProblemQuery) (*body[*problem.Description], error) {
		m, err := s.loadQuery(ctx, in)
		if err != nil {
			return nil, err
		}
		return reply(problem.DescribeModel(in.Name, m), nil)
	})

	getAboutProblem(s, huma.Operation{
		OperationID: "describe-state", Path: "/v1/envs/{name}/states/{state}", Tags: tags,
		Summary: "List a state's actions and their outcomes",
	}, func(ctx context.Context, in *struct {
		ProblemQuery
		State nameOrIndex `path:"state" doc:"A name or an index"`
	}) (*body[*views.StateDescription], error) {
		m, err := s.loadQuery(ctx, &in.ProblemQuery)
		if err != nil {
			return nil, err
		}
		return reply(views.DescribeState(m, envs.Ref{Name: string(in.State)}))
	})

	getAboutProblem(s, huma.Operation{
		OperationID: "export-env", Path: "/v1/envs/{name}/model", Tags: tags,
		Summary: "Export a model file", Responses: downloads("The model", echo.MIMEApplicationJSON, echo.MIMETextPlain),
	}, s.exportEnv)

	s.addEnvSpacesRoute(tags)
	register(s, huma.Operation{
		OperationID: "env-source", Method: http.MethodGet, Path: "/v1/envs/{name}/source", Tags: tags,
		Summary: "Fetch the text of a model program", Responses: downloads("The program", echo.MIMETextPlain),
	}, func(ctx context.Context, in *struct {
		Name string `path:"name" example:"cheese-maze"`
	}) (*huma.StreamResponse, error) {
		text, err := s.models.Source(ctx, in.Name)
		return &huma.StreamResponse{Body: func(out huma.Context) {
			out.SetHeader(echo.HeaderContentType, echo.MIMETextPlainCharsetUTF8)
			_, _ = out.BodyWriter().Write(text) // it fails only if the client has gone
		}}, err
	})

	s.addUploadRoute(tags)
	s.addPreviewRoute(tags)

	register(s, huma.Operation{
		OperationID: "delete-env", Method: http.MethodDelete, Path: "/v1/envs/{name}", Tags: tags,
		Summary: "Delete an uploaded model", Description: "Its instances and stored results stay whole.",
	}, func(ctx context.Context, in *EnvName) (*struct{}, error) {
		return nil, s.models.Delete(ctx, in.Name)
	})
}

type exportInput struct {
	ProblemQuery
	Format modelfile.Format `query:"format" enum:"json,pomdp,mdp,pomdpx" default:"json"`
}

// exportEnv streams, since a file can be many times the size of its model.
func (s *Server) exportEnv(ctx context.Context, in *exportInput) (*huma.StreamResponse, error) {
	m, err := s.loadQuery(ctx, &in.ProblemQuery)
	if err != nil {
		return nil, err
	}
	file, err := s.models.Export(ctx, m, in.Format)
	if err != nil {
		return nil, err
	}
	mediaType := echo.MIMETextPlainCharsetUTF8
	if in.Format == modelfile.JSON {
		mediaType = echo.MIMEApplicationJSON
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		out.SetHeader(echo.HeaderContentType, mediaType)
		ctx, leave := compute.Join(context.WithoutCancel(ctx), 1) // a shutdown must not pass part of the file for all of it
		defer leave()
		_ = file.Write(turnWriter{ctx, out.BodyWriter()}) // it fails only if the client has gone
	}}, nil
}

// upload is the input of PUT. It reads the file itself, to do so within the limits.
type upload struct {
	EnvName
	IfNoneMatch string `header:"If-None-Match" doc:"With *, a name that is in use is refused with 412, and nothing is replaced"`
	echo        echo.Context
}

// Resolve is how huma hands over the request.
func (u *upload) Resolve(ctx huma.Context) []error {
	u.echo = humaecho.UnwrapV4(ctx)
	return nil
}

type uploaded struct {
	Status int
	Body   *problem.Description
}

func (s *Server) addUploadRoute(tags []string) {
	described := map[string]*huma.MediaType{echo.MIMEApplicationJSON: {Schema: schemaOf[problem.Description](s.huma.OpenAPI())}}
	huma.Register(s.huma, huma.Operation{
		OperationID: "upload-env", Method: http.MethodPut, Path: "/v1/envs/{name}", Tags: tags,
		Summary: "Upload a model file", Description: "The body is JSON, Cassandra, POMDPX or a model program, told apart by content.",
		RequestBody: &huma.RequestBody{Required: true, Content: binaryContent()},
		Responses: map[string]*huma.Response{
			"200": {Description: "An upload was replaced", Content: described},
			"201": {Description: "The name is new", Content: described},
		},
	}, func(ctx context.Context, in *upload) (*uploaded, error) {
		if err := models.CheckUpload(in.Name); err != nil {
			return nil, err
		}
		file, release, err := s.bodies.read(in.echo, s.bodies.upload, nil)
		defer release()
		if err != nil {
			return nil, err
		}
		put := s.models.Put
		if in.IfNoneMatch == "*" { // a model has no entity tag, so no other value can match
			put = s.models.Add
		}
		var m *envs.Model
		var created bool
		err = admission.Retry(ctx, func() error { // here, since the body can be read only once
			m, created, err = put(ctx, in.Name, file)
			return err
		})
		if err != nil {
			return nil, err
		}
		out := &uploaded{http.StatusOK, problem.DescribeModel(in.Name, m)}
		if created {
			out.Status = http.StatusCreated
		}
		return out, nil
	})
}

func binaryContent() map[string]*huma.MediaType {
	return map[string]*huma.MediaType{echo.MIMEOctetStream: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}
