//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRealWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	actionlint, err := exec.LookPath(filepath.Join(os.Getenv("KELIX_REAL"), "actionlint", "bin", "actionlint"))
	if err != nil {
		t.Skip(err)
	}
	if out, err := exec.Command(actionlint, "-shellcheck=", "-pyflakes=", "../../examples/ci/github.yml", "../../examples/ci/gitea.yml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestRealWorkflowsInstallKelix gives each file an archive with a release's layout.
func TestRealWorkflowsInstallKelix(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	s := newScratch(t, "curl", "tar", "gzip")
	s.write("kelix_1.2.3_linux_amd64/kelix", "#!/bin/sh\necho from the archive\n")
	s.run(0, "sh", "-ec", `chmod +x */kelix; tar -czf "$OUT/kelix.tar.gz" *`)
	for service := range ciCheckouts {
		install, _ := readWorkflow(t, service).commands()
		script := `GITHUB_PATH=$(mktemp)` + "\n" + install + "\n" + `PATH=$(cat "$GITHUB_PATH"):$PATH; kelix`
		requireText(t, s.run(0, "env", "KELIX_ARCHIVE=file://"+s.out+"/kelix.tar.gz", "sh", "-ec", script), "from the archive")
		out, err := s.command("sh", "-ec", script).CombinedOutput()
		if requireText(t, string(out), "KELIX_ARCHIVE", "set it to"); err == nil {
			t.Errorf("%s.yml goes on without an archive", service)
		}
	}
}
