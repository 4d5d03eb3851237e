package terminal

import (
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kelix/loop/event"
	"kelix/planning"
)

// longStep is a step that runs the project's own commands, which may take minutes.
// Its zero value is none.
type longStep struct {
	kind       event.Step
	began      time.Time
	transcript string
	due        time.Duration // when a log is next told that it still runs
}

// firstReport keeps quick commands out of a log.
const firstReport = 2 * time.Second

// then returns the step that follows. The many short trials of a proof count as one.
func (l longStep) then(e event.StepStarted, now time.Time) longStep {
	switch {
	case e.Step == event.Proof && l.kind == event.Proof:
		return l
	case e.Step == event.Proof || e.Step != event.Agent && e.Transcript != "":
		return longStep{kind: e.Step, began: now, transcript: e.Transcript, due: firstReport}
	}
	return longStep{}
}

// takeReport reports whether a log should hear of the step now. It does so less and less often.
func (l *longStep) takeReport(now time.Time) (isDue bool) {
	const shortestGap, longestGap = 30 * time.Second, 5 * time.Minute
	for l.kind != "" && now.Sub(l.began) >= l.due {
		l.due, isDue = max(shortestGap, l.due+min(l.due, longestGap)), true
	}
	return isDue
}

// lastLine returns the latest that the step has printed, or "". A transcript has no secrets.
func (l longStep) lastLine() string {
	const tailSize, longest = 4096, 120
	file, err := os.Open(l.transcript)
	if err != nil {
		return "" // the first output makes the file
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	tail := make([]byte, min(info.Size(), tailSize))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // what it missed is read the next time
	text := strings.TrimSpace(ansi.Strip(strings.ReplaceAll(string(tail[:n]), "\r", "\n")))
	return planning.OneLine(text[strings.LastIndexByte(text, '\n')+1:], longest)
}
