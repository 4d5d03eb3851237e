package firstprocess

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

func FuzzCommand(f *testing.F) {
	f.Add("/a b", "sh||-c|", "A=1||a.b-c=\n")
	f.Add("", "1\x001\x00/\x00sh\x00A=1\x00", "")
	f.Fuzz(func(t *testing.T, dir, args, env string) {
		if c, isWhole := decodeCommand([]byte(args)); isWhole && len(c.Args) == 0 {
			t.Errorf("%q is a command with no program", args)
		}
		sent := Command{Dir: dir, Args: strings.Split(args, "|"), Env: strings.Split(env, "|")[1:]}
		message, err := sent.Encode()
		if err != nil {
			if !strings.Contains(dir+args+env, "\x00") {
				t.Fatal(err)
			}
			return
		}
		if got, isWhole := decodeCommand(message[1:]); !isWhole || got.Dir != dir || !slices.Equal(got.Args, sent.Args) || !slices.Equal(got.Env, sent.Env) {
			t.Errorf("%q became %q", sent, got)
		}
		for end := 1; end < len(message); end++ {
			if got, isWhole := decodeCommand(message[1:end]); isWhole {
				t.Errorf("a part of %q passes for %q", sent, got)
			}
		}
	})
}

func TestEndingSurvivesItsReply(t *testing.T) {
	for _, e := range []Ending{{}, {StartError: syscall.ENOEXEC}, {Status: 255 << 8, Left: LeftChanges}, {Status: 0x80 | 11, Left: LeftProcesses}} {
		if got := e.reply().Ending(); got != e {
			t.Errorf("%+v became %+v", e, got)
		}
	}
}
