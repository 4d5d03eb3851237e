package main

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"kelix/planning"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.env = append(s.env, "TERM=xterm")
	// An agent that could reach the terminal would wait here for ever.
	s.start(`(read -r answer < /dev/tty) 2> /dev/null; echo thinking; until [ -e "$OUT/go" ]; do sleep 0.02; done; work`)
	cmd := s.command("kelix", "loop")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	defer terminal.Close()

	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop() // which fails the reading

	live := regexp.MustCompile(`T1: attempt 1 of 3  0:\d[1-9]  agent: thinking  write file 1`)
	screen := bufio.NewReader(terminal)
	for line := ""; !live.MatchString(line); line = ansi.Strip(line) {
		line, err = screen.ReadString('\r')
		must(t, err)
	}
	s.write("../go", "")
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	must(t, cmd.Wait())
	requireText(t, string(rest), "\x1b[32m")
	requireText(t, ansi.Strip(string(rest)), "T1 landed", "Landed 1 task on main: T1", "Next: kelix status")
}

func TestTheDoctorShowsWhatACheckPrints(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.env = append(s.env, "TERM=xterm")
	s.write("check.sh", `echo "12 tests done"; until [ -e "$OUT/go" ]; do sleep 0.02; done`)
	s.start("")
	cmd := s.command("kelix", "doctor")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()

	screen := bufio.NewReader(terminal)
	for line := ""; !strings.Contains(line, "check sh check.sh  12 tests done"); line = ansi.Strip(line) {
		line, err = screen.ReadString('\r')
		must(t, err)
	}
	s.write("../go", "")
	rest, _ := io.ReadAll(screen)
	must(t, cmd.Wait())
	requireText(t, ansi.Strip(string(rest)), "pass on the tip")
}

// runOnTerminal runs a command on a terminal, and types each answer once its
// question has appeared. It returns all that was shown.
func (s scratch) runOnTerminal(args []string, questionsAndAnswers ...string) string {
	cmd := s.command(args...)
	terminal, err := pty.Start(cmd)
	must(s.tb, err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()
	screen, shown := bufio.NewReader(terminal), ""
	for pair := range slices.Chunk(questionsAndAnswers, 2) {
		for from := len(shown); !strings.Contains(shown[from:], pair[0]); {
			b, err := screen.ReadByte()
			if err != nil {
				s.tb.Fatalf("never asked %q:\n%s", pair[0], shown)
			}
			shown += string([]byte{b})
		}
		_, err = terminal.WriteString(pair[1] + "\n")
		must(s.tb, err)
	}
	rest, _ := io.ReadAll(screen)
	if err := cmd.Wait(); err != nil {
		s.tb.Fatalf("%v:\n%s%s", err, shown, rest)
	}
	return ansi.Strip(shown + string(rest))
}

func TestAskingTheOwner(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	must(t, os.CopyFS(s.dir, os.DirFS("../../examples/greeter")))
	s.write(".kelix/backlog.md", "")
	s.start("")
	s.runOnTerminal([]string{"kelix", "start"}, "want to build?", "greet people", "recommendation:", "2", "Run this plan?", "what", "Run this plan?", "y")
	requireText(t, s.read(".kelix/phases/P1/CONTEXT.md"), "What happens with no name?", "Answer: fail")

	requireText(t, s.runOnTerminal([]string{"kelix", "accept", "P1"}, "Is it met?", "y", "Is it met?", "n", "What is wrong?", "it shouts"), "Added T3", "accepted 1 of 2", "tried and met: REQ-1.")
	if status := s.status(); status.Phases[0].State != planning.Active || status.Tasks[2].Reqs[0] != "REQ-2" {
		t.Errorf("after a no: %+v", status)
	}

	s.run(0, "kelix", "phase", "add", "Farewell")
	s.runOnTerminal([]string{"kelix", "discuss", "P2"}, "recommendation:", "wave instead")
	requireText(t, s.read(".kelix/phases/P2/CONTEXT.md"), "Answer: wave instead")
}

func TestALineForEachWorker(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.env = append(s.env, "TERM=xterm")
	s.write(".kelix/backlog.md", backlog(1, 3))
	s.start(`echo "on $KELIX_WORKER"; until [ -e "$OUT/go" ]; do sleep 0.02; done; work`)
	cmd := s.command("kelix", "loop", "--workers", "3")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()

	live := regexp.MustCompile(`T1: .*agent: on 1 .*\n  T2: .*agent: on 2 .*\n  T3: .*agent: on 3 `)
	screen := bufio.NewReader(terminal)
	for frame := ""; !live.MatchString(frame); frame = ansi.Strip(frame) {
		frame, err = screen.ReadString('J') // which ends the sequence that clears the last frame
		must(t, err)
	}
	s.write("../go", "")
	rest, _ := io.ReadAll(screen)
	must(t, cmd.Wait())
	requireText(t, ansi.Strip(string(rest)), "Landed 3 tasks")
}

func TestInitOffersToTryTheChecks(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write("Cargo.toml", "[workspace]\n")
	s.run(0, "sh", "-c", initScript)
	requireText(t, s.runOnTerminal([]string{"kelix", "init"}, "Try these now", "y"), "✗ ", "try again with kelix doctor", "Next: kelix add")
}
