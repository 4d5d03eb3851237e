//go:build real

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is Chromium, showing the dashboard of one project.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// browse starts kelix serve and opens the URL that it prints. The test fails if
// the page throws, breaks its content policy, or asks for anything outside that URL.
func browse(t *testing.T, s scratch) browser {
	url, err := s.inBackground("serve").ReadString('\n')
	must(t, err)
	url = strings.TrimSpace(url)
	b := browser{t, startChromium(t)}
	var mutex sync.Mutex
	var complaints []string
	must(t, chromedp.Listen(b.ctx, func(e any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := e.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, url) {
				complaints = append(complaints, "a request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, encoded(e.ExceptionDetails))
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				complaints = append(complaints, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		mutex.Lock()
		defer mutex.Unlock()
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	b.resize(1280, 900)
	b.do(chromedp.Navigate(url))
	b.until(`document.querySelector(".node")`)
	return b
}

func startChromium(t *testing.T) context.Context {
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Fatal("chromium is not on PATH")
	}
	home := t.TempDir()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.UserDataDir(filepath.Join(home, "profile")), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH=/usr/bin:/bin"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // root cannot have the sandbox
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() { _ = chromedp.Cancel(ctx) }) // gently, so that nothing still writes to the profile
	return ctx
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return value
}

func (b browser) until(condition string) {
	b.t.Helper()
	if !eventually(func() bool { return b.eval("Boolean("+condition+")") == "true" }) {
		b.screenshot("failure")
		b.t.Fatalf("never true: %s\nThe page says:\n%.4000s", condition, b.eval("document.body.innerText"))
	}
}

// shows waits until an element holds the text.
func (b browser) shows(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

func (b browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// placeOf scrolls to the control whose name starts so, in the dialog if that is open, and returns its middle.
func (b browser) placeOf(name string) (x, y float64) {
	b.t.Helper()
	control := fmt.Sprintf(`[...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button, textarea, summary")]
		.find((e) => (e.ariaLabel ?? e.textContent).startsWith(%q))`, name)
	b.until(control)
	return b.middleOf(control)
}

func (b browser) middleOf(element string) (x, y float64) {
	b.t.Helper()
	_, err := fmt.Sscan(b.eval(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(`+element+`)`), &x, &y)
	must(b.t, err)
	return x, y
}

// mouse gives its events their time, so that a busy machine does not change what is a double click.
func (b browser) mouse(kind input.DispatchMouseEventType, x, y float64, at time.Time) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1, Timestamp: input.TimeSinceEpoch(float64(at.UnixMilli()) / 1000),
	})
	must(b.t, err)
}

func (b browser) clickAt(x, y float64, at time.Time) {
	b.mouse(input.DispatchMouseEventTypeMousePressed, x, y, at)
	b.mouse(input.DispatchMouseEventTypeMouseReleased, x, y, at)
}

func (b browser) click(name string) {
	b.t.Helper()
	x, y := b.placeOf(name)
	b.press(kb.Shift) // a test is faster than a person, and this is no second click
	b.clickAt(x, y, time.Now())
}

// doubleClick has its second click come 300 ms after the first, and find the page changed.
func (b browser) doubleClick(name, changed string) {
	b.t.Helper()
	x, y := b.placeOf(name)
	b.press(kb.Shift)
	first := time.Now()
	b.clickAt(x, y, first)
	b.until(changed)
	b.clickAt(x, y, first.Add(300*time.Millisecond))
}

// drag goes from the middle of an element to the left, as far as x.
func (b browser) drag(selector string, toX float64) {
	x, y := b.middleOf(fmt.Sprintf("document.querySelector(%q)", selector))
	b.mouse(input.DispatchMouseEventTypeMousePressed, x, y, time.Now())
	b.mouse(input.DispatchMouseEventTypeMouseMoved, x-100, y, time.Now())
	b.mouse(input.DispatchMouseEventTypeMouseMoved, toX, y, time.Now())
	b.mouse(input.DispatchMouseEventTypeMouseReleased, toX, y, time.Now())
}

func (b browser) focused() string {
	return b.eval(`document.activeElement.getAttribute("aria-label") ?? document.activeElement.textContent`)
}

// tabTo presses Tab until the control whose name starts so has a visible focus.
func (b browser) tabTo(name string) {
	b.t.Helper()
	for range 80 {
		if b.press(kb.Tab); strings.HasPrefix(b.focused(), name) {
			b.until(`getComputedStyle(document.activeElement).outlineStyle === "solid"`)
			return
		}
	}
	b.t.Fatalf("Tab never gets to %q", name)
}

func (b browser) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

func (b browser) setColourScheme(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b.t, err)
}

// requireNoOverflow also finds what a section would hide by clipping it.
func (b browser) requireNoOverflow() {
	b.t.Helper()
	b.until(`[...document.querySelectorAll("html, section, dialog, dialog .top")].every((e) => e.scrollWidth <= e.clientWidth)`)
}

// screenshot saves the page in the folder that KELIX_SCREENSHOTS names, if any.
func (b browser) screenshot(name string) {
	if dir := os.Getenv("KELIX_SCREENSHOTS"); dir != "" {
		const asPNG = 100
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(asPNG))
		must(b.t, err)
		writeFile(b.t, filepath.Join(dir, name+".png"), string(picture))
	}
}
