package scaffold

import (
	"path"
	"slices"
	"strings"
)

var manifests = []string{
	"go.mod", "Cargo.toml", "pom.xml", "pyproject.toml", "setup.py", "setup.cfg", "manage.py",
	"build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "Package.swift", "*.csproj",
	"go.work", "settings.gradle", "settings.gradle.kts", pnpmWorkspace,
}

// ProjectRoot returns the nearest folder with a manifest, from dir upwards. Both are
// paths from the repository's root, which is "". Versions gives a folder's files in
// each commit that counts.
//
// One project may have a Makefile in every folder. So a test target counts only where
// no manifest is found, and then the outermost does.
func ProjectRoot(dir string, versions func(dir string) []Files) string {
	withTestTarget := ""
	for {
		dir = strings.TrimSuffix(dir, "/")
		files := versions(dir)
		if slices.ContainsFunc(files, hasManifest) {
			return dir
		}
		if slices.ContainsFunc(files, func(f Files) bool { return makeTarget(project{f}, testNames) != "" }) {
			withTestTarget = dir
		}
		if dir == "" {
			return withTestTarget
		}
		dir, _ = path.Split(dir)
	}
}

func hasManifest(files Files) bool {
	p := project{files}
	// A package.json with neither a name nor scripts only sets the module type of a folder.
	node := p.nodeManifest("package.json")
	return p.has(manifests...) || node.Name != "" || len(node.Scripts) > 0
}
