package scaffold

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

var manifests = []string{
	"go.mod", "Cargo.toml", "pom.xml", "pyproject.toml", "setup.py", "setup.cfg", "manage.py",
	"build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "Package.swift", "*.csproj",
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
		if slices.ContainsFunc(files, func(f Files) bool { return makeTarget(project{f}) != "" }) {
			withTestTarget = dir
		}
		if dir == "" {
			return withTestTarget
		}
		dir, _ = path.Split(dir)
	}
}

func hasManifest(files Files) bool {
	// A package.json with neither of these only sets the module type of a folder.
	var node struct {
		Name    string
		Scripts map[string]string
	}
	p := project{files}
	return p.has(manifests...) || json.Unmarshal(p.packageJSON(), &node) == nil && (node.Name != "" || len(node.Scripts) > 0)
}
