package terminal

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestColourFollowsTheTerminalAndTheEnvironment(t *testing.T) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	const (
		plain    = "a b c d    e f"
		coloured = "\x1b[32ma\x1b[0m \x1b[31mb\x1b[0m \x1b[33mc\x1b[0m \x1b[2md    e\x1b[0m \x1b[1mf\x1b[0m"
	)
	for _, test := range []struct {
		out       io.Writer
		env, want string
	}{
		{terminal, "TERM=xterm", coloured},
		{terminal, "TERM=tmux-256color", coloured},
		{terminal, "TERM=foot COLORTERM=TrueColor", coloured},
		{terminal, "TERM=xterm CLICOLOR_FORCE=0", coloured},
		{terminal, "", plain},
		{terminal, "TERM=vt100", plain},
		{terminal, "TERM=dumb", plain},
		{terminal, "TERM=xterm NO_COLOR=1", plain},
		{terminal, "TERM=xterm CLICOLOR=0", plain},
		{terminal, "TERM=xterm CI=true", plain},
		{terminal, "TERM=dumb CLICOLOR=0 CI=true CLICOLOR_FORCE=1", coloured},
		{io.Discard, "TERM=xterm", plain},
		{io.Discard, "CLICOLOR_FORCE=1", coloured},
		{io.Discard, "CLICOLOR_FORCE=0", plain},
		{io.Discard, "CLICOLOR_FORCE=1 NO_COLOR=1", plain},
	} {
		for setting := range strings.FieldsSeq("TERM COLORTERM NO_COLOR CLICOLOR CLICOLOR_FORCE CI GOOGLE_CLOUD_SHELL " + test.env) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		s := NewScreen(test.out)
		got := strings.Join([]string{s.good.Render("a"), s.bad.Render("b"), s.warn.Render("c"), s.dim.Render("d\te"), s.bold.Render("f")}, " ")
		if got != test.want {
			t.Errorf("%T with %q: got %q, want %q", test.out, test.env, got, test.want)
		}
	}
}
