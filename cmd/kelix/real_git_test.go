//go:build real

package main

import (
	"os"
	"path/filepath"
	"testing"
)

// TestRealNewGit runs a project in repositories that need more than the oldest git.
func TestRealNewGit(t *testing.T) {
	bin := filepath.Join(os.Getenv("KELIX_REAL"), "git", "bin")
	if _, err := os.Stat(bin + "/git-lfs"); err != nil {
		t.Skip("make test-real installs a newer git and Git LFS only where there is micromamba")
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for name, c := range map[string]struct{ prepare, proof, want string }{
		"reftable": {"git refs migrate --ref-format=reftable", "git rev-parse --show-ref-format", "reftable"},
		"LFS":      {"git lfs install --local; git lfs track '*.txt'; git add --renormalize .; git add -A; git commit -qm lfs", "git lfs fsck; git show HEAD:T1.txt", "oid sha256:"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t, "git-lfs")
			s.write(".kelix/backlog.md", backlog(1, 3))
			s.write("given.txt", "content\n")
			s.write("check.sh", "! grep oid *.txt")
			s.start(`cp given.txt "$KELIX_TASK.txt"`)
			s.run(0, "sh", "-ec", c.prepare)
			s.run(0, "kelix", "loop", "--workers", "2")
			requireText(t, s.run(0, "sh", "-ec", c.proof+"; cat T3.txt"), c.want, "content")
			s.run(0, "kelix", "undo", "T2")
			s.run(0, "kelix", "reopen", "T2")
			s.run(0, "kelix", "loop", "--branch", "nightly")
			s.run(0, "git", "merge", "nightly")
			requireText(t, s.run(0, "kelix", "statusline"), "3/3")
			s.requireClean()
		})
	}
}
