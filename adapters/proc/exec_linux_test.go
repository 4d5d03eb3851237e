package proc

import (
	"os"
	"os/exec"
	"testing"
)

func TestAMarkShowsThroughExecs(t *testing.T) {
	script := t.TempDir() + "/again"
	if err := os.WriteFile(script, []byte(`exec /bin/sh "$0"`), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/bin/sh", script)
	cmd.Env = []string{"MARK=1"}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for look := range 3000 {
		if !hasMark(cmd.Process.Pid, "MARK=") {
			t.Fatalf("look %d missed the mark", look)
		}
	}
}
