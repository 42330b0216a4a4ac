package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/web"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// addPageRoutes serves the web page, whose files need no token, and the routes that
// keep its replies small on a large model.
func (s *Server) addPageRoutes() {
	for _, path := range []string{"/", "/static/*"} {
		s.guard.public[path] = true
		s.echo.Match([]string{http.MethodGet, http.MethodHead}, path, servePage)
	}

	tags := []string{"Planning"}
	post(s, huma.Operation{OperationID: "likeliest", Path: "/v1/belief/likeliest", Tags: tags, Summary: "Sum up a belief's last update by its likeliest states"},
		func(ctx context.Context, request problem.LikeliestRequest) (*problem.Likeliest, error) {
			return problem.TrackLikeliest(ctx, s.models.Model, request)
		})
	post(s, huma.Operation{OperationID: "trace", Path: "/v1/trace", Tags: tags, Summary: "Follow an MDP planner's sweeps or rounds around one state"},
		func(ctx context.Context, request planners.TraceRequest) (*planners.TraceResponse, error) {
			return planners.TraceAround(ctx, s.models.Model, s.solves.Solve, request)
		})
}

func servePage(c echo.Context) error {
	if !web.Serve(c.Response(), c.Request()) {
		return echo.ErrNotFound
	}
	return nil
}
