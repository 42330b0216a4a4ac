package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/web"
)

// addPageRoutes serves the web page, whose files need no token.
func (s *Server) addPageRoutes() {
	for _, path := range []string{"/", "/static/*"} {
		s.guard.public[path] = true
		s.echo.Match([]string{http.MethodGet, http.MethodHead}, path, servePage)
	}
}

func servePage(c echo.Context) error {
	if !web.Serve(c.Response(), c.Request()) {
		return echo.ErrNotFound
	}
	return nil
}
