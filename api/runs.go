package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
)

// RunName is the path of the routes about one run.
type RunName struct {
	Name string `path:"name" example:"first-try"`
}

// RunQuery says how much of a run to send, and in which form.
type RunQuery struct {
	RunName
	Format string `query:"format" enum:"json,csv,curve-csv,svg,png,pdf" default:"json" doc:"csv holds the episodes, and the pictures show the curve"`
	Points int    `query:"points" minimum:"0" maximum:"100000" default:"100" doc:"About how many points the curve has; 0 for all that are stored"`
	Limit  int    `query:"limit" minimum:"-1" maximum:"100000" default:"-1" doc:"The most episodes; by default 10,000 in JSON, and all that are kept in CSV"`
	From   int64  `query:"from" minimum:"-1" default:"-1" doc:"The first episode; by default so as to give the latest"`
	Dark   bool   `query:"dark" doc:"Draws the plot for a dark page"`
	Narrow bool   `query:"narrow" doc:"Draws the plot with one panel to a row"`
}

// TightenRequest says how long to plan for a run's baseline.
type TightenRequest struct {
	Timeout planners.Duration `json:"timeout" doc:"For all the figures together. A new run's baseline had about 10s"`
}

func (s *Server) addRunRoutes() {
	tags := []string{"Runs"}
	register(s, huma.Operation{
		OperationID: "list-runs", Method: http.MethodGet, Path: "/v1/runs", Tags: tags,
		Summary: "List the recorded runs, the latest to change first",
	}, func(ctx context.Context, in *struct {
		Limit  int `query:"limit" minimum:"1" maximum:"10000" default:"1000"`
		Offset int `query:"offset" minimum:"0"`
	}) (*body[runs.Listing], error) {
		return reply(s.runs.List(ctx, in.Limit, in.Offset))
	})

	forms := reportForms[runs.Run](s, "The run, in the format that was asked for", "text/csv")
	register(s, huma.Operation{
		OperationID: "get-run", Method: http.MethodGet, Path: "/v1/runs/{name}", Tags: tags, Responses: forms,
		Summary: "Get a run's learning curve and episodes, as JSON, CSV or a plot",
	}, s.getRun)

	register(s, huma.Operation{
		OperationID: "tighten-run", Method: http.MethodPost, Path: "/v1/runs/{name}/baseline", Tags: tags,
		Summary: "Tighten the baseline of a POMDP's run", Description: "The regrets of all its episodes follow the new baseline.",
	}, func(ctx context.Context, in *struct {
		RunName
		Body TightenRequest
	}) (*body[runs.Summary], error) {
		return reply(s.runs.Tighten(ctx, in.Name, s.models.Model, func(m *envs.Model) (*planners.Baseline, error) {
			return s.baseline(ctx, m, in.Body.Timeout)
		}))
	})

	register(s, huma.Operation{
		OperationID: "delete-run", Method: http.MethodDelete, Path: "/v1/runs/{name}", Tags: tags,
		Summary: "Delete a run", Description: "Instances that were recording into it go on unrecorded.",
	}, func(ctx context.Context, in *RunName) (*struct{}, error) {
		return nil, s.config.Store.DeleteRun(ctx, in.Name)
	})
}

func (s *Server) getRun(ctx context.Context, in *RunQuery) (*download, error) {
	format := report.Format(in.Format)
	if err := admitDownload(ctx, format, in.episodes()+in.Points); err != nil {
		return nil, err
	}
	run, err := s.runs.Get(ctx, in.Name, runs.Query{Points: in.Points, From: in.From, Limit: in.episodes()})
	if err != nil {
		return nil, err
	}
	switch format {
	case report.JSON:
		return s.writeDownload(ctx, format, func(w io.Writer) error { return strictjson.Stream(w, run) })
	case report.CSV:
		return s.writeDownload(ctx, format, run.WriteEpisodes)
	case "curve-csv":
		return s.writeDownload(ctx, report.CSV, run.WriteCurve)
	}
	figure := run.Figure()
	figure.Dark, figure.Narrow = in.Dark, in.Narrow
	return s.writeDownload(ctx, format, func(w io.Writer) error { return figure.Write(w, chart.Format(format)) })
}

// episodes is the most that the reply holds.
func (q *RunQuery) episodes() int {
	byDefault, holdsEpisodes := map[string]int{"json": 10_000, "csv": runs.KeptEpisodes}[q.Format]
	if holdsEpisodes && q.Limit >= 0 {
		return q.Limit
	}
	return byDefault
}
