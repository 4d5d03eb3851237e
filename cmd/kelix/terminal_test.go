package main

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"testing"
	"time"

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
