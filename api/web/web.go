// Package web holds the page that a server opens onto: plain ES modules that are
// served as they are written, and that call only the public API.
package web

import (
	"bytes"
	"embed"
	"net/http"
	"strings"
	"time"
)

//go:embed static
var files embed.FS

// The page runs its own files and nothing else, and no text can become markup in it.
// Plots are blobs because an image's own request could not carry the token.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Serve answers "/" with the page, and "/static/…" with its files. For any other
// path it writes nothing and returns false.
func Serve(w http.ResponseWriter, r *http.Request) (found bool) {
	name := r.URL.Path
	if name == "/" {
		name = "/static/index.html"
	}
	content, err := files.ReadFile(strings.TrimPrefix(name, "/"))
	if err != nil {
		return false
	}
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache") // so that an upgrade never mixes two versions
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
