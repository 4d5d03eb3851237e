package preflight

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/internal/junk"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

var (
	notFound = lazy.Regexp(`(?im)^.*(?:no such file|not found|ENOENT|does not exist|doesn't exist|(?:can(?:no|')t|could(?: no|n')t|failed to|unable to) (?:open|find|cd|read|load|resolve|access|stat)|` +
		`missing|no module named|no rule to make|no matching files|is not in (?:std|GOROOT)|no required module).*$`)
	pathInText = lazy.Regexp(`[\w./@+-]*\w`)
	// nameInError is set off as a name, so it needs no dot or slash to be a path.
	nameInError  = lazy.Regexp(`'([^'*?\[\\]+)'|"([^"*?\[\\]+)"|cd to (\w+)|(\w+): No such file`)
	pythonImport = lazy.Regexp(`No module named '?([\w.]+)`)
	nodeImport   = lazy.Regexp(`(?:Cannot find module|Failed to resolve import) ['"](?:\.\.?/)+([\w./-]+)`)
	goImport     = lazy.Regexp(`package (\S+) is not in|no required module provides package ([^\s;]+)`)
	goModule     = lazy.Regexp(`(?m)^module (\S+)`)

	variableLine = lazy.Regexp(`(?m)^(?:export )?([A-Z][A-Z0-9_]+) ?=`)
	notSet       = lazy.Regexp(`(?im)^.*(?:not set|unset|unbound|undefined|not defined|KeyError|required|missing|must be set|environment).*$`)
	failedTest   = lazy.Regexp(`(?i)fail|assert|expect|want|not ok|syntax`)
)

// pathInError looks for the file or folder that an error says is not there.
func (s search) pathInError() lack {
	for _, line := range notFound().FindAllString(s.output, mostClues) {
		names := pathsAmong(pathInText().FindAllString(line, mostClues))
		for _, match := range nameInError().FindAllStringSubmatch(line, mostClues) {
			if name := strings.Join(match[1:], ""); !junk.IsOutput(name, "") && !pythonImport().MatchString(line) {
				names = append(names, name)
			}
		}
		if found := s.firstOfOwners(append(names, s.importedBy(line)...)); found.what != "" {
			return found
		}
	}
	return lack{}
}

func pathsAmong(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsAny(word, "./") })
}

// importedBy returns the paths that the module in an error could have.
func (s search) importedBy(line string) []string {
	if match := pythonImport().FindStringSubmatch(line); match != nil {
		module := strings.ReplaceAll(match[1], ".", "/")
		return []string{module + ".py", module + "/__init__.py"}
	}
	if match := nodeImport().FindStringSubmatch(line); match != nil {
		return []string{match[1] + ".js", match[1] + ".ts", match[1] + ".json", match[1] + "/index.js"}
	}
	if match := goImport().FindStringSubmatch(line); match != nil {
		if own := goModule().FindStringSubmatch(s.committed("go.mod")); own != nil {
			return []string{strings.TrimPrefix(match[1]+match[2], own[1]+"/")}
		}
	}
	return nil
}

// pathInCommand is for a check that fails with hardly a word, as test -f does.
func (s search) pathInCommand() lack {
	const mostLines, mostWords = 2, 200
	names := pathsAmong(pathInText().FindAllString(s.failed.Text+s.committed(shell.Scripts(s.failed.Text)...), mostWords))
	isTerse := strings.Count(strings.TrimSpace(s.output), "\n") < mostLines && !failedTest().MatchString(s.output)
	return s.firstOfOwners(slices.DeleteFunc(names, func(name string) bool {
		isMadeByChecks := junk.Is(name) || junk.IsOutput(strings.Split(path.Clean(name), "/")[0], "") && filepath.IsLocal(name)
		return !isEnvFile(name) && (!isTerse || isMadeByChecks)
	}))
}

func isEnvFile(name string) bool {
	return strings.HasPrefix(path.Base(name), ".env") || path.Ext(name) == ".env"
}

// variable looks for a file of variables that sets one which the error names.
func (s search) variable() lack {
	complaints := pathInText().FindAllString(strings.Join(notSet().FindAllString(s.output, mostClues), "\n"), -1)
	for _, file := range slices.Concat(s.anywhere(".env*"), s.anywhere("*.env")) {
		text, _, _ := s.Checkout.File(file) // what cannot be read sets nothing
		isNamed := slices.ContainsFunc(variableLine().FindAllStringSubmatch(text, -1), func(match []string) bool {
			return slices.Contains(complaints, match[1]) || strings.Contains(match[1], "_") && strings.Contains(s.output, match[1])
		})
		if isNamed && !s.isInCopy(file) {
			return s.ownersFile(file)
		}
	}
	return lack{}
}

// firstOfOwners explains the first of some paths that only the owner has.
func (s search) firstOfOwners(names []string) lack {
	const farthest = "../../" // the worktree's neighbours are kelix's own from there on
	for _, name := range names {
		file := path.Clean(name)
		if filepath.IsAbs(file) {
			file, _ = filepath.Rel(s.Worktree, file) // what has no such path is not found below
		}
		if file == "" || path.Base(file) == "." || path.Base(file) == ".." || filepath.IsAbs(name) && strings.HasPrefix(file, farthest) {
			continue
		}
		if !filepath.IsLocal(file) && len(s.glob(file)) > 0 && !s.isInCopy(file) {
			return lack{file + ", which lies outside the repository", "name it by its absolute path, or have [verify] setup put it there"}
		}
		if found := s.anywhere(file); filepath.IsLocal(file) && len(found) > 0 && !slices.ContainsFunc(found, s.isInCopy) {
			return s.explain(found[0])
		}
	}
	return lack{}
}

// explain advises no copy of installed packages, which would lead back into the checkout.
func (s search) explain(file string) lack {
	switch top, _, _ := strings.Cut(file, "/"); {
	case len(s.glob(top+"/pyvenv.cfg")) > 0:
		return lack{"your virtualenv " + top, "have [verify] setup make one, or activate yours before kelix runs and leave its path out of the check"}
	case slices.Contains(strings.Split(file, "/"), "node_modules"):
		return lack{"your " + file, installHint}
	}
	return s.ownersFile(file)
}
