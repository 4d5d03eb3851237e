package scaffold

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/mod/modfile"
	"mvdan.cc/sh/v3/syntax"

	"kelix/markdown/lazy"
)

// Checks is how a project is prepared and checked.
type Checks struct {
	Commands []string
	Setup    []string
}

type project struct{ Files }

func (p project) has(globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return len(p.Glob(glob)) > 0 })
}

var detectors = []func(project) Checks{detectGo, detectRust, detectMaven, detectGradle, detectNode, detectPython}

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
	if p := (project{files}); makeTarget(p, testNames) != "" {
		commands := []string{makeTarget(p, lintNames), makeTarget(p, typeCheckNames), makeTarget(p, testNames)}
		all.Commands = slices.DeleteFunc(commands, func(command string) bool { return command == "" })
	}
	return all
}

// The usual names of scripts and targets.
var (
	testNames      = []string{"test", "check", "tests"}
	lintNames      = []string{"lint", "lint:check", "lint:ci"}
	typeCheckNames = []string{"typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "tsc"}
)

// makeTarget returns the command for the first of the targets that the project has, or "".
func makeTarget(p project, targets []string) string {
	makefile := p.Text("GNUmakefile") + "\n" + p.Text("Makefile") + "\n" + p.Text("makefile")
	for _, target := range targets {
		if !strings.Contains(target, ":") && regexp.MustCompile(`(?m)^([\w-]+ +)*`+target+`( +[\w-]+)* *::?([^=:]|$)`).MatchString(makefile) {
			return "make " + target
		}
	}
	return ""
}

func detectGo(p project) Checks {
	packages := workspacePackages(p)
	if packages == "" && !p.has("go.mod") {
		return Checks{}
	}
	packages = cmp.Or(packages, "./...")
	return Checks{Commands: []string{"go vet " + packages, "go test " + packages}}
}

// workspacePackages names each module of go.work, since ./... stops at a module's edge.
func workspacePackages(p project) string {
	work, err := modfile.ParseWork("go.work", []byte(p.Text("go.work")), nil)
	if err != nil || ignoresGoWork().MatchString(p.Text(".gitignore")) { // then the checks' copy has no workspace
		return ""
	}
	var patterns []string
	for _, use := range work.Use {
		if pattern, err := syntax.Quote("./"+path.Join(use.Path, "..."), syntax.LangPOSIX); err == nil && filepath.IsLocal(use.Path) {
			patterns = append(patterns, pattern)
		}
	}
	return strings.Join(patterns, " ")
}

var ignoresGoWork = lazy.Regexp(`(?m)^/?go\.work\*?\s*$`)

func detectRust(p project) Checks {
	if !p.has("Cargo.toml") {
		return Checks{}
	}
	// With a package at the root, cargo would test only that one.
	if manifest, err := toml.Decode(p.Text("Cargo.toml"), &struct{}{}); err == nil && manifest.IsDefined("workspace") {
		return Checks{Commands: []string{"cargo test --workspace"}}
	}
	return Checks{Commands: []string{"cargo test"}}
}

func detectMaven(p project) Checks {
	if !p.has("pom.xml") {
		return Checks{}
	}
	return Checks{Commands: []string{p.wrapperOr("mvn", "mvnw", ".mvn/wrapper/maven-wrapper.properties") + " test"}}
}

func detectGradle(p project) Checks {
	if p.has("pom.xml") || !p.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return Checks{}
	}
	// A daemon would be ended with the check that started it, perhaps while another uses it.
	return Checks{Commands: []string{p.wrapperOr("gradle", "gradlew", "gradle/wrapper/gradle-wrapper.jar") + " test --no-daemon"}}
}

// wrapperOr prefers the project's wrapper, if that has the file that it needs, which some projects leave out of git.
func (p project) wrapperOr(program, wrapper, needed string) string {
	switch {
	case !p.has(wrapper) || !p.has(needed):
		return program
	case !p.IsExecutable(wrapper): // as when it was committed on Windows
		return "sh " + wrapper
	}
	return "./" + wrapper
}
