package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"kelix/loop/branch"
	"kelix/loop/project"
	"kelix/loop/secret"
)

const transcriptsDir = "transcripts"

const (
	// A transcript keeps this much of the start and of the end of the output.
	keptStart = 4 << 20
	keptEnd   = 1 << 20
	// excerptPart is how much of each is also handed back.
	excerptPart = 8 << 10
	// overlap is more than any secret's length, so that no cut splits one unseen.
	overlap = 8 << 10
)

// transcript scrubs only what it keeps, so a flood of output costs no more
// than a trickle.
type transcript struct {
	path    string
	secrets secret.Set
	file    *os.File // opened by the first output
	pending []byte   // not yet scrubbed
	cut     int
	written int
	start   string // of what was written
	end     string
}

// Transcript returns a new transcript for one step of a task or a gate.
func (s Store) Transcript(subject, step string) project.Transcript {
	name := fmt.Sprintf("%s-%s.log", time.Now().UTC().Format("20060102T150405.000000"), step)
	return &transcript{path: s.path(transcriptsDir, branch.Escape(subject), name), secrets: s.Secrets}
}

// ReadTranscript returns "" for one that has been pruned. It finds one by the
// end of its path, since the repository may have moved.
func (s Store) ReadTranscript(path string) string {
	data, _ := os.ReadFile(s.path(transcriptsDir, filepath.Base(filepath.Dir(path)), filepath.Base(path)))
	return string(data)
}

func (t *transcript) Path() string { return t.path }

// Write never fails: without a file there is still the excerpt.
func (t *transcript) Write(p []byte) (int, error) {
	t.pending = append(t.pending, p...)
	switch whole := bytes.LastIndexByte(p, '\n'); {
	case t.written >= keptStart:
		if extra := len(t.pending) - keptEnd - overlap; extra > keptEnd {
			t.pending, t.cut = append(t.pending[:0], t.pending[extra:]...), t.cut+extra
		}
	case len(t.pending) < 2*overlap && secret.InsideKey(t.pending):
	case whole >= 0:
		whole += len(t.pending) - len(p) + 1
		t.keep(t.secrets.Scrub(string(t.pending[:whole])))
		t.pending = append(t.pending[:0], t.pending[whole:]...)
	case len(t.pending) > 16*overlap:
		text := t.secrets.Scrub(string(t.pending))
		held := max(0, len(text)-overlap)
		t.keep(text[:held])
		t.pending = append(t.pending[:0], text[held:]...)
	}
	return len(p), nil
}

func (t *transcript) keep(text string) {
	if text == "" {
		return
	}
	if t.written == 0 && os.MkdirAll(filepath.Dir(t.path), 0o700) == nil {
		t.file, _ = os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	_, _ = t.file.WriteString(text) // as in Write
	t.written += len(text)
	n := min(excerptPart-len(t.start), len(text))
	t.start, t.end = t.start+text[:n], last(t.end+last(text[n:], excerptPart), excerptPart)
}

func last[T string | []byte](data T, n int) T { return data[max(0, len(data)-n):] }

func (t *transcript) Finish() (excerpt, path string) {
	rest := t.secrets.Scrub(string(t.pending))
	if t.cut > 0 {
		skipped := max(min(overlap, len(rest)), len(rest)-keptEnd)
		rest = fmt.Sprintf("\n[... %d bytes cut ...]\n%s", t.cut+skipped, rest[skipped:])
	}
	t.keep(rest)
	if excerpt = t.start + t.end; t.written > 2*excerptPart {
		excerpt = t.start + "\n[...]\n" + t.end
	}
	if t.file == nil {
		return excerpt, ""
	}
	t.file.Close()
	return excerpt, t.path
}
