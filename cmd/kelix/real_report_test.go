//go:build real

package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestRealReportOnAPhone(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/roadmap.md", "## Phase P1\n- REQ-1: "+strings.Repeat("long", 40)+"\n")
	s.write(".kelix/backlog.md", "- [ ] T1: "+strings.Repeat("wide", 40)+" | phase: P1 | req: REQ-1\n")
	s.start("work; printf '%0300d\\n' 0 > wide.txt")
	s.run(0, "kelix", "loop")
	s.run(0, "sh", "-c", `kelix report --format html > "$OUT/report.html"`)

	b := browser{t, startChromium(t)}
	b.resize(320, 700)
	b.do(chromedp.Navigate("file://" + s.out + "/report.html"))
	b.eval(`document.querySelector("a[href^='#diff-']").click()`)
	b.until(`document.querySelector("details").open`)
	b.shows(".patch", "wide.txt")
	b.requireNoOverflow()
	b.screenshot("report-phone")
}
