//go:build real

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// toolchain has a project in testdata/sandbox, with one package that it fetches. There, owner.sh publishes that
// package in $OUT/registry and writes the lock file. With $WARM, it must leave the package in the owner's cache. agent.sh adds a function with its test.
type toolchain struct {
	name         string
	setup, check string
	// installations are by their usual paths in a home folder. Each is a folder under $KELIX_REAL, or a program on PATH.
	installations map[string]string
	ownersCache   string
	// sharesCache is set if kelix lets the project use the packages in the owner's cache.
	sharesCache bool
}

var toolchains = []toolchain{
	{"go", "go mod download", "go test ./...", map[string]string{"sdk/go": "go"}, "go", true},
	{"npm", "npm ci", "npm test", map[string]string{".nvm/versions/node/v20": "node"}, ".npm", true},
	{"pnpm", "pnpm install --frozen-lockfile", "pnpm test", map[string]string{"apps/node": "node", "apps/pnpm": "pnpm/"}, ".local/share/pnpm", false},
	{"venv", "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", ".venv/bin/python -m unittest", map[string]string{".pyenv/versions/3": "python/"}, ".cache", false},
	{"uv", "uv sync --frozen", "uv run --frozen python -m unittest", map[string]string{"miniforge3": "python/", "apps/uv": "uv/"}, ".cache", false},
	{"cargo", "cargo fetch", "cargo test --lib", map[string]string{".rustup/toolchains/stable": "rust/"}, ".cargo/registry", true},
	{"maven", "true", "mvn test", map[string]string{".sdkman/candidates/maven/3": "maven/"}, ".m2/repository", true},
}

func TestRealSandboxToolchains(t *testing.T) {
	for n, tool := range toolchains {
		for _, c := range someConfinements(n) {
			for i, place := range []string{"system", "home"} {
				if triesAllSandboxes || i == n/2%2 {
					t.Run(tool.name+"/"+place+"/"+c.String(), func(t *testing.T) {
						t.Parallel()
						tool.worksIn(t, c, place == "home")
					})
				}
			}
		}
	}
}

func (tool toolchain) worksIn(t *testing.T, c confinement, isInHome bool) {
	s := c.scratch(t)
	path := s.out + "/bin:/usr/bin:/bin"
	if c.mechanism == "Landlock" {
		s.writeProgram("../bin/bwrap", "exit 1")
	}
	for usual, source := range tool.installations {
		path = install(s, source, usual, isInHome) + "/bin:" + path
	}
	files := http.FileServer(http.Dir(s.out + "/registry"))
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=86400")
		files.ServeHTTP(w, r)
	}))
	defer registry.Close()
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", s.out+"/home/go", s.out+"/home/.local").Run() }) // Go's module caches, if there are any
	s.env = append(s.env, "PATH="+path, "REGISTRY="+registry.URL, "KELIX_REAL="+os.Getenv("KELIX_REAL"), fmt.Sprint("WARM=", tool.sharesCache && isInHome))
	archive, err := txtar.ParseFile("testdata/sandbox/" + tool.name + ".txtar")
	must(t, err)
	var agent string
	for _, file := range archive.Files {
		if s.write(file.Name, string(file.Data)); file.Name == "agent.sh" {
			agent = string(file.Data)
		}
	}
	s.run(0, "sh", "-ec", "mkdir -p ../registry; . ./owner.sh")
	s.startConfined(confined{agent: "n=${KELIX_TASK#T}\n" + agent, check: tool.check, tasks: 1, verifyTable: fmt.Sprintf("setup = [%q]", tool.setup), sandboxTable: "[proof]\nlevel = 'report'\nseconds = 0"})
	// The package is in only one of the two places that it can come from.
	if tool.sharesCache && isInHome {
		registry.Close()
	} else {
		s.run(0, "sh", "-c", `chmod -R u+w ~/$0; rm -rf ~/$0`, tool.ownersCache)
	}
	ownersFiles := func() string {
		return s.run(0, "sh", "-c", `cd; find . -path ./.local/state -prune -o -type f -newer "$OUT/mark" -print`)
	}
	s.write("../mark", "")
	s.landsAll()
	// The next task gets new worktrees, and has only the project's caches to fill them from.
	registry.Close()
	s.run(0, "sh", "-c", "rm -rf ~/.local/state/kelix/*/agent ~/.local/state/kelix/*/check")
	s.run(0, "kelix", "add", "a second function")
	s.landsAll()
	for _, task := range s.status().Tasks {
		if task.Proof == nil || !strings.Contains(strings.ToLower(task.Proof.Reason), "f"+task.ID[1:]) {
			t.Errorf("%s has the evidence %+v, which should name its test", task.ID, task.Proof)
		}
	}
	if landed := s.run(0, "git", "show", "--stat", "--format=", "HEAD"); strings.Count(landed, "|") > 4 {
		t.Errorf("more than the agent's work has landed:\n%s", landed)
	}
	if written := ownersFiles(); written != "" {
		t.Errorf("the owner's home folder was written:\n%s", written)
	}
}

// install returns the folder of a toolchain, having put it into the home folder or beside it, unless it is the system's.
func install(s scratch, source, usual string, isInHome bool) string {
	from, parts := filepath.Join(os.Getenv("KELIX_REAL"), source), []string{"."}
	if !strings.HasSuffix(source, "/") {
		program, err := exec.LookPath(source)
		program, linkErr := filepath.EvalSymlinks(program)
		if err = cmp.Or(err, linkErr); err != nil {
			s.tb.Skip(err)
		}
		if from = filepath.Dir(filepath.Dir(program)); source == "node" { // its folder may be all of /usr
			parts = []string{"bin/node", "bin/npm", "bin/npx", "lib/node_modules/npm"}
		}
	}
	if _, err := os.Stat(from); err != nil {
		s.tb.Skip(err)
	}
	to := filepath.Join(s.out, "opt", usual)
	if isInHome {
		to = filepath.Join(s.out, "home", usual)
	} else if strings.HasPrefix(from, "/usr") {
		return from
	}
	must(s.tb, os.MkdirAll(to, 0o777))
	// Hard links are quick, where the two are on one file system.
	copying := exec.Command("sh", append([]string{"-c", `cp -al --parents "$@" "$0" || cp -a --remove-destination --parents "$@" "$0"`, to}, parts...)...)
	if copying.Dir = from; copying.Run() != nil {
		s.tb.Skipf("%s cannot be copied from %s", source, from)
	}
	return to
}
