package main

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.env = append(s.env, "TERM=xterm")
	// An agent that could reach the terminal would wait here for ever.
	s.start(`(read -r answer < /dev/tty); until [ -e "$OUT/go" ]; do sleep 0.02; done; work`)
	cmd := s.command("kelix", "loop")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	defer terminal.Close()

	screen := bufio.NewReader(terminal)
	for line := ""; !strings.Contains(line, "T1: attempt 1 of 3  0:01  agent  write file 1"); line = ansi.Strip(line) {
		line, err = screen.ReadString('\r')
		must(t, err)
	}
	s.write("../go", "")
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	must(t, cmd.Wait())
	requireText(t, string(rest), "\x1b[32m")
	requireText(t, ansi.Strip(string(rest)), "T1 landed", "Landed 1 task on main: T1", "Next: kelix status")
}
