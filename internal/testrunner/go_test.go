package testrunner

import (
	"os/exec"
	"strings"
	"testing"
)

// goSample shares the build cache and the flags of the go that runs this test, so that the standard library is not compiled again.
func goSample(t *testing.T, name string) sample {
	t.Helper()
	output, err := exec.Command("go", "env", "GOCACHE", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache, root, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	return sample{
		name: name, runner: "go test", check: "go test ./...", programs: []string{root + "/bin/go"},
		selecting: func(word string) string { return "go test ./... -run '(?i)" + word + "'" },
		prepare: func(t *testing.T, _ string) {
			t.Setenv("GOCACHE", cache)
			t.Setenv("GOTOOLCHAIN", "local")
			t.Setenv("GOPROXY", "off")
			t.Setenv("XDG_CONFIG_HOME", "")
			// Otherwise go may leave a process that writes into HOME while it is removed.
			if output, err := exec.Command("go", "telemetry", "off").CombinedOutput(); err != nil {
				t.Fatal(err, string(output))
			}
		},
	}
}

func TestGo(t *testing.T) { testRunner(t, goSample(t, "go")) }
