package git

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// scramble adds, changes and removes files whose names sort differently as
// files and as folders.
func scramble(t *testing.T, random *rand.Rand, dir string) {
	names := []string{"a", "a.b", "a-", "a0", "é", "b c", "*", ":(x)", "new\nline"}
	for range 1 + random.IntN(4) {
		file := dir
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(file); err == nil && !info.IsDir() {
				os.Remove(file)
			}
			file = filepath.Join(file, names[random.IntN(len(names))])
		}
		os.RemoveAll(file)
		err := os.MkdirAll(filepath.Dir(file), 0o777)
		switch kind := random.IntN(6); {
		case err != nil || kind == 0:
		case kind == 1:
			err = os.Symlink("nowhere", file)
		default:
			err = os.WriteFile(file, fmt.Append(nil, random.Int()), 0o666|os.FileMode(kind%2)*0o111)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTreesAreThoseThatGitWrites(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			r, random := scratch(t, "--object-format="+format), rand.New(rand.NewPCG(1, 1))
			agentDir, checkerDir, indexes := t.TempDir(), t.TempDir(), t.TempDir()
			agent, checker := r.Index(agentDir, indexes+"/agent"), r.Index(checkerDir, indexes+"/checker")
			base := sh(t, r, "git mktree </dev/null")
			for range 30 {
				scramble(t, random, agentDir)
				must(0, agent.AddAll(nil))
				tree := must(agent.WriteTree(base))
				sh(t, r, `git ls-tree -r "$1"`, tree) // all of it is stored
				if want := sh(t, r, `cp "$1" "$1.copy"; GIT_INDEX_FILE="$1.copy" git write-tree`, agent.file); tree != want {
					t.Fatalf("the index was written as %s, want %s", tree, want)
				}
				changes := must(r.Compare(base, tree))
				var paths []string
				for _, change := range changes {
					paths = append(paths, change.Path)
				}
				if got := must(r.Overlay(base, tree, paths)); got != tree {
					t.Fatalf("editing %q gave %s, want %s", paths, got, tree)
				}
				if err := checker.Advance(base, tree, changes); err != nil {
					t.Fatalf("advancing by %q: %v", paths, err)
				}
				if got := sh(t, r, `export GIT_INDEX_FILE="$1"; rm -f "$1"; git --work-tree="$2" add -A; git write-tree`, indexes+"/fresh", checkerDir); got != tree {
					t.Fatalf("advancing by %q left the files of %s, want %s", paths, got, tree)
				}
				base = tree
			}
			sh(t, r, "git fsck --no-dangling --strict 2>&1")
		})
	}
}

func TestLaterCommitsAreLikeThoseThatGitMakes(t *testing.T) {
	r := scratch(t)
	t.Setenv("GIT_AUTHOR_NAME", " <Bo> B., ")
	tree := sh(t, r, "git mktree </dev/null")
	first := must(r.Draft(tree, "first\n"))
	for _, message := range []string{"plain\n\nKelix-Task: T1\n", "no line end", "\n blank first\n", "héllo\n"} {
		ours := must(r.Draft(tree, message, first, first))
		want := sh(t, r, `when=$(git log -1 --format=%ad --date=raw $1)
			printf %s "$4" | GIT_AUTHOR_DATE="$when" GIT_COMMITTER_DATE="$when" git commit-tree $2 -p $3`, ours, tree, first, message)
		if ours != want || r.lastDraft.Hash.String() != first {
			t.Errorf("%q: got %s (by git: %t), want %s", message, ours, r.lastDraft.Hash.String() != first, want)
		}
	}
	if hash, err := r.Draft(first, "a commit is no tree"); err == nil {
		t.Errorf("made %s", hash)
	}
	t.Setenv("GIT_AUTHOR_DATE", "@1000000000 +0100")
	if got := sh(t, r, "git log -1 --format=%at $1", must(r.Draft(tree, "dated"))); got != "1000000000" {
		t.Errorf("the owner's date became %s", got)
	}
}
