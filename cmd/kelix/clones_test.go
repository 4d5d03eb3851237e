package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// cloneScript publishes the repository as $OUT/origin, and clones that to $OUT/NAME
// for each argument.
const cloneScript = `grep -q '^remote' .kelix/kelix.toml || printf '[git]\nremote = "origin"\n' >> .kelix/kelix.toml
git commit -qam share --allow-empty
git init -q --bare -b main "$OUT/origin"
git remote add origin "$OUT/origin"
git push -qu origin main
for name; do git clone -q -c user.name="$name" -c user.email="$name@example.com" "$OUT/origin" "$OUT/$name"; done`

// clones NAME... shares the story's repository with clones of those names.
func clones(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", append([]string{"-ec", cloneScript, "share"}, args...)...))
}

// claims KEY... names all the claims that $OUT/origin has.
func claims(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "-C", ts.Getenv("OUT")+"/origin", "for-each-ref", "--format=%(refname:lstrip=-1)", "refs/kelix"))
	if got := strings.Fields(ts.ReadFile("stdout")); !slices.Equal(got, args) {
		ts.Fatalf("the remote has the claims %v, want %v", got, args)
	}
}

// cloneSet is a sandbox with a remote, in the folder origin, and its clones.
type cloneSet struct {
	*testing.T
	out string
	env []string
}

// sh runs a script in one of the sandbox's folders, from any goroutine.
func (f cloneSet) sh(dir, script string, args ...string) string {
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = filepath.Join(f.out, dir), f.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Errorf("%s in %s: %v\n%s", script, dir, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestThreeClonesRace(t *testing.T) {
	t.Parallel()
	for _, workers := range []string{"1", "3"} {
		t.Run("workers="+workers, func(t *testing.T) {
			t.Parallel()
			out, env := sandbox(t)
			cloneSet{t, out, env}.race(workers, "a", "b", "c")
		})
	}
}

func (f cloneSet) race(workers string, names ...string) {
	const tasks = 12
	// Half of the tasks have no ID, so the clones also race to give them one.
	plan := backlog(1, tasks/2)
	for i := range tasks / 2 {
		plan += fmt.Sprintf("- [ ] write another file %d | deps: T%d\n", i, i+1)
	}
	writeFile(f, f.out+"/seed/.kelix/backlog.md", plan)
	writeFile(f, f.out+"/seed/check.sh", `echo T*.txt >> "$OUT/checked"`)
	// No agent ends before two clones are at work, so that there is a race.
	writeFile(f, f.out+"/agent", `touch "$OUT/at-work/$CLONE"; until [ "$(ls "$OUT/at-work" | wc -l)" -ge 2 ]; do sleep 0.05; done; work`)
	must(f, os.Mkdir(f.out+"/at-work", 0o777))
	writeDefaultFiles(f, f.out+"/seed", f.out)
	f.sh("seed", initScript+"\n"+cloneScript, names...)

	var group sync.WaitGroup
	for _, name := range names {
		// A clone that loses ten races in a row leaves its work to the next run.
		group.Go(func() {
			f.sh(name, `export CLONE=$1; kelix loop --workers $2 2> ../$1.err || { cat ../$1.err; grep -q 'moves faster' ../$1.err; kelix loop; }`, name, workers)
		})
	}
	group.Wait()

	want := strings.Fields(f.sh(".", `seq -f T%g $1 | sort`, fmt.Sprint(tasks)))
	for what, script := range map[string]string{
		"agents":   `sort "$OUT/calls"`,
		"receipts": `git log --format=%B | grep '^Kelix-Task' | cut -d' ' -f2 | sort`,
	} {
		if diff := cmp.Diff(want, strings.Fields(f.sh("origin", script))); diff != "" {
			f.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
	checked := strings.Split(f.sh(".", "cat checked"), "\n")
	for _, commit := range strings.Fields(f.sh("origin", "git log --format=%H --grep=^Kelix-Task")) {
		if files := f.sh("origin", `echo $(git ls-tree --name-only $1 | grep '^T')`, commit); !slices.Contains(checked, files) {
			f.Errorf("%s landed unchecked, with %s", commit, files)
		}
	}
	if left := f.sh("origin", `git for-each-ref refs/kelix; git log --merges; git show main:.kelix/backlog.md | grep -v '^- \[x\] T' || true`); left != "" {
		f.Errorf("claims, merges or open tasks are left:\n%s", left)
	}
	tip := f.sh("origin", "git rev-parse main")
	for _, name := range names {
		if got := f.sh(name, "kelix loop --quiet; git status --porcelain; git rev-parse HEAD"); got != tip {
			f.Errorf("after an idle run, %s has %s, want %s", name, got, tip)
		}
	}
}
