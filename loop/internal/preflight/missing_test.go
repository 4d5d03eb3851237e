package preflight

import (
	"path"
	"slices"
	"strings"
	"testing"

	"kelix/loop/event"
	"kelix/loop/internal/check"
	"kelix/loop/project"
	"kelix/loop/site"
)

// files are texts by path.
type files map[string]string

func (f files) File(name string) (string, bool, error) { return f[name], f[name] != "", nil }

func (f files) Glob(pattern string) (found []string) {
	for name := range f {
		for ; name != "."; name = path.Dir(name) {
			if fits, _ := path.Match(path.Clean(pattern), name); fits && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

type tree struct{ files }

func (t tree) Tracks(_, name string) (bool, error)       { return len(t.Glob(name)) > 0, nil }
func (t tree) File(_, name string) (string, bool, error) { return t.files.File(name) }

func TestWhatACleanCopyLacks(t *testing.T) {
	committed := files{
		"api/main.py": "x", "src/cart/__init__.py": "x", "go.mod": "module example.com/shop\n", "config.json": "{}", "requirements.txt": "flask-cors>=4\n",
		"package.json": `{"name": "shop", "dependencies": {"zod": "^3"}}`, "pyproject.toml": `packages = ["shop"]`,
	}
	checkout := files{
		"api/.env": "STRIPE_KEY=1\nPORT=2\nDEBUG=1", "api/local.json": "x", "api/config.json": "x", "secrets/a": "x", "my key.pem": "x", "api/local_settings.py": "x",
		"conf.local.js": "x", "gen/a.go": "x", "data/seed.db": "x", "../shared/a": "x", "build/out.txt": "x", "cover.out": "x",
		".venv/pyvenv.cfg": "x", ".venv/bin/activate": "x", ".venv/bin/ruff": "x", "api/node_modules/.bin/tsc": "x",
	}
	for name, text := range committed {
		checkout[name] = text
	}
	for _, c := range []struct{ command, output, want string }{
		{"t", "KeyError: 'STRIPE_KEY'", "your api/.env"},
		{"t", "Error: PORT is not set", "your api/.env"},
		{"t", "cat: local.json: No such file or directory", "your api/local.json"},
		{"t", "sh: 1: cd: can't cd to secrets", "your secrets"},
		{"t", "cat: 'my key.pem': No such file or directory", "your my key.pem"},
		{"t", "ModuleNotFoundError: No module named 'local_settings'", "your api/local_settings.py"},
		{"t", "Error: Cannot find module './conf.local'", "your conf.local.js"},
		{"t", "a.go:2:8: no required module provides package example.com/shop/gen; to add it:", "your gen"},
		{"test -f data/seed.db", "", "your data/seed.db"},
		{"test -d ../shared", "clone it first", "../shared, which lies outside"},
		{"t", "sh: 1: .: cannot open .venv/bin/activate: No such file", "your virtualenv .venv"},
		{"t", "make: ruff: No such file or directory\nmake: *** [Makefile:2: lint] Error 127", "ruff from your virtualenv"},
		{"t", "sh: 1: tsc: not found", "tsc from your node_modules"},
		{"t", "make: golangci-lint: No such file or directory\nmake: *** [Makefile:2: lint] Error 127", "the program golangci-lint"},
		{"t", "/bin/sh: 1: go: not found\nmake: *** [Makefile:2: test] Error 127", "the program go"},
		{"t", "/usr/bin/python3: No module named pytest", "the package pytest"},
		{"t", "error: no such command: `nextest`", "the program nextest"},
		{"t", "No module named 'flask_cors'", "the package flask_cors"},
		{"t", "No module named 'cart'", "an install of src/cart"},
		{"t", "Error: Cannot find module 'zod'", "the package zod"},

		// These tips are really red.
		{"t", "DEBUG starting\nFAIL: the total is missing", ""},
		{"t", "missing key in config.json", ""},
		{"t", `FAIL: field "build" not found`, ""},
		{"t", "No module named 'shop'", ""},
		{"t", "No module named 'cart.tax'", ""},
		{"t", "Error: Cannot find module 'shop'", ""},
		{"t", "make: ./bin/shop: No such file or directory\nmake: *** [Makefile:2: test] Error 127", ""},
		{"run data/seed.db", "FAIL: TestTotal", ""},
		{"run ./... > build/out.txt -o cover.out; cd ..", "", ""},
	} {
		failed := &check.Command{Step: event.Check, Text: c.command, Output: c.output, Exit: site.Exit{Code: 1}}
		err := Missing{Checkout: checkout, Repo: tree{committed}, Worktree: "/state/tree/shop"}.Fault(&project.View{}, failed)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), "lacks "+c.want) {
			t.Errorf("%s, %q: got %v, want %q", c.command, c.output, err, c.want)
		}
	}
}
