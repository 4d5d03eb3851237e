package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"kelix/loop/project"
)

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withRun makes a repository with a commit, in which a run has been.
func withRun(t *testing.T, initFlags ...string) *Repo {
	r := scratch(t, initFlags...)
	sh(t, r, "echo start > start; git add start; git commit -qm start; mkdir .git/kelix")
	return r
}

type failedAttempt struct{ commit, tree, blob string }

// fail stores an attempt whose script writes the file a/b/out.
func fail(t *testing.T, r *Repo, name, script string) (a failedAttempt) {
	dir := t.TempDir()
	index := r.Index(dir, filepath.Join(t.TempDir(), "index"))
	base, baseTree := sh(t, r, "git rev-parse main"), sh(t, r, "git rev-parse main:")
	succeeds(t, index.Checkout(baseTree))
	sh(t, r, `cd "$1"; mkdir -p a/b; (`+script+`) > a/b/out`, dir)
	succeeds(t, index.AddAll(nil))
	var err error
	a.tree, err = index.WriteTree(baseTree)
	succeeds(t, err)
	a.commit, err = r.Draft(a.tree, name+"\n", base)
	succeeds(t, err)
	succeeds(t, r.SetRef(attemptRefs+"/T1/"+name, a.commit))
	a.blob = sh(t, r, "git rev-parse $1:a/b/out", a.commit)
	return a
}

// reclaimAll drops every attempt, and checks the repository afterwards.
func reclaimAll(t *testing.T, r *Repo, needed ...string) {
	succeeds(t, r.PruneAttempts(time.Time{}, 0))
	_, err := r.Reclaim(project.Reclaim{Needed: needed, StoredBefore: time.Now().Add(time.Minute)})
	succeeds(t, err)
	requireWhole(t, r)
}

// requireWhole asks more than fsck does: no dangling object may lack a part either.
func requireWhole(t *testing.T, r *Repo) {
	sh(t, r, `git fsck --no-dangling
		git cat-file --batch-all-objects --batch-check='%(objectname)' | git rev-list --objects --quiet --stdin`)
}

func has(r *Repo, hash string) bool {
	return exec.Command("git", "-C", r.Top, "cat-file", "-e", hash).Run() == nil
}

func TestReclaimDeletesAllOfADroppedAttempt(t *testing.T) {
	for name, c := range map[string]struct{ flag, before, after string }{
		"loose":        {},
		"sha256":       {flag: "--object-format=sha256"},
		"shared":       {flag: "--shared=group"},
		"large":        {before: "git config core.bigFileThreshold 1"},
		"packed":       {after: "git gc -q"},
		"twice stored": {after: "git repack -aq"},
		"cruft":        {after: "git update-ref -d refs/kelix/attempts/T1/1; git gc -q --cruft"},
		"indexed":      {after: "git repack -dq --write-midx; git commit-graph write --reachable --split"},
	} {
		t.Run(name, func(t *testing.T) {
			r := withRun(t, strings.Fields(c.flag)...)
			const list = "git cat-file --batch-all-objects --batch-check"
			want := sh(t, r, c.before+"\necho own | git hash-object -w --stdin > /dev/null\n"+list)
			a := fail(t, r, "1", "echo work")
			fail(t, r, "2", "echo work; echo more > more")
			sh(t, r, c.after)
			fail(t, r, "3", "echo work; echo most > more") // which uses packed objects again
			reclaimAll(t, r)
			if got := sh(t, r, list); got != want || r.Has(a.tree) {
				t.Errorf("the repository has\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestReclaimLeavesWhatTheOwnerCouldWant(t *testing.T) {
	// These take the attempt's file without touching its object.
	const (
		stage  = "git update-index --add --cacheinfo 100644,$3,out; "
		linked = "git worktree add -q --detach ../linked; cd ../linked; "
		expire = "git reflog expire --expire=now --all; rm -f .git/ORIG_HEAD; "
	)
	for name, c := range map[string]struct{ before, after string }{
		"branch":             {after: "git branch mine $1"},
		"tag of a blob":      {after: "git tag mine $3"},
		"reflog":             {after: "git checkout -q $1; git checkout -q main"},
		"index":              {after: stage},
		"stash":              {after: "git checkout $1 -- a; git stash -q"},
		"dropped stash":      {after: "git checkout $1 -- a; git stash -q; git stash drop -q"},
		"reset commit":       {after: stage + "git commit -qm mine; git reset -q --hard HEAD^; " + expire},
		"dangling child":     {after: "git commit-tree -m mine -p $1 main:"},
		"dangling tree":      {after: stage + "git write-tree; git read-tree main"},
		"fetch head":         {after: "git fetch -q . refs/kelix/attempts/T1/1"},
		"linked index":       {after: linked + stage},
		"linked head":        {after: linked + "git -c core.logAllRefUpdates=false checkout -q $1; git read-tree main; rm -r ../repo/.git/worktrees/linked/logs"},
		"linked ref":         {after: linked + "git update-ref refs/worktree/mine $1"},
		"unstaged before":    {before: "echo work > mine; git add mine; git reset -q"},
		"unstaged after":     {after: "sleep 0.02; echo work > mine; git add mine; git reset -q"},
		"unstaged in a pack": {after: "git gc -q; sleep 0.02; echo work > mine; git add mine; git reset -q"},
		"packed and dropped": {after: "git checkout $1 -- a; git stash -q; git gc -q; git stash drop -q"},
	} {
		t.Run(name, func(t *testing.T) {
			r := withRun(t)
			sh(t, r, c.before)
			a := fail(t, r, "1", "echo work")
			sh(t, r, c.after, a.commit, a.tree, a.blob)
			other := fail(t, r, "2", "echo other")
			reclaimAll(t, r)
			if !has(r, a.blob) || has(r, other.blob) {
				t.Errorf("the owner's file is there: %t; the other attempt's: %t", has(r, a.blob), has(r, other.blob))
			}
		})
	}
}

func TestReclaimLeavesNeededAndLandedWork(t *testing.T) {
	r := withRun(t)
	needed, landed := fail(t, r, "1", "echo needed"), fail(t, r, "2", "echo landed")
	fail(t, r, "3", "echo neither")
	r.MarkLanded(landed.commit)
	reclaimAll(t, r, needed.tree, strings.Repeat("1", 40), "")
	if !has(r, needed.tree) || has(r, needed.commit) || !has(r, landed.commit) {
		t.Fatal("want the needed tree without its commit, and the landed commit")
	}
	reclaimAll(t, r)
	if has(r, needed.blob) {
		t.Error("the tree's file stays when it is no longer needed")
	}
}

func TestReclaimLeavesWorkInProgress(t *testing.T) {
	r := withRun(t)
	old := fail(t, r, "1", "echo old; echo old > shared")
	time.Sleep(20 * time.Millisecond) // a tick of the clock of files
	since := time.Now().Add(-10 * time.Millisecond)
	fresh := fail(t, r, "2", "echo fresh")
	succeeds(t, r.PruneAttempts(time.Time{}, 0))
	_, err := r.Reclaim(project.Reclaim{StoredBefore: since})
	succeeds(t, err)
	requireWhole(t, r)
	if has(r, old.blob) || !has(r, fresh.commit) {
		t.Error("want the fresh attempt alone")
	}
}

// A kill can end the deleting after any object.
func TestEachStepOfDeletingLeavesTheRestWhole(t *testing.T) {
	r := withRun(t)
	fail(t, r, "1", "echo work")
	fail(t, r, "2", "echo work; mkdir -p c/d/b; echo work > c/d/b/out")
	succeeds(t, r.PruneAttempts(time.Time{}, 0))
	list, err := r.readUnlanded(time.Time{})
	succeeds(t, err)
	kinds, err := r.unreachable(list.Added, "")
	succeeds(t, err)
	order, _, err := r.sortParentsFirst(kinds)
	succeeds(t, err)
	if len(order) != 8 {
		t.Fatalf("got %d objects, want two commits, five trees and a file", len(order))
	}
	for _, hash := range order {
		succeeds(t, os.Remove(r.looseFile(hash)))
		requireWhole(t, r)
	}
}

func TestPruneAttemptsKeepsTheNewestThatFit(t *testing.T) {
	for name, c := range map[string]struct {
		kilobytes []int
		want      string
	}{
		"not half":      {[]int{20, 20, 20, 20, 20, 20}, "2 3 4 5"},
		"one too large": {[]int{20, 200, 20, 200}, "0 2"},
		"the only one":  {[]int{200}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := withRun(t)
			for i, size := range c.kilobytes {
				fail(t, r, strconv.Itoa(i), "head -c "+strconv.Itoa(size)+"000 /dev/urandom")
			}
			succeeds(t, r.PruneAttempts(time.Time{}, 100_000))
			if got := sh(t, r, "echo $(git for-each-ref --format='%(refname:lstrip=-1)' refs/kelix)"); got != c.want {
				t.Errorf("kept %q, want %q", got, c.want)
			}
		})
	}
}

func FuzzUnlanded(f *testing.F) {
	f.Add([]byte(`{"added":{"` + strings.Repeat("a", 40) + `":{"bytes":1},"../x":{}}}` + "\n{\"forgotten\":[\"\"]}\n{\"busy"))
	f.Fuzz(func(t *testing.T, data []byte) {
		objects := Open(Location{Top: t.TempDir()}, "").replayUnlanded(data).Added
		for hash := range objects {
			if !fullHash().MatchString(hash) {
				t.Errorf("%q would be taken for an object's file", hash)
			}
		}
	})
}
