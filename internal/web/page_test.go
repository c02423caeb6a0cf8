package web

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/inquiry/inquirytest"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/benchmarks/world"
)

// tabTo presses Tab until the focus is on an element that matches the selector.
func (b browser) tabTo(selector string) {
	b.t.Helper()
	for range 80 {
		if b.press(kb.Tab); value(b, chromedp.Evaluate[bool]("document.activeElement.matches("+strconv.Quote(selector)+")")) {
			return
		}
	}
	require.FailNow(b.t, "the keyboard does not reach "+selector)
}

// retype replaces the question.
func (b browser) retype(keys string) {
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById("question").select()`))
	b.press(kb.Backspace + keys)
}

// The mouse is never used.
func TestThePage(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	url := serve(t, inquirytest.Sweep(t, "sigma=0,1", "union=masked,plain"), Config{}, inquiry.Options{ShowPrivate: true}).URL()
	var complaints sync.Map
	messages := chromedp.Console(b.ctx)
	go func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" { // where a refused question is logged
				complaints.Store(message.String(), nil)
			}
		}
	}()
	b.screen(1400, 900, 1, "light")
	b.open(url)
	assert.Contains(t, b.text("#labels"), inquiry.PrivateNotice)

	t.Log("a typed question, with completion")
	b.press("name the deckhands on [zeph")
	b.await(`document.querySelector("#completions li")?.innerText === "Zéphyr II"`)
	b.press(kb.ArrowDown + kb.Enter + kb.Enter)
	b.settle()
	assert.Equal(t, inquirytest.Ship, b.text("#topic"))
	assert.Contains(t, []string{inquirytest.Script, "Zoe Twin", "zoe twin", inquirytest.Cargo, inquirytest.Hermit}, b.text("#answers .entity"))
	assert.Regexp(t, `crewed_by|carries`, b.text(".walk"))

	t.Log("a name that looks like a script")
	assert.Contains(t, b.text("#answers"), inquirytest.Script)
	assert.Contains(t, b.text("#from-lists"), inquirytest.Script)
	b.retype("who taught [script")
	b.await(`document.querySelector("#completions li")?.innerText.startsWith("<script>")`)
	b.press(kb.ArrowUp + kb.Enter + kb.Enter)
	b.await(`document.getElementById("topic").innerText.startsWith("<script>")`)
	assert.Equal(t, inquirytest.Script, b.text("#topic"))
	assert.Equal(t, 1, value(b, chromedp.Evaluate[int]("document.scripts.length")))
	assert.NotEqual(t, "ran", value(b, chromedp.Title()))

	t.Log("refusals, and a suggestion")
	b.retype(kb.Enter)
	b.await(`document.getElementById("refusal").innerText.includes("The question is empty")`)
	b.retype("who carries [Zinq]" + kb.Enter)
	b.await(`document.querySelector("#refusal button")?.innerText === "Zinc"`)
	b.tabTo("#refusal button")
	b.press(kb.Enter)
	b.await(`document.getElementById("topic").innerText === "Zinc" && !document.getElementById("refusal").innerText`)

	pick := func(outcome inquiry.Outcome) {
		b.tabTo("summary")
		b.press(kb.Enter)
		b.tabTo("[data-outcome=" + string(outcome) + "]")
		b.press(kb.Enter)
		b.await(`document.querySelector("[data-outcome=` + string(outcome) + `]").ariaPressed === "true"`)
		b.tabTo("#questions button")
		b.press(kb.Enter)
		b.await(`document.querySelector(".verdict.` + string(outcome) + `")`)
		b.settle()
	}
	t.Log("the misses by cause")
	pick(inquiry.NeverACandidate)
	assert.Contains(t, b.text(".verdict"), "Zed Hermit is 3 hops away")
	pick(inquiry.First)

	t.Log("the slider")
	answers, rows, lists := b.text("#answers"), b.text("#from-rows"), b.text("#from-lists p")
	assert.Regexp(t, `^(\d+) of \d+ true edges exposed, 0 false claims$`, lists)
	b.tabTo("#sigma")
	b.press(kb.ArrowRight)
	b.await(`document.getElementById("before").innerText.includes("σ = 1")`)
	b.settle()
	assert.NotEqual(t, answers, b.text("#answers"))
	exposed := func(text string) int {
		n, _ := strconv.Atoi(regexp.MustCompile(`(\d+) of`).FindStringSubmatch(text)[1])
		return n
	}
	assert.Less(t, exposed(b.text("#from-rows")), exposed(rows))
	assert.Equal(t, lists, b.text("#from-lists p"))

	t.Log("another setting, at the same σ")
	b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
	b.press(kb.ArrowDown)
	b.await(`document.getElementById("from-lists").innerText.includes("also told whose")`)
	assert.Equal(t, "σ = 1", b.text("#sigma-value"))

	t.Log("a phone")
	b.screen(340, 700, 1, "dark")
	b.retype("name the deckhands on [Zéphyr II]" + kb.Enter)
	b.await(`document.getElementById("topic").innerText === "Zéphyr II"`)
	b.settle()
	assert.Empty(t, value(b, chromedp.Evaluate[[]string](
		`[...document.querySelectorAll("main *")].filter((e) => e.getBoundingClientRect().right > 340).map((e) => e.outerHTML)`)))

	complaints.Range(func(message, _ any) bool { return !assert.Fail(t, "the console has a message", message) })
}

var screenshot = flag.String("screenshot", "", "PNG `FILE` in which to put a picture of the page")

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("give -screenshot FILE to make the picture in the README")
	}
	b, dir := newBrowser(t), t.TempDir()
	_, err := study.Generate(world.Default(), filepath.Join(dir, "data"))
	require.NoError(t, err)
	config, err := study.ReadConfig(filepath.Join(dir, "data", "config.yaml"))
	require.NoError(t, err)
	choices := study.Choices{"encoder": {"ngram"}, "seed": {"1"}, "qa-epochs": {"10"}, "sigma": strings.Fields("0 0.05 0.1 0.3")}
	_, err = study.Lab{}.Sweep(t.Context(), choices.Over(config), filepath.Join(dir, "sweep"), study.SweepOptions{NoAttack: true})
	require.NoError(t, err)

	b.screen(1400, 700, 1.5, "light")
	b.open(serve(t, filepath.Join(dir, "sweep"), Config{}, inquiry.Options{ShowPrivate: true}).URL())
	b.press("name the cargoes of the ships crewed by [Tequar Turar]" + kb.Enter)
	b.tabTo("#sigma")
	b.press(kb.ArrowRight)
	b.await(`document.getElementById("before").innerText.includes("σ = 0.05")`)
	b.settle()
	b.do(chromedp.Blur(chromedp.ID("sigma")))
	require.NoError(t, os.WriteFile(*screenshot, value(b, chromedp.FullScreenshot(100)), 0o666))
}
