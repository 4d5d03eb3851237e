package git

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"kelix/loop/branch"
	"kelix/loop/fault"
)

// state prints the index and the files.
const state = `git ls-files --stage; find . -name .git -prune -o ! -type d -print | sort | while read -r f; do echo "$f $(readlink "$f" || cat "$f")"; done`

// randomEdits changes files, links and folders that take each other's places.
func randomEdits(random *rand.Rand, count int, who string) (script string) {
	paths := []string{"a", "b", "b/c", "b/d", "e/f", "x.log"}
	for range count {
		path := paths[random.IntN(len(paths))]
		script += fmt.Sprintf(`rm -rf %s; [ ! -f %[2]s -a ! -L %[2]s ] || rm %[2]s; `, path, strings.Split(path, "/")[0])
		if kind := random.IntN(6); kind > 0 {
			script += fmt.Sprintf(`mkdir -p $(dirname %s); %s %[1]s; `, path, []string{"echo same >", "ln -s none", "echo " + who + " >"}[min(kind-1, 2)])
		}
	}
	return script
}

// Whatever the owner has staged, edited, deleted or ignored, an advance either keeps it
// all and brings the change, or refuses and leaves everything as it was.
func TestAdvanceLosesNothing(t *testing.T) {
	r := scratch(t)
	sh(t, r, `echo '*.log' > .git/info/exclude; git commit -q --allow-empty -m root; git tag root`)
	random, outcomes := rand.New(rand.NewPCG(1, 1)), map[bool]int{}
	for range 40 {
		script := `git reset -q --hard root; git clean -qfdx; ` + randomEdits(random, 4, "old") + `git add -Af; git commit -q --allow-empty -m from; ` +
			randomEdits(random, 2, "new") + `git add -Af; git commit -q --allow-empty -m to; git rev-parse HEAD~ HEAD; git reset -q --hard HEAD~; ` +
			randomEdits(random, random.IntN(2), "staged") + `git add -A; find . -name .git -prune -o -type f -exec touch -t 202001010000 {} +; ` + randomEdits(random, random.IntN(2), "mine")
		from, to, _ := strings.Cut(sh(t, r, script), "\n")
		before := sh(t, r, state)
		err := r.Advance("main", from, to)
		outcomes[err == nil]++
		after, tip := sh(t, r, state), sh(t, r, `test ! -e .git/index.lock; test ! -e .git/index.kelix; git rev-parse HEAD`)
		if _, isOverlap := errors.AsType[*branch.OverlapError](err); err != nil && (!isOverlap || after != before || tip != from) {
			t.Fatalf("%s\n%v\nbefore:\n%s\nafter:\n%s", script, err, before, after)
		}
		for line := range strings.SplitSeq(before, "\n") {
			if (strings.HasSuffix(line, " mine") || strings.HasSuffix(line, " staged")) && !strings.Contains(after, line) {
				t.Fatalf("%s\n%s is lost", script, line)
			}
		}
		behind := `git diff --name-only --no-renames $1 $2 | while read -r f; do git diff --cached --name-only --no-renames $2 | grep -Fx "$f" || true; done`
		if err == nil && (tip != to || sh(t, r, behind, from, to) != "") {
			t.Fatalf("%s\nthe index lacks the change:\n%s", script, after)
		}
	}
	if outcomes[true] < 10 || outcomes[false] < 10 {
		t.Errorf("the cases are too one-sided: %v", outcomes)
	}
}

func TestTheWaitForTheOwnerIsBounded(t *testing.T) {
	r := scratch(t)
	defer func(old time.Duration) { ownerTimeout = old }(ownerTimeout)
	ownerTimeout = 50 * time.Millisecond
	from, to, _ := strings.Cut(sh(t, r, `git commit -q --allow-empty -m from; touch a; git add a; git commit -qm to; git rev-parse HEAD~ HEAD; git reset -q --hard HEAD~`), "\n")
	commit := exec.Command("git", "commit", "--allow-empty")
	commit.Dir, commit.Env = r.Top, append(os.Environ(), "GIT_EDITOR=echo open; cat; false")
	typing, _ := commit.StdinPipe()
	screen, _ := commit.StdoutPipe()
	if err := commit.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := screen.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := r.Advance("main", from, to); !fault.Is(err, fault.Later) || !strings.Contains(err.Error(), fmt.Sprintf("git commit (process %d)", commit.Process.Pid)) {
		t.Errorf("under an open editor, the advance gave %v", err)
	}
	// The same command is not waited for twice, from any worktree.
	sh(t, r, `git worktree add -q --detach ../linked`)
	location, err := LocateHere(r.Top + "/../linked")
	if err != nil {
		t.Fatal(err)
	}
	linked := Open(location, "MARK=1")
	for _, patience := range []time.Duration{0, time.Hour} {
		ownerTimeout = patience
		if err := linked.Advance("main", from, to); !fault.Is(err, fault.Later) {
			t.Errorf("from a linked worktree, the advance gave %v", err)
		}
	}
	_, _ = typing.Close(), commit.Wait() // the editor gives up the commit
	if err := r.Advance("main", from, to); err != nil {
		t.Error(err)
	}
}

func TestAnEditedFileIsInTheWayWhateverItsName(t *testing.T) {
	r := scratch(t)
	const name = "it's\na file"
	from, to, _ := strings.Cut(sh(t, r, `for text in from to; do echo $text > "$1"; git add .; git commit -qm $text; done
		git rev-parse HEAD~ HEAD; git reset -q --hard HEAD~; echo mine > "$1"`, name), "\n")
	err := r.Advance("main", from, to)
	if overlap, ok := errors.AsType[*branch.OverlapError](err); !ok || overlap.Paths[0] != name {
		t.Errorf("the advance gave %v", err)
	}
}

func TestOnlyGitSaysThatAnObjectIsGone(t *testing.T) {
	r := scratch(t, "--object-format=sha256") // which only git reads
	hash := sh(t, r, `echo kept | git hash-object -w --stdin`)
	if !r.Has(hash) || r.Has(strings.Repeat("1", len(hash))) || r.Has("") {
		t.Error("Has disagrees with git")
	}
	t.Setenv("PATH", t.TempDir())
	if !r.Has(hash) {
		t.Error("an object counts as gone because git could not start")
	}
}

func TestCommandOf(t *testing.T) {
	for line, want := range map[string]string{
		"git commit -m log": "commit", "git -c a=b -C add --no-pager log add": "log", "git --git-dir=x --work-tree y stash -u": "stash",
		"git stash show -p": "stash show", "git --version": "",
	} {
		if got := commandOf(strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzParseRaw(f *testing.F) {
	f.Add(":100644 000000 abc 000 D\x00a\x00:bad\x00b")
	f.Fuzz(func(t *testing.T, out string) {
		if fields := splitNUL(out); 2*len(parseRaw(fields)) > len(fields) {
			t.Error("more changes than fields")
		}
	})
}
