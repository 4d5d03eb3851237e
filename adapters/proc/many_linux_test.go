package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"kelix/loop/site"
)

// The ways in which a process is left behind, by what still ties it to its job.
const (
	byMark    = `(setsid sh -c 'echo $$ > pid; exec sleep 300' &)`
	bySession = `(env -i /bin/sh -c 'echo $$ > pid; exec /bin/sleep 300' &)`
	byNothing = `(setsid env -i /bin/sh -c 'echo $$ > pid; exec /bin/sleep 300' &)`
)

// leaver is a job that has left a process behind, and runs until it is finished.
type leaver struct {
	left   identity
	finish func()
}

func startLeaver(t *testing.T, s *Supervisor, script string) leaver {
	t.Helper()
	dir := t.TempDir()
	var job sync.WaitGroup
	job.Go(func() {
		args := []string{"/bin/sh", "-c", script + "; touch ready; until [ -e finish ]; do sleep 0.02; done"}
		if _, err := s.Run(context.Background(), site.Command{Args: args, Dir: dir, Timeout: time.Minute}); err != nil {
			t.Error(err)
		}
	})
	finish := func() {
		if err := os.WriteFile(filepath.Join(dir, "finish"), nil, 0o600); err != nil {
			t.Error(err)
		}
		job.Wait()
	}
	t.Cleanup(finish)
	awaitFile(t, filepath.Join(dir, "ready"), "")
	return leaver{awaitProcess(t, dir), finish}
}

func awaitFile(t *testing.T, path, suffix string) string {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if data, err := os.ReadFile(path); err == nil && strings.HasSuffix(string(data), suffix) {
			return strings.TrimSpace(string(data))
		}
	}
	t.Fatalf("%s was not written", path)
	return ""
}

func awaitProcess(t *testing.T, dir string) identity {
	t.Helper()
	pid, _ := strconv.Atoi(awaitFile(t, filepath.Join(dir, "pid"), "\n"))
	return identify(pid)
}

func (id identity) lives() bool {
	p, ok := inspect(id.PID)
	return ok && p.identity == id && !p.zombie
}

func TestJobEndsOnlyItsOwn(t *testing.T) {
	for _, own := range []string{byMark, bySession} {
		for _, other := range []string{byMark, bySession, byNothing} {
			s := NewSupervisor("")
			first, second := startLeaver(t, s, own), startLeaver(t, s, other)
			third := startLeaver(t, s, own)
			first.finish()
			third.finish()
			if first.left.lives() || third.left.lives() || !second.left.lives() {
				t.Errorf("%s beside %s: alive are %v, %v, %v", own, other, first.left.lives(), second.left.lives(), third.left.lives())
			}
			if second.finish(); second.left.lives() {
				t.Errorf("%s outlived its job", other)
			}
		}
	}
}

func TestJobsThatEndTogetherLeaveNothing(t *testing.T) {
	s := NewSupervisor("")
	var all []leaver
	for range 8 {
		all = append(all, startLeaver(t, s, byNothing))
	}
	var finishing sync.WaitGroup
	for _, job := range all {
		finishing.Go(job.finish)
	}
	finishing.Wait()
	for i, job := range all {
		if job.left.lives() {
			t.Errorf("job %d left a process", i)
		}
	}
}

func TestDaemonOfAToolIsSpared(t *testing.T) {
	job, dir := startLeaver(t, NewSupervisor(""), byMark), t.TempDir()
	if _, err := Capture(Tool{Args: []string{"/bin/sh", "-c", byMark + " > /dev/null 2>&1"}, Dir: dir}); err != nil {
		t.Fatal(err)
	}
	daemon := processTree{leader: awaitProcess(t, dir), mark: "none"}
	defer daemon.end()
	if job.finish(); !daemon.leader.lives() {
		t.Error("the job ended a tool's daemon")
	}
}

func TestRecordHoldsEveryJob(t *testing.T) {
	path := filepath.Join(t.TempDir(), "processes")
	s := NewSupervisor(path)
	_, release, err := s.Recover()
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	var all []leaver
	for range 4 {
		all = append(all, startLeaver(t, s, `echo $$ > pid; exec env -i /bin/sh -c ': > ready; exec /bin/sleep 300'`))
	}
	// A job may be ready before its supervisor has recorded it.
	for deadline := time.Now().Add(30 * time.Second); s.Leftovers() < len(all) && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	ended, releaseNext, err := NewSupervisor(path).Recover()
	if err != nil {
		t.Fatal(err)
	}
	defer releaseNext()
	if ended != len(all) {
		t.Errorf("ended %d, want %d", ended, len(all))
	}
}

func BenchmarkJobBesideOthers(b *testing.B) {
	for _, others := range []int{0, 32} {
		b.Run(fmt.Sprint(others), func(b *testing.B) {
			s := NewSupervisor("")
			ctx, cancel := context.WithCancel(b.Context())
			var jobs sync.WaitGroup
			for range others {
				jobs.Go(func() { _, _ = s.Run(ctx, site.Command{Args: []string{"sleep", "300"}, Timeout: time.Hour}) })
			}
			for b.Loop() {
				_, _ = s.Run(ctx, site.Command{Args: []string{"true"}, Timeout: time.Hour})
			}
			cancel()
			jobs.Wait()
		})
	}
}
