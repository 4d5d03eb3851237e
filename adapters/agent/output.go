package agent

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"kelix/adapters/agent/stream"
	"kelix/loop/site"
)

// exitGrace is how long an agent may stay after its final result.
const exitGrace = 3 * time.Second

// outputWatcher follows a running agent's output.
type outputWatcher struct {
	job         site.Job
	loginPrompt string // the preset's

	mutex      sync.Mutex
	report     stream.Report
	lastEvent  time.Time
	text       lastLines // all that is not an event
	stopped    bool      // by the job, before it had finished
	hasNewText bool      // text has grown since the last poll
}

// lines returns a writer that hands each line to a reader, which may be nil.
func (w *outputWatcher) lines(read stream.Reader) *lineWriter {
	return &lineWriter{outputWatcher: w, read: read}
}

type lineWriter struct {
	*outputWatcher
	read    stream.Reader
	pending []byte
	skip    bool // the rest of a line that is too long to be read
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const longestLine = 4 << 20
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, _ = w.job.Output.Write(p) // a transcript takes anything
	if w.read == nil {
		w.addText(p)
		return len(p), nil
	}
	for part := range bytes.Lines(p) {
		if w.skip = w.skip || len(w.pending)+len(part) > longestLine; w.skip {
			w.pending = w.pending[:0]
		} else {
			w.pending = append(w.pending, part...)
		}
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 && w.read(w.pending, &w.report) {
		w.report.Events++
		w.lastEvent = time.Now()
	} else if !bytes.HasPrefix(w.pending, []byte("{")) {
		w.addText(w.pending)
	}
	w.pending, w.skip = w.pending[:0], false
}

func (w *outputWatcher) addText(p []byte) {
	_, _ = w.text.Write(p) // it never fails
	w.hasNewText = w.hasNewText || len(p) > 0
}

// poll reports whether the agent is to be ended.
func (w *outputWatcher) poll() bool {
	progress, final, lingering := w.takeProgress()
	w.stopped = !w.job.Progress(progress) && !final
	return lingering || w.stopped || w.awaitsLogin()
}

func (w *outputWatcher) awaitsLogin() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.loginPrompt != "" && w.report.Events == 0 && bytes.Contains(w.text.tail, []byte(w.loginPrompt))
}

// takeProgress takes what the agent has shown since it was last asked.
func (w *outputWatcher) takeProgress() (progress site.Progress, final, lingering bool) {
	const mostAtOnce = 5
	w.mutex.Lock()
	defer w.mutex.Unlock()
	progress.Usage, progress.Context = w.report.UsageAt(w.job.Config.Price), w.report.Context
	for _, activity := range w.report.Activity[max(0, len(w.report.Activity)-mostAtOnce):] {
		progress.Tools = append(progress.Tools, strings.ReplaceAll(activity, w.job.Dir+"/", ""))
	}
	if w.hasNewText && w.report.Events == 0 {
		// Half a line may hold half a secret, which could not be scrubbed.
		progress.Said = (&lastLines{w.text.tail[:bytes.LastIndexAny(w.text.tail, "\r\n")+1]}).last()
	}
	w.report.Activity, w.hasNewText = nil, false
	return progress, w.report.Final, w.report.Final && time.Since(w.lastEvent) > exitGrace
}
