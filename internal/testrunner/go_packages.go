package testrunner

import (
	"bytes"
	"encoding/json"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"kelix/internal/testresult"
)

// goPackage is what the events of go test leave out. Paths are from the command's folder.
type goPackage struct {
	Name   string // starts the names of its tests
	Folder string
	// Functions gives the file of each test, example and fuzz target.
	Functions map[string]string
	// Methods does so for those that a suite runs as subtests. A name that several files have gives "".
	Methods map[string]string
}

// listGoPackages asks go, since only it knows the workspace and which files the build tags leave.
func listGoPackages(c call, a goArgs) (map[string]goPackage, error) {
	args := slices.Concat(a.folder, []string{"list", "-e", "-find", "-json", "-buildvcs=false"})
	for _, word := range a.words {
		if slices.Contains([]string{"tags", "race", "msan", "asan", "mod", "modfile", "modcacherw", "overlay", "compiler"}, word.flag) {
			args = append(args, word.text...)
		}
	}
	output, err := c.query(append(args, a.packages...)...)
	packages := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var listed struct {
			ImportPath, Dir           string
			TestGoFiles, XTestGoFiles []string
		}
		err = decoder.Decode(&listed)
		p := goPackage{Name: listed.ImportPath, Functions: map[string]string{}, Methods: map[string]string{}}
		if listed.Dir != "" {
			p.Folder = c.fromRoot(listed.Dir)
			p.Name = goPackageName(listed.ImportPath, p.Folder, c.Root)
		}
		for _, name := range slices.Concat(listed.TestGoFiles, listed.XTestGoFiles) {
			source, _ := os.ReadFile(filepath.Join(listed.Dir, name)) // go test will say so
			p.addFile(filepath.Join(p.Folder, name), source)
		}
		packages[listed.ImportPath] = p
	}
	return packages, err
}

// goPackageName is the package's folder, which unlike its path in a module is unique among several modules.
func goPackageName(importPath, folder, root string) string {
	switch {
	case !filepath.IsLocal(folder):
		return importPath
	case folder != ".":
		return folder
	case strings.HasPrefix(importPath, "_/"): // it holds the worktree's path
		return "(root)"
	}
	unversioned, _, _ := module.SplitPathVersion(importPath)
	name := path.Base(unversioned)
	if others, _ := os.ReadDir(filepath.Join(root, name)); slices.ContainsFunc(others, func(e os.DirEntry) bool { return path.Ext(e.Name()) == ".go" }) {
		return name + "(root)"
	}
	return name
}

// addFile reads tokens and not a syntax tree, which is quicker and works for a file with errors.
func (p goPackage) addFile(file string, source []byte) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for last := token.ILLEGAL; last != token.EOF; {
		_, kind, name := s.Scan()
		switch {
		case kind != token.IDENT || name == "TestMain":
		case last == token.FUNC && (strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Example") || strings.HasPrefix(name, "Fuzz")):
			p.Functions[name] = file
		case last == token.RPAREN && strings.HasPrefix(name, "Test"):
			if other, isTaken := p.Methods[name]; isTaken && other != file {
				p.Methods[name] = ""
			} else {
				p.Methods[name] = file
			}
		}
		last = kind
	}
}

// test describes what go calls "TestTotal" or "TestTotal/empty".
func (p goPackage) test(name string) testresult.Test {
	function, subtest, _ := strings.Cut(name, "/")
	test := testresult.Test{Runner: goTest{}.name(), Name: p.Name + "." + name, Title: function, Case: name[len(function):], File: p.Functions[function]}
	if method, _, _ := strings.Cut(subtest, "/"); p.Methods[method] != "" {
		test.Title, test.Case, test.File = method, subtest[len(method):], p.Methods[method]
	}
	return test
}

// functionsFor returns the functions that a trial needs. A package without any is still wanted if it must show whether it compiles.
func (p goPackage) functionsFor(request testresult.Request) (functions []string, isWanted bool) {
	for _, test := range request.Only {
		if name, ok := strings.CutPrefix(test.Name, p.Name+"."); ok && test.Runner == (goTest{}).name() {
			function, _, _ := strings.Cut(name, "/")
			functions, isWanted = append(functions, function), true
		}
	}
	for _, file := range request.OnlyFiles {
		if filepath.Dir(file) != p.Folder || !strings.HasSuffix(file, "_test.go") {
			continue
		}
		// Any function may run the methods of a suite, or what a file without functions declares.
		needsAll := slices.Contains(slices.Collect(maps.Values(p.Methods)), file) || !slices.Contains(slices.Collect(maps.Values(p.Functions)), file)
		for function, itsFile := range p.Functions {
			if needsAll || itsFile == file {
				functions = append(functions, function)
			}
		}
		isWanted = true
	}
	return functions, isWanted
}
