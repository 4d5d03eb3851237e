package proc

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"
)

func TestReusedIDIsSpared(t *testing.T) {
	cmd := exec.Command("sleep", "300")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	id := identify(cmd.Process.Pid)
	for _, c := range []struct {
		name, record string
		want         int
	}{
		{"another start time", fmt.Sprintf(recordFormat, "TOKEN", bootID(), id.PID, id.Start-1), 0},
		{"another boot", fmt.Sprintf(recordFormat, "TOKEN", "earlier", id.PID, id.Start), 0},
		{"no leader yet", fmt.Sprintf(recordFormat, "TOKEN", bootID(), 0, 0), 0},
		{"a torn record", "TOK", 0},
		{"the very process", fmt.Sprintf(recordFormat, "TOKEN", bootID(), id.PID, id.Start), 1},
	} {
		if got := endRecorded(c.record); got != c.want {
			t.Errorf("%s: ended %d, want %d", c.name, got, c.want)
		}
	}
}
