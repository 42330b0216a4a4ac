package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// EnvName is the path of the routes about one environment.
type EnvName struct {
	Name string `path:"name" example:"tiger"`
}

// ProblemQuery names a problem in a path and a query, with the options of its JSON.
type ProblemQuery struct {
	EnvName
	Params        string    `query:"params" doc:"A built-in's parameters, as a JSON object"`
	Param         []string  `query:"param,explode" doc:"One parameter, as name=value"`
	Discount      string    `query:"discount"`
	Horizon       string    `query:"horizon" doc:"A number of steps, or none"`
	Start         []float64 `query:"start"`
	StartAt       []string  `query:"start_at"`
	EndAt         []string  `query:"end_at"`
	EndOnReset    bool      `query:"end_on_reset"`
	ObserveReward bool      `query:"observe_reward"`
}

func (s *Server) addEnvRoutes() {
	tags := []string{"Environments"}
	huma.Register(s.huma, huma.Operation{
		OperationID: "list-envs", Method: http.MethodGet, Path: "/v1/envs", Tags: tags,
		Summary: "List the built-in and uploaded environments",
	}, func(ctx context.Context, _ *struct{}) (*body[problem.Listing], error) {
		return reply(s.models.List(ctx))
	})

	huma.Register(s.huma, huma.Operation{
		OperationID: "describe-env", Method: http.MethodGet, Path: "/v1/envs/{name}", Tags: tags,
		Summary: "Describe an environment",
	}, func(ctx context.Context, in *ProblemQuery) (*body[*problem.Description], error) {
		m, err := s.loadQuery(ctx, in)
		if err != nil {
			return nil, err
		}
		return reply(problem.DescribeModel(in.Name, m), nil)
	})

	huma.Register(s.huma, huma.Operation{
		OperationID: "describe-state", Method: http.MethodGet, Path: "/v1/envs/{name}/states/{state}", Tags: tags,
		Summary: "List a state's actions and their outcomes",
	}, func(ctx context.Context, in *struct {
		ProblemQuery
		State string `path:"state" doc:"A name or an index" example:"0"`
	}) (*body[*problem.StateDescription], error) {
		m, err := s.loadQuery(ctx, &in.ProblemQuery)
		if err != nil {
			return nil, err
		}
		return reply(problem.DescribeState(m, envs.Ref{Name: in.State}))
	})

	s.addUploadRoute(tags)

	huma.Register(s.huma, huma.Operation{
		OperationID: "delete-env", Method: http.MethodDelete, Path: "/v1/envs/{name}", Tags: tags,
		Summary: "Delete an uploaded model", Description: "Its instances and stored results stay whole.",
	}, func(ctx context.Context, in *EnvName) (*struct{}, error) {
		return nil, s.models.Delete(ctx, in.Name)
	})
}

// upload is the input of PUT. It reads the file itself, to do so within the limits.
type upload struct {
	EnvName
	echo echo.Context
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
		Summary: "Upload a model file", Description: "The body is JSON, Cassandra or POMDPX, told apart by content.",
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
		m, created, err := s.models.Put(ctx, in.Name, file)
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

func (s *Server) loadQuery(ctx context.Context, q *ProblemQuery) (*envs.Model, error) {
	p, err := q.problem()
	if err != nil {
		return nil, err
	}
	return s.models.Model(ctx, p)
}

func (q *ProblemQuery) problem() (p problem.Problem, err error) {
	p = problem.Problem{
		Env: q.Name, Start: q.Start, StartAt: refsOf(q.StartAt), EndAt: refsOf(q.EndAt),
		EndOnReset: q.EndOnReset, ObserveReward: q.ObserveReward,
	}
	if p.Params, err = q.params(); err != nil {
		return p, err
	}
	if q.Discount != "" {
		discount, err := strconv.ParseFloat(q.Discount, 64)
		if err != nil {
			return p, envs.Errorf(envs.InvalidRequest, "the discount must be a number from 0 to 1, found %.40q", q.Discount)
		}
		p.Discount = &discount
	}
	if q.Horizon != "" {
		p.Horizon, err = problem.ParseHorizon(q.Horizon)
	}
	return p, err
}

func (q *ProblemQuery) params() (map[string]any, error) {
	params := map[string]any{}
	if q.Params != "" && (json.Unmarshal([]byte(q.Params), &params) != nil || params == nil) {
		return nil, envs.Errorf(envs.InvalidRequest, "params must be a JSON object, found %.60q", q.Params)
	}
	for _, param := range q.Param {
		name, value, found := strings.Cut(param, "=")
		if !found {
			return nil, envs.Errorf(envs.InvalidRequest, "param is written name=value, found %.60q", param)
		}
		params[name] = value
	}
	return params, nil
}

func refsOf(names []string) (refs []envs.Ref) {
	for _, name := range names {
		refs = append(refs, envs.Ref{Name: name, Index: -1}) // so that an empty name is no state
	}
	return refs
}
