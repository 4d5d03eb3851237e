//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestRealRepositories has the kinds that need a recent git, or Git LFS.
func TestRealRepositories(t *testing.T) {
	t.Parallel()
	programs := filepath.Join(os.Getenv("KELIX_REAL"), "git", "bin")
	if _, err := os.Stat(programs); err != nil || os.Getenv("KELIX_REAL") == "" {
		t.Skip("there is no git under $KELIX_REAL; make test-real installs it where micromamba is on PATH")
	}
	const lfs = `git lfs install; git lfs track 'T*.txt' '*.bin'; echo large > a.bin; git add -A; git commit -qm large; `
	const stored = `grep T1 T1.txt; git show HEAD:T1.txt | grep ^oid; git show nightly:T3.txt | git lfs smudge | grep T3; git lfs fsck`
	for _, kind := range []repositoryCase{
		{"worktree with reftable and SHA-256", `rm -rf .git; git init -qb trunk --object-format=sha256 --ref-format=reftable; git add -A; git commit -qm start; git worktree add -qb main "$OUT/other"`, `git log`, `git fsck`},
		{"LFS", lfs, `grep large a.bin && ! git status --short | grep a.bin`, stored},
		{"LFS not yet fetched", lfs + `GIT_LFS_SKIP_SMUDGE=1 git clone -q "file://$PWD" "$OUT/other"`, `grep large a.bin`, stored},
		{"submodule", `git clone -q . "$OUT/lib"; git submodule -q add "$OUT/lib" lib; git commit -qm lib`, `test -e lib/check.sh`, `git submodule status`},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			must(t, os.Remove(filepath.Join(s.out, "bin", "git")))
			for _, name := range []string{"git", "git-lfs"} {
				must(t, os.Symlink(filepath.Join(programs, name), filepath.Join(s.out, "bin", name)))
			}
			kind.landFailAndUndo(s)
		})
	}
}

func TestRealGPG(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gpg-agent"); err != nil {
		t.Skip("there is no gpg-agent on PATH")
	}
	s := newScratch(t, "gpg", "gpgconf")
	t.Cleanup(func() { s.run(0, "gpgconf", "--kill", "gpg-agent") }) // the one of this HOME
	repositoryCase{
		setup:      `gpg --batch --passphrase '' --quick-generate-key 'Owner <owner@example.com>' ed25519; git config commit.gpgSign true`,
		fileCheck:  `true`,
		finalCheck: `git verify-commit $(git rev-list --min-parents=1 main nightly)`,
	}.landFailAndUndo(s)
}
