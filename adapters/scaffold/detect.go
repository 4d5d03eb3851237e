package scaffold

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Checks is how a project is prepared and checked.
type Checks struct {
	Commands []string
	Setup    []string
}

type project struct{ Files }

func (p project) has(globs ...string) bool { return slices.ContainsFunc(globs, p.Has) }

func (p project) packageJSON() []byte {
	return []byte(strings.TrimPrefix(p.Text("package.json"), "\ufeff"))
}

var detectors = []func(project) Checks{detectGo, detectRust, detectMaven, detectNode, detectPython}

// Detect finds a project's checks from its files. It runs nothing.
func Detect(root string) Checks { return DetectIn(diskFolder(root)) }

// DetectIn is Detect for files that need not be on disk.
func DetectIn(files Files) Checks {
	var all Checks
	for _, detect := range detectors {
		found := detect(project{files})
		all.Commands, all.Setup = append(all.Commands, found.Commands...), append(all.Setup, found.Setup...)
	}
	// A test target is the project's own word on how it is tested.
	if command := makeTarget(project{files}); command != "" {
		all.Commands = []string{command}
	}
	return all
}

func makeTarget(p project) string {
	makefile := p.Text("GNUmakefile") + "\n" + p.Text("Makefile") + "\n" + p.Text("makefile")
	for _, target := range []string{"test", "check", "tests"} {
		if regexp.MustCompile(`(?m)^([\w-]+ +)*` + target + `( +[\w-]+)* *::?([^=:]|$)`).MatchString(makefile) {
			return "make " + target
		}
	}
	return ""
}

func detectGo(p project) Checks {
	if !p.has("go.mod") {
		return Checks{}
	}
	return Checks{Commands: []string{"go vet ./...", "go test ./..."}}
}

func detectRust(p project) Checks {
	if !p.has("Cargo.toml") {
		return Checks{}
	}
	return Checks{Commands: []string{"cargo test"}}
}

func detectMaven(p project) Checks {
	if !p.has("pom.xml") {
		return Checks{}
	}
	// The wrapper does not start without its settings, which some projects leave out of git.
	switch {
	case !p.has("mvnw") || !p.has(".mvn/wrapper/maven-wrapper.properties"):
		return Checks{Commands: []string{"mvn test"}}
	case !p.IsExecutable("mvnw"): // as when it was committed on Windows
		return Checks{Commands: []string{"sh mvnw test"}}
	}
	return Checks{Commands: []string{"./mvnw test"}}
}

func detectNode(p project) Checks {
	var manifest struct {
		Scripts                       map[string]string
		Dependencies, DevDependencies map[string]string
	}
	err := json.Unmarshal(p.packageJSON(), &manifest)
	if test := manifest.Scripts["test"]; err != nil || test == "" || strings.Contains(test, "no test specified") {
		return Checks{}
	}
	for _, tool := range []struct{ lock, setup, test string }{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test"},
		{".yarnrc.yml", "yarn install --immutable", "yarn test"},
		{"yarn.lock", "yarn install --frozen-lockfile", "yarn test"},
		{"bun.lock*", "bun install --frozen-lockfile", "bun run test"},
		{"package-lock.json", "npm ci", "npm test"},
	} {
		if p.has(tool.lock) {
			return Checks{Commands: []string{tool.test}, Setup: []string{tool.setup}}
		}
	}
	checks := Checks{Commands: []string{"npm test"}}
	if len(manifest.Dependencies)+len(manifest.DevDependencies) > 0 {
		checks.Setup = []string{"npm install --no-package-lock"}
	}
	return checks
}

func detectPython(p project) Checks {
	switch {
	case p.has("uv.lock"):
		return Checks{Commands: []string{"uv run pytest"}}
	case p.has("poetry.lock"):
		return Checks{Commands: []string{"poetry run pytest"}, Setup: []string{"poetry install"}}
	case p.has("manage.py") && !p.has("pytest.ini", "conftest.py"):
		return Checks{Commands: []string{"python3 manage.py test"}}
	case p.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements*.txt", "test_*.py", "test*/test_*.py"):
		if p.has("src/*/*.py") {
			// Otherwise an editable install would have the owner's checkout tested.
			return Checks{Commands: []string{"PYTHONPATH=src python3 -m pytest"}}
		}
		return Checks{Commands: []string{"python3 -m pytest"}}
	}
	return Checks{}
}
