package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// repositoryCase is made by a script that starts in an ordinary repository.
// If the script makes $OUT/other, the work is done there.
type repositoryCase struct {
	name, setup string
	fileCheck   string // a test of the files, which agents and checks must both pass
	finalCheck  string // a test of the checkout at the end
}

const cloneable = `git config uploadpack.allowFilter true; echo old > old.txt; git add -A; git commit -qm old; git rm -q old.txt; git commit -qm new; `

func TestRepositories(t *testing.T) {
	t.Parallel()
	const (
		sparse  = `mkdir in out; echo 1 > in/a; echo 2 > out/b; git add -A; git commit -qm folders; `
		crlf    = `sed -i.old 's/$/\r/' .kelix/backlog.md; rm .kelix/backlog.md.old; `
		filter  = `git config filter.rot.clean 'tr a-mn-z n-za-m'; git config filter.rot.smudge 'tr a-mn-z n-za-m'; `
		history = `git log > /dev/null && git status --short`
	)
	for _, kind := range []repositoryCase{
		{"autocrlf", `echo '*.sh eol=lf' > .gitattributes; echo a > a.txt; git add -A; git commit -qm a; git config core.autocrlf true; rm a.txt .kelix/*; git checkout -q .`, `test $(wc -c < a.txt) = 3`, `test $(wc -c < T1.txt) = 4`},
		{"autocrlf input", `git config core.autocrlf input; git config core.safecrlf true`, `true`, `test $(wc -c < T1.txt) = 3`},
		{"eol", `printf '* text eol=crlf\n*.sh eol=lf\n' > .gitattributes; git config core.safecrlf true; ` + crlf + `git -c core.safecrlf=false add -A; git commit -qm eol`, `true`, `test $(wc -c < T1.txt) = 4`},
		{"filtered plan", filter + `echo '.kelix/* filter=rot' > .gitattributes; git add --renormalize .; git add -A; git commit -qm filter`, `true`, `git show nightly:.kelix/backlog.md | grep 'jevgr svyr'; git switch -qd; kelix gate P1 --base main; git switch -q main`},
		{"sparse index", sparse + `git sparse-checkout set --sparse-index in .kelix`, `test -e out/b`, `test ! -e out; git cat-file -e HEAD:out/b`},
		{"split index", `git config core.splitIndex true; git config core.untrackedCache true; git update-index --split-index`, history, `git diff --cached --quiet; git ls-files --error-unmatch T1.txt check.sh`},
		{"plan begun in a sparse checkout", sparse + `git rm -q --cached .kelix/*; git commit -qm none; mv .kelix "$OUT/plan"; git sparse-checkout set in; kelix init; cp "$OUT"/plan/* .kelix`, `test -e out/b`, `test ! -e out`},
		{"submodule", `git clone -q . "$OUT/lib"; git submodule -q add "$OUT/lib" lib; git commit -qm lib`, `test -e lib/check.sh`, `true`},
		{"shallow", cloneable + `git clone -q --depth 1 "file://$PWD" "$OUT/other"`, history, `true`},
		{"blobless", cloneable + `git clone -q --filter=blob:none "file://$PWD" "$OUT/other"`, history, `true`},
		{"treeless and sparse", cloneable + sparse + `git clone -q --sparse --filter=tree:0 "file://$PWD" "$OUT/other"; git -C "$OUT/other" sparse-checkout set .kelix`, `test -e out/b && ` + history, `test ! -e out`},
		{"worktree of a bare clone", `git clone -q --bare . "$OUT/bare"; git -C "$OUT/bare" worktree add -q "$OUT/other" main`, history, `true`},
		{"SHA-256", `rm -rf .git; git init -qb main --object-format=sha256; git add -A; git commit -qm start`, history, `true`},
		{"husky", `mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; echo 'sh -e "$(dirname "$(dirname "$0")")/pre-commit"' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit
			echo 'git diff --cached --name-only >> "$OUT/hooked"' > .husky/pre-commit; git add -A; git commit -qm husky; git config core.hooksPath .husky/_`, `true`, `grep T1.txt "$OUT/hooked"`},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			kind.landFailAndUndo(newScratch(t))
		})
	}
}

// landFailAndUndo lands a task, fails another, undoes the first, and goes on with two
// workers on a review branch.
func (k repositoryCase) landFailAndUndo(s scratch) {
	s.write("../home/.gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n[protocol \"file\"]\nallow = always\n")
	s.write(".kelix/roadmap.md", "## Phase P1 — Beds\n- REQ-1: the soil is dug\n")
	s.write(".kelix/backlog.md", "- [ ] T1: write file 1 | phase: P1 | req: REQ-1\n- [ ] T2: fail | priority: 1\n")
	s.write("check.sh", k.fileCheck+" || exit 1\n"+defaultCheck)
	s.start(k.fileCheck + ` || exit 1; work; [ $KELIX_TASK != T2 ] || { touch broken; report '{"status": "blocked"}'; }`)
	if strings.Contains(s.run(0, "sh", "-ec", k.setup+"\nls \"$OUT\""), "other\n") {
		s.dir = filepath.Join(s.out, "other")
	}
	s.run(0, "kelix", "init")
	s.run(3, "kelix", "loop")
	s.run(0, "kelix", "gate", "P1")
	s.requireClean()
	s.run(0, "kelix", "add", "write file 3")
	s.run(0, "kelix", "add", "write file 4")
	s.run(3, "kelix", "loop", "--branch", "nightly", "--workers", "2")
	s.run(0, "sh", "-ec", "git cat-file -e nightly:T3.txt; git cat-file -e nightly:T4.txt; test ! -e T3.txt; "+k.finalCheck)
	s.run(0, "sh", "-ec", `test $(kelix status --json --branch nightly | grep -c '"title": "write file') = 3; kelix lint --branch nightly`)
	s.run(0, "git", "commit", "-qm", "more tasks", ".kelix/backlog.md")
	s.run(0, "kelix", "undo", "T1")
	requireText(s.tb, s.run(0, "kelix", "status", "--json"), `"reverted"`, `"blocked"`)
	s.requireClean()
}
