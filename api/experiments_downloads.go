package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/api/store"
)

type reportQuery struct {
	ExperimentID
	Format report.Format `query:"format" enum:"json,txt,md,tex,csv,svg,png,pdf" default:"json" doc:"csv has a row for each problem and agent"`
	Plot   report.Plot   `query:"plot" enum:"auto,means,regret,time" default:"auto" doc:"What a picture shows"`
	Dark   bool          `query:"dark" doc:"Draw a picture for a dark page"`
	Narrow bool          `query:"narrow" doc:"Draw a picture with one panel to a row"`
}

// ExperimentCase is the path of the routes about one problem of an experiment.
type ExperimentCase struct {
	ExperimentID
	Case int `path:"case" minimum:"0" doc:"The problem's index in the results"`
}

type keyedPolicy struct {
	ExperimentCase
	Key string `path:"key" doc:"The key of an entry of that result's policies"`
}

func (s *Server) addExperimentDownloads() {
	op := experimentOperation(http.MethodGet, experimentPath+"/report", "get-experiment-report", "Download a table or a plot")
	var mediaTypes []string
	for _, format := range []report.Format{report.JSON, report.Text, report.Markdown, report.LaTeX, report.CSV, "svg", "png", "pdf"} {
		mediaTypes = append(mediaTypes, report.MediaType(format))
	}
	op.Responses = downloads("The report of an experiment that is done", mediaTypes...)
	register(s, op, s.downloadReport)

	op = experimentOperation(http.MethodGet, experimentPath+"/policies/{case}", "get-experiment-policy", "Download the policy that the agent belief followed")
	op.Responses = downloads("A policy file", report.MediaType(report.JSON))
	register(s, op, func(ctx context.Context, in *ExperimentCase) (*download, error) {
		return s.downloadPolicy(ctx, &keyedPolicy{ExperimentCase: *in})
	})

	op = experimentOperation(http.MethodGet, experimentPath+"/policies/{case}/{key}", "get-experiment-policy-by-key", "Download any policy that was solved")
	op.Responses = downloads("A policy file", report.MediaType(report.JSON))
	register(s, op, s.downloadPolicy)

	op = experimentOperation(http.MethodGet, experimentPath+"/episodes", "get-experiment-episodes", "Download every episode as CSV")
	op.Description = "Episodes are not stored. They are played again from the stored policies, with the same outcomes."
	op.Responses = downloads("A row for each episode of each agent", report.MediaType(report.CSV))
	register(s, op, s.downloadPlayed(report.NewEpisodeCSV))

	description := op.Description
	op = experimentOperation(http.MethodGet, experimentPath+"/trajectories", "get-experiment-trajectories", "Download every step as CSV")
	op.Description, op.Responses = description, downloads("A row for each step of each agent but the recorded runs", report.MediaType(report.CSV))
	register(s, op, s.downloadPlayed(report.NewStepCSV))
}

func (s *Server) downloadReport(ctx context.Context, in *reportQuery) (*download, error) {
	r, err := s.queue.Report(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := admitDownload(ctx, in.Format, len(r.Results)); err != nil {
		return nil, err
	}
	return s.writeDownload(ctx, in.Format, func(w io.Writer) error {
		return report.Write(w, r, report.Options{Format: in.Format, Plot: in.Plot, Dark: in.Dark, Narrow: in.Narrow})
	})
}

func (s *Server) downloadPolicy(ctx context.Context, in *keyedPolicy) (*download, error) {
	file, err := s.queue.Policy(ctx, store.CaseID{Experiment: in.ID, Position: in.Case}, in.Key)
	return &download{report.MediaType(report.JSON), file}, err
}

type newPlayedCSV func(io.Writer, []experiment.Case) *report.PlayedCSV

func (s *Server) downloadPlayed(newTable newPlayedCSV) func(context.Context, *ExperimentID) (*huma.StreamResponse, error) {
	return func(ctx context.Context, in *ExperimentID) (*huma.StreamResponse, error) {
		r, err := s.queue.Report(ctx, in.ID)
		if err != nil {
			return nil, err
		}
		cases := make([]experiment.Case, len(r.Results))
		for i, result := range r.Results {
			cases[i] = result.Case
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			c.SetHeader("Content-Type", report.MediaType(report.CSV))
			if err := s.replay(ctx, in.ID, r.Results, newTable(c.BodyWriter(), cases)); err != nil {
				s.log.Warn("a download of episodes broke off", zap.String("experiment", in.ID), zap.Error(err))
				panic(http.ErrAbortHandler) // so that part of the file cannot pass for all of it
			}
		}}, nil
	}
}

func (s *Server) replay(ctx context.Context, id string, results []experiment.Result, table *report.PlayedCSV) error {
	for i, result := range results {
		var watch experiment.Watch
		table.Follow(&watch, result.Case, result.Title)
		err := s.memory.Run(ctx, func(ctx context.Context) error { // it draws before its first row
			return s.queue.Replay(ctx, store.CaseID{Experiment: id, Position: i}, s.config.Cores, watch)
		})
		if err != nil {
			return err
		}
	}
	return table.Flush()
}
