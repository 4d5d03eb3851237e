package testrunner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// cargoWorkspace is what cargo metadata prints.
type cargoWorkspace struct {
	Packages []struct {
		ID      string
		Targets []cargoTarget
	}
	DefaultMembers  []string `json:"workspace_default_members"`
	TargetDirectory string   `json:"target_directory"`
	BuildDirectory  string   `json:"build_directory"`
}

// cargoTarget is a crate: a library, a program, or a file of integration tests.
type cargoTarget struct {
	Name             string
	Kind             []string
	Source           string   `json:"src_path"`
	RequiredFeatures []string `json:"required-features"`
	Test, Doctest    bool
	// isDefault is set if cargo tests its package when the command names none.
	isDefault bool
}

func (t cargoTarget) isLibrary() bool {
	return !slices.ContainsFunc(t.Kind, func(kind string) bool {
		return slices.Contains([]string{"bin", "test", "example", "bench", "custom-build"}, kind)
	})
}

func (t cargoTarget) crate() string { return strings.ReplaceAll(t.Name, "-", "_") }

// prefix starts the names of its tests. Only a library's own name is unique in a workspace.
func (t cargoTarget) prefix(s *session) string {
	if t.isLibrary() {
		return t.crate() + "::"
	}
	return strings.TrimSuffix(s.fromRoot(t.Source), ".rs") + "::"
}

// flag asks for the target. It is "" where that would run or refuse what plain cargo test passes over.
func (t cargoTarget) flag() string {
	switch {
	case !t.Test || len(t.RequiredFeatures) > 0:
		return ""
	case t.isLibrary():
		return "--lib"
	}
	return "--" + t.Kind[0] + "=" + t.Name
}

// cargoNeeds is what a trial has to run.
type cargoNeeds struct {
	targets []cargoTarget
	filters []string // parts of names; "" is part of all
	hasDocs bool
	// isUnclear is set if a wanted file is no module of any target, as after include!.
	isUnclear bool
}

func (w cargoWorkspace) needs(s *session) (needs cargoNeeds) {
	var files []string
	for _, file := range s.Request.OnlyFiles {
		if _, err := os.Stat(filepath.Join(s.Root, file)); err == nil && filepath.Ext(file) == ".rs" {
			files = append(files, file)
		}
	}
	found := map[string]bool{}
	for _, p := range w.Packages {
		for _, target := range p.Targets {
			target.isDefault = len(w.Packages) == 1 || slices.Contains(w.DefaultMembers, p.ID)
			needs.addTests(s, target)
			if len(files) > 0 {
				needs.addFiles(s, target, files, found)
			}
		}
	}
	if slices.ContainsFunc(files, func(file string) bool { return !found[file] }) {
		needs.isUnclear, needs.filters = true, append(needs.filters, "")
	}
	return needs
}

func (n *cargoNeeds) addTests(s *session, target cargoTarget) {
	for _, test := range s.Request.Only {
		name, isInTarget := strings.CutPrefix(test.Name, target.prefix(s))
		switch {
		case test.Runner != (cargoTest{}).name():
		case test.Selector != "" && target.Doctest:
			n.hasDocs, n.filters = true, append(n.filters, test.Selector)
		case isInTarget:
			n.targets, n.filters = append(n.targets, target), append(n.filters, name)
		}
	}
}

func (n *cargoNeeds) addFiles(s *session, target cargoTarget, files []string, found map[string]bool) {
	for module, source := range readRustCrate(target.Source).modules {
		file := s.fromRoot(source)
		if !slices.Contains(files, file) {
			continue
		}
		found[file] = true
		n.targets, n.filters = append(n.targets, target), append(n.filters, module)
		if text, _ := os.ReadFile(source); target.Doctest && rustExample().Match(text) { // an unreadable file does not compile
			n.hasDocs, n.filters = true, append(n.filters, filepath.Base(file))
		}
	}
}
