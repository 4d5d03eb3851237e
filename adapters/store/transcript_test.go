package store

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"kelix/loop/secret"
)

func TestNoCutExposesASecret(t *testing.T) {
	const value = "QUITE-A-LONG-VALUE"
	s := Store{Dir: t.TempDir(), Secrets: secret.From([]string{"A_TOKEN=" + value})}
	for _, separator := range []string{"\n", " "} {
		transcript := s.Transcript("T1", "agent")
		for piece := range slices.Chunk([]byte(strings.Repeat(value+separator, 800_000)), 9973) {
			_, _ = transcript.Write(piece)
		}
		excerpt, path := transcript.Finish()
		kept := s.ReadTranscript(path)
		if strings.ContainsAny(kept+excerpt, value) || !strings.Contains(kept, "bytes cut") || len(excerpt) > 20<<10 {
			t.Errorf("with %q, of %d bytes kept: a part of the secret is left, or nothing was cut", separator, len(kept))
		}
	}
}

func TestKeyPrintedLineByLine(t *testing.T) {
	transcript := Store{Dir: t.TempDir()}.Transcript("T1", "agent")
	const kind = "RSA PRIVATE KEY-----\n"
	for line := range strings.Lines("-----BEGIN " + kind + "Proc-Type: 4\nAAAA\n-----END " + kind + "after\n") {
		_, _ = transcript.Write([]byte(line))
	}
	if excerpt, _ := transcript.Finish(); excerpt != "[redacted]\nafter\n" {
		t.Errorf("got %q", excerpt)
	}
}

func TestPrune(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	var paths []string
	for age := range 4 {
		transcript := s.Transcript("T"+strings.Repeat("1", age), "agent")
		_, _ = transcript.Write(make([]byte, 100))
		_, path := transcript.Finish()
		if err := os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -10*age)); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	for _, c := range []struct{ room, left int }{{1000, 3}, {250, 2}} {
		s.Prune(time.Now().AddDate(0, 0, -25), int64(c.room))
		for i, path := range paths {
			if exists := s.ReadTranscript(path) != ""; exists != (i < c.left) {
				t.Errorf("with room for %d bytes, transcript %d exists: %t", c.room, i, exists)
			}
		}
	}
}
