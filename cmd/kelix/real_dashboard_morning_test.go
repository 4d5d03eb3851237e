//go:build real

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"kelix/internal/forge/standin"
)

func TestRealDashboardRanksTheNight(t *testing.T) {
	s := sampleProject(t, "morning", "node")
	s.run(3, "kelix", "loop", "--quiet")
	b := browse(t, s)
	for part, want := range map[string]string{"#needs": "T6 T7", "#look": "T4 T5 T3", "#clean": "T1 T2"} {
		if got := b.eval(`[...document.querySelectorAll("` + part + ` li[data-key]")].map((row) => row.dataset.key).join(" ")`); got != want {
			t.Errorf("%s has %s, want %s", part, got, want)
		}
	}
	b.shows("#look", "a large code makes the total negative")
	b.shows("#look", "not proved")
	b.shows("#spend", "the last tick was")
	b.until(`document.querySelector("#spend").getBoundingClientRect().bottom < innerHeight`)
	requireReadable(b, "morning")

	b.click("Open REQ-2")
	b.shows("dialog[open]", "large orders ship free")
	b.screenshot("requirement")
	b.click("Diff of commit")
	b.shows(`dialog [data-line="2"] + .mark`, "missed mutant, shipping.js:2")
	requireReadable(b, "mutant")
	b.press(kb.Escape)
	b.click("Diff of T4")
	b.shows(`dialog [data-line="2"] + .mark`, "a large code makes the total negative")
	b.screenshot("finding")

	b.drag("dialog .causes li", 20)
	b.until(`document.querySelector("dialog").open && String(getSelection())`)
	b.tabTo("What has to change")
	b.press("stop at zero")
	b.click("Send back T4")
	b.shows("#needs .decided", "stop at zero")
	b.shows("#look", "its code is still on the branch")

	b.tabTo("Find tasks")
	b.press("CAFE" + kb.Enter)
	b.shows("dialog[open] h2", "T5")
	b.eval("history.back()")
	b.until(`!document.querySelector("dialog").open && document.activeElement.id === "find"`)

	b.eval(`(span.value = "all", span.dispatchEvent(new Event("change")))`)
	s.run(0, "kelix", "stop")
	b.shows("#needs li", "runs are stopped")
}

func TestRealDashboardTakesADoubleClickAsOne(t *testing.T) {
	s := newScratch(t)
	s.useBinary()
	s.write(".kelix/backlog.md", "- [ ] T1: a | review: L3\n- [ ] T2: b | review: L3\n- [ ] T3: c | review: L3\n- [ ] T4: d | status: blocked\n- [ ] T5: e | status: blocked\n"+
		"- [ ] T6: f | deps: T99\n")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.start(`echo $$ >> $KELIX_TASK.txt`)
	s.run(3, "kelix", "loop")
	b := browse(t, s)
	b.until(`document.querySelector('[aria-label="Retry T5"]') && !document.querySelector('[aria-label="Retry T6"]')`)
	b.doubleClick("Approve T1", `document.querySelector(".decided")`)
	b.until(`document.activeElement.dataset.key === "T2"`)
	b.doubleClick("Retry T4", `!document.querySelector('[aria-label="Retry T4"]')`)
	b.doubleClick("Stop", `document.querySelector("header .run").textContent.includes("Resume")`)
	b.click("Diff of T2")
	b.shows("dialog[open]", "which waits for you")
	b.doubleClick("Close", `!document.querySelector("dialog").open`) // Resume is behind it

	b.click("Reason to reject (T2)")
	b.press("too long" + kb.Enter + "verify: false")
	b.click("Reject T2")
	b.shows(`.decided [data-key="T2"]`, "rejected its last change: too long\nverify: false")
	b.shows(`.decided [data-key="T1"] .badge`, "approved")
	requireStates(s, "T1=ready T2=ready T3=held T4=ready T5=blocked T6=blocked")
	if !s.status().Stopped {
		t.Error("a second click has undone Stop")
	}
	requireReadable(b, "decided")

	b.click("Advice for a retry (T5)")
	b.press("use the cache")
	b.click("Reply T5")
	b.shows("#toast", "Answered T5")
	s.run(0, "kelix", "resume")
	s.run(3, "kelix", "loop")
	requireText(t, s.read("../prompt.T2"), "too long\nverify: false")
	b.until(`document.querySelector('[aria-label="Diff of T2"]') && !document.querySelector('#needs [aria-label="Approve T2"]')`)
}

func TestRealDashboardWithAwkwardContent(t *testing.T) {
	const printed = `{"type":"error","message":"no such column","line":7}`
	question := strings.Repeat("Which of these is it to be? ", 80) + "The last?"
	s := newScratch(t)
	s.useBinary()
	s.write(".kelix/backlog.md", "- [ ] T1: generate | review: L3\n- [ ] T2: ask\n- [ ] T3: fail | attempts: 2\n")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.write("../question", question)
	s.write("check.sh", `[ -e broken ] || exit 0; echo '`+printed+`'; seq 5; exit 1`)
	s.start(`case $KELIX_TASK in
		T1) seq 100000 > a.txt; for i in $(seq 300); do seq 50 > part$i.txt; done; echo end > zebra.txt ;;
		T2) report "{\"status\": \"blocked\", \"question\": \"$(cat "$OUT/question")\"}" ;;
		T3) echo $$ > broken ;;
		esac`)
	s.run(3, "kelix", "loop")
	b := browse(t, s)
	b.shows("#needs", question)

	b.click("Open T3")
	b.shows("dialog .body > :first-child", "the last, failed")
	b.shows("dialog .body > :nth-child(2)", printed)
	b.until(`document.querySelector("dialog").textContent.split("no such column").length === 2`)
	b.until(`document.querySelector("dialog").innerText.split("the last, failed").length === 2`)
	b.screenshot("failed")
	b.press(kb.Escape)

	b.click("Diff of T1")
	b.until(`document.querySelectorAll("dialog .diff summary").length === 302 && document.querySelectorAll("dialog .added").length <= 1000`)
	b.shows("dialog .diff .file:last-child", "zebra.txt")
	b.screenshot("large")
	requireText(t, s.run(0, strings.Fields(b.eval(`document.querySelector("dialog .command").textContent`))...), "+100000")
	b.click("a.txt")
	b.click("Show more lines")
	b.shows("dialog .diff .file", "+1500")
	b.press(kb.Escape)

	b.click("Your answer (T2)")
	b.press("the first")
	s.write("../question", "Red or blue?")
	s.run(0, "kelix", "reopen", "T2")
	b.until(`!document.querySelector('[aria-label="Answer T2"]')`)
	s.run(3, "kelix", "loop")
	b.shows("#needs", "T2 has changed since you began to type")
	b.click("Answer T2")
	b.shows("#toast", "the answer is stale")
	requireStates(s, "T1=held T2=blocked T3=blocked")
	b.click("Your answer (T2)")
	b.click("Answer T2")
	b.shows("#toast", "Answered T2")
	requireText(t, s.read(".kelix/backlog.md"), "Red or blue?\n  answer: the first")
}

func TestRealDashboardLinksToARequest(t *testing.T) {
	s, host := newHostedScratch(t, "gitea", defaultConfig)
	s.write(".kelix/kelix.toml", defaultConfig+fmt.Sprintf("[forge]\nkind = 'gitea'\nurl = %q\nrepo = %q\n", host.URL, standin.Repo))
	s.run(0, "sh", "-c", "git commit -qam forge; git push -q origin main")
	s.env = append(s.env, "KELIX_FORGE_TOKEN="+standin.Token)
	s.useBinary()
	s.run(0, "kelix", "loop")
	b := browse(t, s)
	b.until(`document.querySelector('#needs [data-key="T1"] a').href === ` + encoded(s.status().Tasks[0].Request))
	b.click("Open T1")
	b.until(`document.querySelector("dialog[open] a") && !document.querySelector('[data-action="approve"]')`)
	b.screenshot("request")
}
