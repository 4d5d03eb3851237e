package worktree

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kelix/adapters/git"
	"kelix/loop/site"
)

// pythonProject is a repository and its worktree. The tests leave bytecode where Python would.
type pythonProject struct {
	*testing.T
	*Worktree
	checkout string
}

func newPythonProject(t *testing.T, initFlags string) pythonProject {
	t.Helper()
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "PYTHONPYCACHEPREFIX": ""} {
		t.Setenv(name, value)
	}
	p := pythonProject{T: t, checkout: t.TempDir()}
	p.sh("git init -q -b main " + initFlags + `; git -c user.name=Owner -c user.email=owner@example.com commit -q --allow-empty -m first
		mkdir shop old; echo 'x = 1' | tee shop/cart.py shop/same.py old/gone.py; printf '__pycache__/\n*.pyc\nbuild/\n' > .gitignore`)
	location, err := git.Locate(p.checkout)
	p.must(err)
	p.Worktree = New(git.Open(location, "KELIX_WRITER=test"), nil, "check")
	return p
}

func (p pythonProject) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p pythonProject) sh(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.checkout
	out, err := cmd.Output()
	p.must(err)
	return strings.TrimSpace(string(out))
}

// prepareAfter prepares the tree that a script makes of the checkout.
func (p pythonProject) prepareAfter(script string, setup func() error) {
	p.Helper()
	state := site.WorktreeState{Branch: "main", Head: p.sh("git rev-parse HEAD"), Tree: p.sh(script + "\ngit add -A; git write-tree")}
	if setup != nil {
		state.Setup = []string{"compile"}
	}
	p.must(p.Prepare(state, setup))
}

func (p pythonProject) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir(), name)
}

func (p pythonProject) leave(names ...string) {
	p.Helper()
	for _, name := range names {
		p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
		p.must(os.WriteFile(p.path(name), []byte("compiled"), 0o666))
	}
}

func (p pythonProject) expectThere(want bool, names ...string) {
	p.Helper()
	for _, name := range names {
		if _, err := os.Lstat(p.path(name)); (err == nil) != want {
			p.Errorf("%s is there: %v, want %v", name, err == nil, want)
		}
	}
}

func TestNoBytecodeOutlivesItsSource(t *testing.T) {
	for _, flags := range []string{"", "--object-format=sha256"} {
		p := newPythonProject(t, flags)
		prefix := t.TempDir()
		t.Setenv("PYTHONPYCACHEPREFIX", prefix)
		p.prepareAfter("", nil)
		stale := []string{
			"shop/__pycache__/cart.cpython-312.pyc", "shop/__pycache__/cart.cpython-311-pytest-7.2.1.pyc", "shop/cart.pyc",
			filepath.Join(prefix, p.Dir(), "shop/cart.cpython-312.opt-1.pyc"),
		}
		const current = "shop/__pycache__/same.cpython-312.pyc"
		p.leave(current, "build/cart.o", "build/__pycache__/made.cpython-312.pyc")
		// The clock of a file system may not have moved since the checkout.
		p.must(os.Chtimes(p.path(current), time.Time{}, time.Now().Add(time.Hour)))

		p.leave(stale...)
		p.prepareAfter("echo 'x = 2' > shop/cart.py", nil)
		p.expectThere(false, stale...)

		p.leave(stale...)
		p.Warm(p.tree)
		p.prepareAfter("echo 'x = 3' > shop/cart.py", nil)
		p.expectThere(false, stale...)

		p.leave("shop/cart.py")
		p.leave(stale...)
		p.must(p.Restore())
		p.expectThere(false, stale...)

		p.leave(stale...)
		p.leave("old/__pycache__/gone.cpython-312.pyc", "old/gone.pyc")
		p.prepareAfter("rm -r old shop/cart.py", nil)
		p.expectThere(false, append(stale, "old")...)
		p.expectThere(true, current, "build/cart.o")
	}
}

func TestBytecodeThatGitDoesNotIgnore(t *testing.T) {
	const stale = "shop/__pycache__/cart.cpython-312.pyc"
	p := newPythonProject(t, "")
	setups := 0
	setup := func() error {
		setups++
		p.leave(stale)
		p.must(os.Chtimes(p.path(stale), time.Time{}, time.Now().Add(time.Hour)))
		return nil
	}
	p.prepareAfter("rm .gitignore", setup)
	p.leave(stale)
	p.prepareAfter("echo 'x = 2' > shop/cart.py", setup)
	if p.expectThere(false, stale); setups != 1 {
		t.Errorf("the set-up ran %d times", setups)
	}
}

func TestCommittedBytecodeDoesNotFitItsSource(t *testing.T) {
	p := newPythonProject(t, "")
	p.prepareAfter("rm .gitignore; mkdir shop/__pycache__", nil)
	second := func() int64 {
		info, err := os.Stat(p.path("shop/cart.py"))
		p.must(err)
		return info.ModTime().Unix()
	}
	compiledFrom := second()
	header := binary.LittleEndian.AppendUint32(make([]byte, 8), uint32(compiledFrom))
	p.must(os.WriteFile(filepath.Join(p.checkout, "shop/__pycache__/cart.cpython-312.pyc"), header, 0o666))
	p.prepareAfter("", nil)
	if second() == compiledFrom {
		t.Error("Python would take the bytecode for current")
	}
	if tree, err := p.Snapshot(); err != nil || tree != p.tree {
		t.Errorf("the tree has changed: %v", err)
	}
}
