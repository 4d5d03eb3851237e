//go:build real

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/rogpeppe/go-internal/txtar"
)

func sampleProject(t *testing.T, name string, tools ...string) scratch {
	s := newScratch(t, tools...)
	s.useBinary()
	archive, err := txtar.ParseFile("testdata/real/" + name + ".txtar")
	must(t, err)
	for _, file := range archive.Files {
		s.write(file.Name, string(file.Data))
	}
	must(t, os.Chmod(s.out+"/bin/claude", 0o777))
	s.start("")
	return s
}

func TestRealDashboard(t *testing.T) {
	s := sampleProject(t, "dashboard")
	b := browse(t, s)
	b.shows("#lanes", "No run is at work")
	s.inBackground("loop", "--quiet")
	b.shows("#lanes", "Bash go test ./checkout")
	b.shows("#lanes", "I will lock the row first.")
	b.shows("#needs", "T8 is blocked")
	b.shows("#phases", "a customer can pay by card")
	b.shows("#timeline", "Worker 2")
	b.shows("#cost", "$")
	requireReadable(b, "running")
	answerDuringUpdates(b, s)
	decideByKeyboard(b, s)

	b.tabTo("Retry T8")
	b.press(kb.Enter)
	b.shows("#toast", "Reopened T8")
	b.tabTo("Stop")
	b.press(" ")
	b.shows("header", "stopped")
	b.press(kb.Shift + " ") // any other key ends a double press
	b.shows("#toast", "Runs may go on")
	s.run(3, "kelix", "loop", "--quiet")
	b.until(`document.querySelector('.node[aria-label^="T6: take card payments, verified"]')`)
}

// lowContrastScript lists the text whose contrast with its background is below WCAG's 4.5.
const lowContrastScript = `(() => {
	const pixel = new OffscreenCanvas(1, 1).getContext("2d");
	const light = (colour) => {
		pixel.fillStyle = colour;
		pixel.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = (e) => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	return [...document.body.querySelectorAll("*")].filter((e) => [...e.childNodes].some((n) => n.nodeValue?.trim())).filter((e) => {
		const ratio = light(getComputedStyle(e).color) / light(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map((e) => e.textContent);
})()`

func requireReadable(b browser, name string) {
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"dark", "light"} {
		b.setColourScheme(scheme)
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor")] = true
		if faint := b.eval(lowContrastScript); faint != "" {
			b.t.Errorf("hard to read in %s: %s", scheme, faint)
		}
		b.screenshot(name + "-" + scheme)
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("light and dark are both %v", backgrounds)
	}
	b.until(`[...document.querySelectorAll("button, input, select, textarea")].every((e) => e.ariaLabel || e.textContent || e.labels.length)`)
	b.resize(360, 740)
	b.requireNoOverflow()
	b.until(`[...document.querySelectorAll("button, a, summary, select, textarea")].filter((e) => e.checkVisibility()).every((e) => e.offsetHeight >= 44 && e.offsetWidth >= 24)`)
	b.screenshot(name + "-phone")
	b.resize(1280, 900)
}

func answerDuringUpdates(b browser, s scratch) {
	b.tabTo("Your answer (T7)")
	b.press("yes, they ")
	s.run(0, "kelix", "add", "wrap gifts | status: blocked")
	s.write("../go", "")
	b.shows("#lanes", "ok   shop/cart")
	b.shows("header", "idle")
	b.press("do")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.shows("#toast", "Answered T7")
	requireText(b.t, s.read(".kelix/backlog.md"), "answer: yes, they do")
}

func decideByKeyboard(b browser, s scratch) {
	b.tabTo("Diff of T6")
	b.press(kb.Enter)
	b.shows("dialog[open] .added", "+package shop")
	b.screenshot("diff")
	b.resize(360, 740)
	b.requireNoOverflow()
	b.screenshot("phone-diff")
	b.resize(1280, 900)

	s.run(0, "kelix", "reject", "T6", "once more")
	s.run(3, "kelix", "loop")
	b.shows("dialog", "T6 has changed since you opened it")
	b.tabTo("Approve T6")
	b.press(kb.Enter)
	b.shows("dialog", "T6 is no longer held as change")
	b.press(kb.Escape)
	b.shows("#needs", s.status().Tasks[5].Change)
	b.until(`!document.querySelector('#needs [aria-label="Approve T6"]')`) // that is not the diff that was read

	b.tabTo("Diff of T6")
	b.press(kb.Enter)
	b.shows("dialog[open]", "Change "+s.status().Tasks[5].Change)
	b.tabTo("Approve T6")
	b.press(kb.Enter)
	b.shows("#toast", "Approved T6")
}

func TestRealDashboardKeepsTextAsText(t *testing.T) {
	const markup = `<img src=x onerror=document.title=1><script>document.title=1</script><a href=javascript:1>x</a>`
	long := strings.Repeat("w", 300)
	s := newScratch(t)
	s.useBinary()
	s.write(".kelix/roadmap.md", "### Phase P1 — a "+markup+long+"\n- REQ-1: a "+markup+long+"\n")
	s.write(".kelix/backlog.md", "- [ ] T1: a "+markup+long+" | phase: P1 | req: REQ-1 | review: L3\n  details: "+markup+"\n- [ ] T2: ask\n- [ ] T3: talk\n")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.start(`text='` + markup + long + `'; echo "$text"; printf '\377\n\nevent: state\ndata: {}\n\n'
		case $KELIX_TASK in
		T1) echo "$text" > '<b>.txt' ;;
		T2) report "{\"status\": \"blocked\", \"question\": \"$text\"}" ;;
		T3) echo talking; until [ -e "$OUT/go" ]; do sleep 0.05; done ;;
		esac`)
	s.inBackground("loop", "--quiet")
	b := browse(t, s)
	b.shows("#lanes", "talking")
	b.shows("#needs", "question")
	b.tabTo("Diff of T1")
	b.press(kb.Enter)
	for _, part := range []string{".need:first-child", ".need:last-child", "#phases", "#graph", "#lanes", "dialog h2", "dialog .body > .log", "dialog .added"} {
		b.shows(part, markup)
	}
	b.until(`!document.querySelector("main img, dialog img, body script, a, b") && document.title.endsWith("kelix")`)
	b.resize(360, 740)
	b.requireNoOverflow()
	b.screenshot("markup")
}

func TestRealDashboardWithAThousandTasks(t *testing.T) {
	var roadmap, tasks strings.Builder
	for i := 1; i <= 1000; i++ {
		phase := (i-1)/100 + 1
		if i%100 == 1 {
			fmt.Fprintf(&roadmap, "### Phase P%d — Part %d\n- REQ-%d: part %d works\n", phase, phase, phase, phase)
		}
		fmt.Fprintf(&tasks, "- [ ] T%d: write file %d | phase: P%d | req: REQ-%d", i, i, phase, phase)
		if i > 10 {
			fmt.Fprintf(&tasks, " | deps: T%d", i-10)
		}
		if i > 20 && i%7 == 0 {
			fmt.Fprintf(&tasks, ", T%d", i-12)
		}
		tasks.WriteString("\n")
	}
	s := newScratch(t)
	s.useBinary()
	s.write(".kelix/roadmap.md", roadmap.String())
	s.write(".kelix/backlog.md", tasks.String())
	s.start("work")
	b := browse(t, s)
	b.until(`document.querySelectorAll(".node").length === 1000`)
	b.tabTo("T1: ")
	b.press(kb.ArrowDown)
	s.run(0, "kelix", "loop", "--max-iterations", "12", "--workers", "3")
	b.shows("header", "12 of 1000")
	requireText(t, b.focused(), "T2: write file 2, verified")
	b.screenshot("thousand")
	b.press(kb.End + kb.Enter)
	b.shows("dialog[open] h2", "T1000")
	b.press(kb.Escape + kb.Tab)
	requireText(t, b.focused(), "attempt 1: landed") // the whole graph is one stop
	b.tabTo("Find tasks")
	b.press("file 777")
	b.until(`document.querySelectorAll(".node").length === 1`)
	b.press(strings.Repeat(kb.Backspace, 8))
	b.tabTo("✓12 verified")
	b.press(kb.Enter)
	b.until(`document.querySelectorAll(".node").length === 12`)
	b.press(kb.Enter)
	b.resize(360, 740)
	b.requireNoOverflow()
}
