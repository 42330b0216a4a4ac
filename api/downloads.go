package api

import (
	"bytes"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// reportForms describes a reply that is a T in JSON, a plot, or one of some kinds of text.
func reportForms[T any](s *Server, description string, texts ...string) map[string]*huma.Response {
	forms := downloads(description, append(texts, chart.SVG.MediaType(), chart.PNG.MediaType(), chart.PDF.MediaType())...)
	forms["200"].Content[echo.MIMEApplicationJSON] = &huma.MediaType{Schema: schemaOf[T](s.huma.OpenAPI())}
	return forms
}

// admitDownload holds the memory of a file with some rows. A PNG also needs its pixels.
func admitDownload(ctx context.Context, format report.Format, rows int) error {
	const rowBytes, jsonRowBytes, pixelBytes = 512, 1536, 16 << 20
	switch format {
	case report.JSON:
		return admission.Hold(ctx, jsonRowBytes*int64(rows))
	case report.Format(chart.PNG):
		return admission.Hold(ctx, rowBytes*int64(rows)+pixelBytes)
	}
	return admission.Hold(ctx, rowBytes*int64(rows))
}

// writeDownload makes a file in turns on the cores.
func (s *Server) writeDownload(ctx context.Context, format report.Format, write func(io.Writer) error) (*download, error) {
	if format.IsPicture() {
		s.drawing.Lock()
		defer s.drawing.Unlock()
	}
	ctx, leave := compute.Join(ctx, 1)
	defer leave()
	var file bytes.Buffer
	err := write(turnWriter{ctx, &file})
	return &download{report.MediaType(format), file.Bytes()}, err
}

// turnWriter makes whatever writes to it take turns on the cores.
type turnWriter struct {
	ctx context.Context
	out io.Writer
}

func (w turnWriter) Write(data []byte) (int, error) {
	if err := compute.Err(w.ctx); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}
