package testrunner

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/loop/shell"
)

// Recognise names the runners that a project's checks seem to start, also through
// make, a package's scripts or a shell script. It runs nothing.
func Recognise(project fs.FS, checks []string) (names []string) {
	calls := callsBehind(project, checks)
	for _, r := range runners {
		if r.isUsedBy(project, calls) {
			names = append(names, r.name())
		}
	}
	slices.Sort(names)
	return names
}

func callsBehind(project fs.FS, checks []string) (calls []shell.Call) {
	seen := map[string]bool{}
	for queue := slices.Clone(checks); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, script := range shell.Scripts(queue[0]) {
			queue = append(queue, textOf(project, script))
		}
		for _, call := range shell.Calls(queue[0]) {
			if len(call.Words) > 0 {
				calls, queue = append(calls, call), append(queue, recipesOf(project, call)...)
			}
		}
	}
	return calls
}

// recipesOf returns the commands that make or a package manager may run for a call.
func recipesOf(project fs.FS, call shell.Call) (recipes []string) {
	switch programs := append([]string{path.Base(call.Words[0])}, call.Wrappers...); {
	case programs[0] == "make":
		for _, name := range []string{"GNUmakefile", "Makefile", "makefile"} {
			for line := range strings.Lines(textOf(project, call.Path(name))) {
				if recipe, ok := strings.CutPrefix(line, "\t"); ok {
					recipes = append(recipes, makeVariables.Replace(strings.TrimLeft(recipe, "@-+ ")))
				}
			}
		}
	case slices.ContainsFunc(programs, func(p string) bool { return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, p) }):
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(strings.TrimPrefix(textOf(project, call.Path("package.json")), "\ufeff")), &manifest) // the check will say what is wrong with it
		for _, word := range call.Words {
			recipes = append(recipes, manifest.Scripts[word])
		}
	}
	return recipes
}

// makeVariables are the usual names for the programs that run tests.
var makeVariables = strings.NewReplacer("$(GO)", "go", "$(PYTHON)", "python3", "$(PYTEST)", "pytest", "$(CARGO)", "cargo", "$(MVN)", "mvn", "$(NPM)", "npm", "$(NODE)", "node")

func textOf(project fs.FS, name string) string {
	if info, err := fs.Stat(project, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := fs.ReadFile(project, name) // an unreadable file gives no clue
	return string(data)
}

// anyCall reports whether a call has these words in this order, the first as a program's name in any folder.
func anyCall(calls []shell.Call, words ...string) bool {
	return slices.ContainsFunc(calls, func(call shell.Call) bool {
		rest := words
		for _, word := range call.Words {
			if len(rest) > 0 && (word == rest[0] || len(rest) == len(words) && path.Base(word) == rest[0]) {
				rest = rest[1:]
			}
		}
		return len(rest) == 0
	})
}
