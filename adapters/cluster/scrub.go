package cluster

import (
	"bytes"
	"io"

	"kelix/loop/secret"
)

// scrubber passes output on by whole lines, since a write may end inside a secret.
type scrubber struct {
	secrets secret.Set
	to      io.Writer
	pending []byte
}

// Write never fails: once the coordinator is gone, the process is ended anyway.
func (s *scrubber) Write(p []byte) (int, error) {
	const longestSecret = 8 << 10
	s.pending = append(s.pending, p...)
	switch end := bytes.LastIndexByte(s.pending, '\n') + 1; {
	case len(s.pending) < 8*longestSecret && secret.InsideKey(s.pending):
	case end > 0:
		s.forward(s.secrets.Scrub(string(s.pending[:end])))
		s.pending = append(s.pending[:0], s.pending[end:]...)
	case len(s.pending) > 16*longestSecret:
		text := s.secrets.Scrub(string(s.pending))
		held := max(0, len(text)-longestSecret)
		s.forward(text[:held])
		s.pending = append(s.pending[:0], text[held:]...)
	}
	return len(p), nil
}

func (s *scrubber) flush() {
	s.forward(s.secrets.Scrub(string(s.pending)))
	s.pending = nil
}

func (s *scrubber) forward(text string) {
	if text != "" {
		_, _ = io.WriteString(s.to, text) // as in Write
	}
}
