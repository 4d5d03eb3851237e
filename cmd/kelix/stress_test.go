package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestNoSaveIsLost(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(".kelix/backlog.md", backlog(1, 20))
	s.start("work")
	cmd := s.command("kelix", "loop")
	must(t, cmd.Start())
	finished := make(chan error, 1)
	go func() { finished <- cmd.Wait() }()
	saves := 0
	for ; len(finished) == 0; saves++ {
		file, err := os.OpenFile(filepath.Join(s.dir, ".kelix/backlog.md"), os.O_APPEND|os.O_WRONLY, 0)
		must(t, err)
		_, err = fmt.Fprintln(file, "A thought.")
		must(t, err)
		must(t, file.Close())
		time.Sleep(25 * time.Millisecond)
	}
	must(t, <-finished)
	text := s.read(".kelix/backlog.md")
	if kept, ticks := strings.Count(text, "A thought.\n"), strings.Count(text, "[x]"); kept != saves || ticks != 20 {
		t.Errorf("the backlog has %d of %d saves, and %d of 20 ticks", kept, saves, ticks)
	}
}

func TestHugeOutput(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	if built, _ := debug.ReadBuildInfo(); slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		s.useBinary()
	}
	// The peak that wait reports would include this test's own, from before the exec.
	s.write(".kelix/kelix.toml", strings.Replace(defaultConfig, "sh check.sh", `grep VmHWM /proc/$PPID/status > "$OUT/peak"; true`, 1))
	s.start(`yes 'many words' | head -c 500000000; printf '\377\376'; head -c 70000000 /dev/zero | tr '\0' x; echo the end; work`)
	s.run(0, "kelix", "loop")
	s.read("T1.txt")

	if runtime.GOOS == "linux" {
		var peak int
		if _, err := fmt.Sscanf(s.read("../peak"), "VmHWM: %d kB", &peak); err != nil || peak > 64_000 {
			t.Errorf("the runner took %d kB (%v)", peak, err)
		}
	}
	logs, err := fs.Glob(os.DirFS(s.dir), ".git/kelix/transcripts/T1/*-agent.log")
	must(t, err)
	if log := s.read(logs[0]); len(log) > 6<<20 || !strings.HasPrefix(log, "many words") || !strings.HasSuffix(log, "the end\n") {
		t.Errorf("the transcript, of %d bytes, must keep the start and the end alone", len(log))
	}
}

func TestLongNotesReachTheAgent(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(".kelix/backlog.md", backlog(1, 1)+strings.Repeat("  one more thing to keep in mind\r\n", 10_000)+"  the last\n")
	s.start("work")
	s.run(0, "kelix", "loop")
	if prompt := s.read("../prompt.T1"); strings.Count(prompt, "one more thing") != 10_000 || !strings.Contains(prompt, "the last") {
		t.Errorf("the prompt, of %d bytes, lacks some of the notes", len(prompt))
	}
}

func TestPromptDoesNotGrow(t *testing.T) {
	t.Parallel()
	size := func(tasks int) int {
		s := newScratch(t)
		blocked := strings.ReplaceAll(backlog(2, tasks), "\n", " | status: blocked\n  diagnosis: "+strings.Repeat("why ", 40)+"\n")
		s.write(".kelix/backlog.md", backlog(1, 1)+blocked)
		s.write("check.sh", "yes 'a failure' | head -c 100000; exit 1")
		s.start("work")
		s.run(0, "kelix", "loop", "--max-iterations", "2")
		requireText(t, s.read("../prompt.T1"), "a failure")
		return len(s.read("../prompt.T1"))
	}
	if small, large := size(10), size(10_000); small > 4096 || large > 4096 {
		t.Errorf("a retry's prompt has %d bytes with 10 tasks and %d with 10,000", small, large)
	}
}
