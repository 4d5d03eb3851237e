package agent

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"kelix/adapters/agent/stream"
	"kelix/loop/site"
)

// linger is how long an agent may stay after its final result.
const linger = 3 * time.Second

// listener follows a running agent's output.
type listener struct {
	job site.Job

	mutex     sync.Mutex
	report    stream.Report
	lastEvent time.Time
	text      lastLines // all that is not an event
	stopped   bool      // by the job, before it had finished
	fresh     bool      // text has grown since the last poll
}

// lines returns a writer that hands each line to a reader, which may be nil.
func (l *listener) lines(read stream.Reader) *lineWriter {
	return &lineWriter{listener: l, read: read}
}

type lineWriter struct {
	*listener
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

func (l *listener) addText(p []byte) {
	_, _ = l.text.Write(p) // it never fails
	l.fresh = l.fresh || len(p) > 0
}

// poll reports whether the agent is to be ended.
func (l *listener) poll() bool {
	progress, final, lingering := l.news()
	l.stopped = !l.job.Progress(progress) && !final
	return lingering || l.stopped
}

// news takes what the agent has shown since it was last asked.
func (l *listener) news() (progress site.Progress, final, lingering bool) {
	const mostAtOnce = 5
	l.mutex.Lock()
	defer l.mutex.Unlock()
	progress.Usage, progress.Context = l.report.Usage, l.report.Context
	for _, activity := range l.report.Activity[max(0, len(l.report.Activity)-mostAtOnce):] {
		progress.Tools = append(progress.Tools, strings.ReplaceAll(activity, l.job.Dir+"/", ""))
	}
	if l.fresh && l.report.Events == 0 {
		// Half a line may hold half a secret, which could not be scrubbed.
		progress.Said = (&lastLines{l.text.tail[:bytes.LastIndexAny(l.text.tail, "\r\n")+1]}).last()
	}
	l.report.Activity, l.fresh = nil, false
	return progress, l.report.Final, l.report.Final && time.Since(l.lastEvent) > linger
}
