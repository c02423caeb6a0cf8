package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// A browser is one tab of a headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("put chromium on PATH to test the page")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.StartTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Getuid() == 0)}
	for _, name := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync", "hide-scrollbars",
	} {
		options = append(options, chromedp.Flag(name, true))
	}
	// The allocator makes a fresh profile, and removes it once the browser has ended.
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 10*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func value[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	require.NoError(b.t, err)
	return result
}

// screen sets the window's size and colour scheme, and turns animations off.
func (b browser) screen(width, height int64, scale float64, scheme string) {
	b.do(chromedp.EmulateViewport(width, height, chromedp.EmulateScale(scale)), chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
		_, err := cdp.Call(ctx, tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	}))
}

func (b browser) open(url string) {
	b.do(chromedp.Navigate(url))
	b.await(`document.querySelector("#questions li")`)
}

// press types on the keyboard, into whatever has the focus.
func (b browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// await waits until a JavaScript expression holds.
func (b browser) await(condition string) {
	b.t.Helper()
	for start := time.Now(); !value(b, chromedp.Evaluate[bool]("Boolean("+condition+")")); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			require.FailNow(b.t, "gave up waiting for "+condition, b.text("body"))
		}
	}
}

// settle waits until the trace and both leaks are shown.
func (b browser) settle() {
	b.t.Helper()
	b.await(`document.querySelector("#from-rows") && !document.querySelector("[aria-busy=true]")`)
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return value(b, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).innerText", selector)))
}
