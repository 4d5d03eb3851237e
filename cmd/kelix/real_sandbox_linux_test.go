//go:build real

package main

import (
	"os"
	"path/filepath"
	"testing"
)

// triesAllSandboxes has each program tried with each mechanism, as each user, and installed in each place.
var triesAllSandboxes = os.Getenv("KELIX_MATRIX") == "full"

// someConfinements returns those for the nth program. Without the whole matrix, the programs take turns.
func someConfinements(n int) []confinement {
	usable := confinements
	if os.Geteuid() != 0 {
		usable = confinements[:2]
	}
	if triesAllSandboxes {
		return usable
	}
	return usable[n%len(usable):][:1]
}

func TestRealSandboxWithGitLFS(t *testing.T) {
	t.Parallel()
	for _, c := range someConfinements(0) {
		t.Run(c.String(), func(t *testing.T) {
			s := c.scratch(t)
			programs := filepath.Join(os.Getenv("KELIX_REAL"), "git", "bin")
			s.skipUnless("ls", programs+"/git-lfs")
			must(t, os.Symlink(programs+"/git-lfs", s.out+"/bin/git-lfs"))
			s.startConfined(confined{agent: "set -e; rm a.bin; git checkout a.bin; grep large a.bin; work; git add -A; git status", check: "grep large a.bin"})
			s.run(0, "sh", "-ec", "git lfs install; git lfs track 'T*.txt' '*.bin'; echo large > a.bin; git add -A; git commit -qm large")
			s.landsAll()
			s.requireFile("T1.txt", "T1\n")
			requireText(t, s.run(0, "git", "show", "HEAD:T1.txt"), "oid sha256:")
		})
	}
}
