package local

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestChecksImportTheWorktreeAndNotTheCheckout(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	checkout, worktree := top+"/shop", top+"/copy"
	for name, text := range map[string]string{
		"home/.local/lib/python3.11/site-packages/__editable__.shop-1.pth":      checkout + "/src\r\n" + top + "/other\nimport nothing\n",
		"shop/.venv/lib/python3.12/site-packages/__editable___till_1_finder.py": "MAPPING: dict[str, str] = {'till': '" + checkout + "/lib/till'}\n",
		"home/envs/shop/lib/python3.12/site-packages/shop.pth":                  checkout + "/web\n",
		"home/.virtualenvs/shop/lib/python3.12/site-packages/shop.pth":          top + "/third\n", "home/.virtualenvs/shop/pyvenv.cfg": "",
		"copy/check.sh": "set -e\n. ~/envs/shop/bin/activate\npytest\n",
		"shop/src/a":    "", "shop/lib/till/a": "", "shop/web/a": "", "shop/ignored/a": "", "other/a": "", "copy/src/a": "", "copy/lib/a": "", "copy/web/a": "",
	} {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil || os.WriteFile(file, []byte(text), 0o666) != nil {
			t.Fatal(file, err)
		}
	}
	for name, value := range map[string]string{"HOME": top + "/home", "PATH": "", "PYTHONPATH": "relative:" + checkout + "/ignored", "NODE_PATH": checkout + "/web"} {
		t.Setenv(name, value)
	}
	want := []string{"NODE_PATH=" + worktree + "/web", "PYTHONPATH=relative:" + checkout + "/ignored:" + worktree + "/src:" + worktree + "/lib"}
	if got := searchPaths(checkout, worktree, editableInstalls(checkout)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := editableInstalls(checkout); !slices.Contains(got, top+"/third") {
		t.Errorf("an inactive environment is missed: %q", got)
	}
	for _, command := range []string{"sh check.sh", `"$HOME/envs/shop/bin/python" -m pytest`} {
		if got := namedInstalls(command, worktree); !slices.Equal(got, []string{checkout + "/web"}) {
			t.Errorf("%s names %q", command, got)
		}
	}
	if got := searchPaths(top+"/elsewhere", worktree, editableInstalls(checkout)); got != nil {
		t.Errorf("another project gets %q", got)
	}
}
