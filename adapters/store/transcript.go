package store

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"kelix/loop"
	"kelix/loop/branch"
)

// A transcript keeps this much of the start and of the end of the output.
const (
	keptStart = 4 << 20
	keptEnd   = 1 << 20
	// excerptPart is how much of each is also handed back.
	excerptPart = 8 << 10
)

type transcript struct {
	path  string
	file  *os.File // opened by the first output
	size  int64
	start []byte
	end   []byte
}

// Transcript returns a new transcript for one step of a task or a gate.
func (s Store) Transcript(subject, step string) loop.Transcript {
	name := fmt.Sprintf("%s-%s.log", time.Now().UTC().Format("20060102T150405.000"), step)
	return &transcript{path: s.path("transcripts", branch.Escape(subject), name)}
}

// Write never fails: without a file there is still the excerpt.
func (t *transcript) Write(p []byte) (int, error) {
	if t.size == 0 && len(p) > 0 && os.MkdirAll(filepath.Dir(t.path), 0o700) == nil {
		t.file, _ = os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if room := keptStart - t.size; room > 0 && t.file != nil {
		_, _ = t.file.Write(p[:min(room, int64(len(p)))])
	}
	t.start = append(t.start, p[:min(excerptPart-len(t.start), len(p))]...)
	if len(t.end) > 2*keptEnd {
		t.end = append(t.end[:0], last(t.end, keptEnd)...)
	}
	t.end = append(t.end, p...)
	t.size += int64(len(p))
	return len(p), nil
}

func last(data []byte, n int64) []byte { return data[max(0, int64(len(data))-n):] }

func (t *transcript) Finish() (excerpt, path string) {
	excerpt = string(t.start) + t.rest(excerptPart, excerptPart)
	if t.file == nil {
		return excerpt, ""
	}
	defer t.file.Close()
	_, _ = t.file.WriteString(t.rest(keptStart, keptEnd)) // as in Write
	return excerpt, t.path
}

// rest returns at most limit bytes of the end of what follows an offset.
func (t *transcript) rest(offset, limit int64) string {
	if cut := t.size - offset - limit; cut > 0 {
		return fmt.Sprintf("\n[... %d bytes cut ...]\n%s", cut, last(t.end, limit))
	}
	return string(last(t.end, max(0, t.size-offset)))
}
