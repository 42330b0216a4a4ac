package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// patience is a limit that only a fault reaches.
const patience = 90 * time.Second

var closeBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { closeBrowser() }()
	m.Run()
}

func findChromium() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// browser is shared by all tests. Each has its own server, and so its own storage.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium()), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to sandbox root
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("disable-quic", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeBrowser = func() {
		cancel()
		release()
	}
	return ctx, chromedp.Do(ctx)
})

// tab is a reader at a real server. Its test fails on any error or warning in the console.
type tab struct {
	*testing.T
	ctx    context.Context
	server *apitest.Server
	// refusals are the HTTP statuses that the test provokes, which Chromium itself logs.
	refusals []int
	// linked says that connections may break, which it also logs.
	linked bool
}

func newTab(t *testing.T, options ...func(*api.Config)) *tab {
	t.Helper()
	envtest.Need(t, envtest.Chromium, findChromium() != "")
	parent, err := browser()
	if err != nil {
		t.Fatal(err)
	}
	b := &tab{T: t, server: apitest.Start(t, options...)}
	ctx, cancel := chromedp.NewContext(parent)
	b.ctx = ctx
	b.do(chromedp.EmulateViewport(1200, 900))

	var complaints []string
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && slices.Contains([]chromedp.ConsoleType{chromedp.ConsoleWarning, chromedp.ConsoleError, chromedp.ConsoleException}, message.Type) {
				complaints = append(complaints, message.String()+" "+message.URL)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		listening.Wait()
		for _, complaint := range complaints {
			if b.linked && strings.Contains(complaint, "net::ERR_") {
				continue
			}
			if !slices.ContainsFunc(b.refusals, func(status int) bool { return strings.Contains(complaint, fmt.Sprint("status of ", status)) }) {
				t.Error("in the console:", complaint)
			}
		}
	})
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// evaluate runs a script in which $ is the first element that matches a selector.
func evaluate[T any](b *tab, selector, script string) T {
	b.Helper()
	quoted, _ := json.Marshal(selector)
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf("(($) => %s)(document.querySelector(%s))", script, quoted)))
	if err != nil {
		b.Fatal(err)
	}
	return result
}

// open goes to an address. Once the page is loaded it does so as a link would, which is quicker.
func (b *tab) open(address string) {
	b.Helper()
	if b.count("nav a") == 0 {
		b.do(chromedp.Navigate(b.server.URL + "/" + address))
		return
	}
	evaluate[bool](b, "body", fmt.Sprintf(`(history.pushState(null, "", %q), dispatchEvent(new Event("hashchange")))`, address))
}

// reload shows what someone would see to whom the address was sent.
func (b *tab) reload() {
	b.Helper()
	b.do(chromedp.Reload())
}

func (b *tab) address() string { return evaluate[string](b, "body", "location.hash") }

func (b *tab) text(selector string) string {
	b.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, selector, `$?.innerText ?? ""`)), " ")
}

func (b *tab) waitFor(what string, holds func() bool) {
	b.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			b.Fatalf("gave up waiting for %s; the page says: %.3000s", what, b.text("body"))
		}
	}
}

// sees waits until an element shows each of some texts, as whole words.
func (b *tab) sees(selector string, texts ...string) {
	b.Helper()
	b.waitFor(fmt.Sprintf("%q in %s", texts, selector), func() bool {
		shown := " " + b.text(selector) + " "
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, " "+text+" ") })
	})
}

// finds waits for an element, and for the requests behind the page to end.
func (b *tab) finds(selector string) {
	b.Helper()
	b.waitFor(selector, func() bool {
		return evaluate[bool](b, selector, `$ !== null && !document.querySelector("[aria-busy], .waiting")`)
	})
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.middleOf(selector)))
}

// middleOf scrolls to an element, and says where it then is.
func (b *tab) middleOf(selector string) (x, y float64) {
	b.Helper()
	b.finds(selector)
	at := evaluate[[2]float64](b, selector, `{
		$.scrollIntoView({block: "center"});
		const box = $.getClientRects()[0] ?? $.getBoundingClientRect(); // the middle of a link that wraps may be beside it
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`)
	return at[0], at[1]
}

// press sends keys to whatever has the focus.
func (b *tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) focus(selector string) {
	b.Helper()
	b.finds(selector)
	evaluate[bool](b, selector, `($.focus(), true)`)
}

func (b *tab) paste(selector, text string) {
	b.Helper()
	b.finds(selector)
	quoted, _ := json.Marshal(text)
	evaluate[bool](b, selector, fmt.Sprintf(`($.value = %s, $.dispatchEvent(new Event("input")))`, quoted))
}

func (b *tab) count(selector string) int {
	b.Helper()
	quoted, _ := json.Marshal(selector)
	return evaluate[int](b, "body", fmt.Sprintf("$.querySelectorAll(%s).length", quoted))
}
