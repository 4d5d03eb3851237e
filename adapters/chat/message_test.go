package chat

import "testing"

func TestParseMessage(t *testing.T) {
	for _, c := range []struct {
		message, name, text string
		isCommand           bool
	}{
		{"/gsd:Pause_Work@bot\r\none\r\n\ttwo\x00", "pause-work", "one\n\ttwo", true},
		{"／gsd：progress。", "progress", "", true},
		{"/progres?", "progres", "", true},
		{"/gsd;progress", "gsd;progress", "", true},
		{"/ progress", "", "progress", true},
		{"/srv/soil is full", "", "", false},
		{"/main.go has it", "", "", false},
		{"yes\n/progress", "", "", false},
	} {
		if name, text, isCommand := parseMessage(c.message); name != c.name || text != c.text || isCommand != c.isCommand {
			t.Errorf("%q is read as %q, %q, %v", c.message, name, text, isCommand)
		}
	}
}
