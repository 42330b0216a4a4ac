package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestThePageNeedsNoTokenAndTheAPIDoes(t *testing.T) {
	s := apitest.Start(t, withToken)
	for path, mediaType := range map[string]string{"/": "text/html", "/static/main.js": "javascript", "/static/css/base.css": "text/css"} {
		header := s.OK("GET "+path, nil, "Authorization", "").Header
		if !strings.Contains(header.Get("Content-Type"), mediaType) || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';") {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
	s.OK("GET /", nil, "Authorization", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document") // a shared link
	s.Call("GET /v1/envs", nil, "Authorization", "").Fails(http.StatusUnauthorized, "unauthorized")
	s.Call("GET /v1/nothing", nil).Fails(http.StatusNotFound, "not_found")
	for _, path := range []string{"/static/nothing.js", "/static/lib/"} {
		s.Call("GET "+path, nil).Fails(http.StatusNotFound, "not_found")
	}
}

func TestTheReferenceCoversTheOpenAPIDocument(t *testing.T) {
	b := newTab(t)
	b.open("#/api?op=solve")
	b.sees("#op-solve", "POST /v1/solve", "env required", "Replaces the model's discount", "upper")
	operations := 0
	for _, methods := range b.server.OK("GET /openapi.json", nil).Get("paths").Map() {
		operations += len(methods.Map())
	}
	if listed := b.count(".operation"); listed != operations {
		t.Errorf("%d routes are listed, of %d", listed, operations)
	}
	evaluate[bool](b, "main", `[...$.querySelectorAll(".operation")].every((details) => details.open = true)`)
	b.waitFor("every route's description", func() bool { return b.count(".operation > .stack") == operations })
	if b.count("#op-replace-instance pre") > 0 {
		t.Error("a call lacks the body that it needs:", b.text("#op-replace-instance pre"))
	}
	b.paste("#filter", "clone")
	b.sees(".operation", "/v1/instances/{id}/clone")
	b.paste("#filter", "step batch")
	b.finds("#op-step")
	b.paste("#filter", "openenv")
	b.sees("#op-openenv-ws", "/openenv/{env}/ws")
}

func TestAnExampleOfTheReferenceRunsAsCopied(t *testing.T) {
	b := newTab(t, withToken)
	b.open("#/api?op=trace")
	b.giveToken(token)
	b.sees("#token-help", "needs its token")
	command := exec.CommandContext(t.Context(), "sh", "-c", evaluate[string](b, "#op-trace pre", "$.textContent"))
	command.Env = append(os.Environ(), "BELIEFGYM_TOKEN="+token, "no_proxy=127.0.0.1")
	want := b.server.OK("POST /v1/trace", `{"env": "four-state"}`).Get("state").Raw
	if output, err := command.Output(); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestEveryViewFitsAPhone(t *testing.T) {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(340, 700))
	id := b.server.OK("POST /v1/experiments", `{"envs": ["look-before-you-leap"], "episodes": 100}`).Get("id").String()
	for address, landmark := range map[string]string{
		"envs": "#upload", "envs?env=grid": "#baselines", "play?env=heaven-hell&actions=1": "#values", "belief?env=tiger": "#switches",
		"bellman?env=cliff-walking": "#backup", "compare": "#start", "compare?experiment=" + id: ".plot img", "api?op=solve": ".schema",
		"envs?write=true": ".baselines",
	} {
		b.open("#/" + address)
		b.finds(landmark)
		if beyond := evaluate[int](b, "html", "$.scrollWidth - $.clientWidth"); beyond > 0 {
			t.Errorf("%s is %d pixels too wide", address, beyond)
		}
		b.waitFor("whole tables in "+address, func() bool {
			return evaluate[bool](b, "main", `[...$.querySelectorAll(".scroll:has(> table)")].every((frame) => frame.scrollWidth <= frame.clientWidth)`)
		})
	}
}
