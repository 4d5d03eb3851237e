package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"kelix/adapters/git"
	"kelix/loop/site"
)

const sleeper = `sleep 300 & echo $! > "$OUT/child"; wait`

func TestLostWorker(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "silent": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			r := newFixture(t, "")
			r.silence = 2 * time.Second
			s, w := r.ready(`echo $$ > "$OUT/worker"; exec ` + onNode)
			job := r.job(w, sleeper)
			job.Progress = func(site.Progress) bool {
				if r.pid("child") != 0 {
					_ = syscall.Kill(r.pid("worker"), signal)
				}
				return true
			}
			_, err := s.RunAgent(t.Context(), job)
			equal(t, strings.Contains(requireLost(t, err).Cause, "silent"), name == "silent")
			equal(t, alive(r.pid("worker")) || alive(r.pid("child")), false)

			check := s.Worktree("check")
			must(t, check.Prepare(r.tip(), nil))
			equal(t, r.run(s, check, "cat a.txt"), "one")
			_, snapshotErr := w.Snapshot()
			_, runErr := s.Run(t.Context(), command(w, "true"))
			_, planErr := w.Plan()
			for _, err := range []error{snapshotErr, runErr, planErr, w.Restore(), w.PutPlan(nil)} {
				_ = requireLost(t, err)
			}
		})
	}
}

func TestLauncherThatFails(t *testing.T) {
	r := newFixture(t, "")
	greeting := fmt.Sprintf("echo %s %d; ", workerGreeting, protocol)
	for launcher, want := range map[string]string{
		"echo no route >&2; exit 255;":                        "exited with status 255\nno route",
		"yes":                                                 "no greeting",
		greeting + "echo 'a b'; sleep 300;":                   "no message",
		greeting + "echo .AwQF/w==; sleep 300;":               "cannot be read",
		greeting + "cat /dev/zero;":                           "too long",
		greeting + "yes +" + strings.Repeat("A", 40000) + ";": "too large",
	} {
		lost := requireLost(t, r.open(t.Context(), launcher, 1).Worktree("agent").Prepare(r.tip(), nil))
		if _, got, _ := strings.Cut(lost.Cause+"\n"+lost.Output, "` "); !strings.Contains(got, want) {
			t.Errorf("got %.200q, want %q", got, want)
		}
	}
}

func TestWaitInAQueueIsInterrupted(t *testing.T) {
	r := newFixture(t, "")
	ctx, cancel := context.WithCancelCause(t.Context())
	s, state, ended := r.open(ctx, sleeper+";", 1), r.tip(), make(chan error)
	go func() { ended <- s.Worktree("agent").Prepare(state, nil) }()
	eventually(t, "the launcher runs", func() bool { return r.pid("child") != 0 })
	interrupt := errors.New("interrupted")
	cancel(interrupt)
	equal(t, <-ended, interrupt)
	equal(t, alive(r.pid("child")), false)
}

// unsupervised starts a worker with a sleeping command, out of reach of any
// launcher's supervisor, as on another machine.
func (f *fixture) unsupervised() (worker *exec.Cmd, stdin io.Closer, l *link) {
	worker = exec.Command("sh", "-c", "exec "+commandLine(onNode))
	to, err := worker.StdinPipe()
	must(f.t, err)
	from, err := worker.StdoutPipe()
	must(f.t, err)
	must(f.t, worker.Start())
	f.t.Cleanup(func() { _, _ = to.Close(), worker.Wait() })
	_, err = fmt.Fprintln(to, coordinatorGreeting, protocol)
	must(f.t, err)
	reader := bufio.NewReaderSize(from, longestLine)
	_, err = reader.Discard(len(fmt.Sprintf("\n%s %d\n", workerGreeting, protocol)))
	must(f.t, err)
	location, err := git.Locate(f.repo)
	must(f.t, err)
	origin, err := git.Open(location, "").Origin(f.tip().Head)
	must(f.t, err)
	l = newLink(f.t.Context(), reader, to, 2*time.Second)
	must(f.t, l.send(message{Kind: askOpen, Opening: openRequest{origin, 7, 2 * time.Second}}))
	must(f.t, l.send(message{Kind: askRun, Command: site.Command{Args: []string{"sh", "-c", sleeper}, Timeout: time.Minute}}))
	eventually(f.t, "the command runs", func() bool { return f.pid("child") != 0 })
	return worker, to, l
}

func TestWorkerEndsItsProcesses(t *testing.T) {
	for _, how := range []string{"stdin closes", "heartbeats stop", "a later worker starts"} {
		t.Run(how, func(t *testing.T) {
			r := newFixture(t, "")
			worker, stdin, l := r.unsupervised()
			switch how {
			case "stdin closes":
				must(t, stdin.Close())
			case "heartbeats stop":
				l.disconnect(nil)
			default:
				must(t, worker.Process.Signal(os.Kill))
				_ = worker.Wait() // it reports the kill
				equal(t, alive(r.pid("child")), true)
				r.ready(onNode)
			}
			eventually(t, "both have ended", func() bool { return !alive(r.pid("child")) && !alive(worker.Process.Pid) })
		})
	}
}
