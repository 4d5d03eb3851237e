package sandbox

import (
	"strings"
	"testing"

	"kelix/loop/config"
)

func TestTheMachinesFoldersAreNeverCleared(t *testing.T) {
	for write, want := range map[string]string{"/dev/dri": "/dev /tmp", "/dev": "/tmp", "/tmp": "/dev", "/": "/dev"} {
		p := newPolicy(madeUpHost("", "/dev/dri/card0", "/tmp/f"), config.Sandbox{Write: []string{write}}, madeUpPlace("/home/me/shop"))
		if got := strings.Join(foldersToClear(p), " "); got != want {
			t.Errorf("with %s writable, it clears %q, want %q", write, got, want)
		}
	}
}
