package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// CompareRunsInput is a comparison of runs, and the form to send it in.
type CompareRunsInput struct {
	Format string `query:"format" enum:"json,txt,md,csv,svg,png,pdf" default:"json" doc:"csv holds the tidy table"`
	Dark   bool   `query:"dark" doc:"Draws the plot for a dark page"`
	Narrow bool   `query:"narrow" doc:"Draws the plot with one panel to a row"`
	Body   study.CompareRunsRequest
}

func (s *Server) addStudyRoutes() {
	tags := []string{"Runs"}
	forms := reportForms[study.RunComparison](s, "The comparison, in the format that was asked for", "text/plain", "text/markdown", "text/csv")
	register(s, huma.Operation{
		OperationID: "compare-runs", Method: http.MethodPost, Path: "/v1/compare-runs", Tags: tags, Responses: forms,
		Summary: "Compare groups of runs, with intervals over their seeds",
	}, s.compareRuns)

	register(s, huma.Operation{
		OperationID: "delete-group", Method: http.MethodDelete, Path: "/v1/groups/{name}", Tags: tags,
		Summary: "Delete every run of a group", Description: "Instances that were recording into them go on unrecorded.",
	}, func(ctx context.Context, in *struct {
		Name string `path:"name" example:"first-try"`
	}) (*struct{}, error) {
		return nil, s.config.Store.DeleteGroup(ctx, in.Name)
	})

	register(s, huma.Operation{
		OperationID: "list-suites", Method: http.MethodGet, Path: "/v1/suites", Tags: tags,
		Summary: "List the suites of built-in problems",
	}, func(context.Context, *struct{}) (*body[problem.SuiteListing], error) {
		return reply(problem.Suites(), nil)
	})
}

func (s *Server) compareRuns(ctx context.Context, in *CompareRunsInput) (*download, error) {
	options := report.Options{Format: report.Format(in.Format), Dark: in.Dark, Narrow: in.Narrow}
	in.Body.Table = in.Body.Table || options.Format == report.CSV
	comparison, err := s.runs.Compare(ctx, in.Body)
	if err == nil {
		err = admitDownload(ctx, options.Format, len(comparison.Table))
	}
	if err != nil {
		return nil, err
	}
	return s.writeDownload(ctx, options.Format, func(w io.Writer) error { return report.WriteRunComparison(w, comparison, options) })
}
