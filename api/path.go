package api

import (
	"net/url"

	"github.com/labstack/echo/v4"
)

// unescapeParams gives a route the names in its path as the client meant them. Echo
// leaves them escaped whenever the client escapes otherwise than Go would, as browsers
// and Python do with a colon.
func unescapeParams(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().URL.RawPath != "" {
			values := c.ParamValues()
			for i, value := range values {
				values[i], _ = url.PathUnescape(value) // net/http has refused a bad escape
			}
		}
		return next(c)
	}
}
