package proc

import "testing"

func TestToolThatCaughtAnInterruptRunsAgain(t *testing.T) {
	out, err := Capture(Tool{Dir: t.TempDir(), Args: []string{"sh", "-c", "[ -e once ] || { : > once; kill -TERM $$; }; echo done"}})
	if err != nil || out != (Output{Stdout: "done\n"}) {
		t.Errorf("got %+v, %v", out, err)
	}
}
