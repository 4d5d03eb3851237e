package risk

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop/shell"
)

// launcherPrograms start a program that one of their arguments names.
var launcherPrograms = []string{"python", "pypy", "py", "coverage", "uv", "uvx", "pipx", "poetry", "hatch", "conda", "npm", "pnpm", "yarn", "bunx", "node", "php", "ruby", "go", "xargs", "sudo", "cross-env", "dotenv"}

// searchPath is where a tool looks for its files.
type searchPath struct {
	dir, files string
	upward     bool
}

// BuildFiles returns those changed paths that decide what the checks do.
func BuildFiles(checks []string, changed []string) []string {
	paths, named := map[searchPath]bool{}, map[string]bool{}
	for _, call := range shell.Calls(checks...) {
		start := call.Dir
		for _, tool := range toolsOf(call) {
			call.Dir = start
			for _, dir := range flagValues(call.Words, tool.dirFlags) {
				call.Dir = call.Path(dir)
			}
			if !filepath.IsLocal(call.Dir) {
				call.Dir = "." // a script's cd "$(dirname "$0")/.." may lead anywhere
			}
			for _, file := range flagValues(call.Words, tool.fileFlags) {
				named[call.Path(file)] = true
			}
			paths[searchPath{call.Dir, tool.files, tool.upward}] = true
			if tool.recipes {
				paths[searchPath{call.Dir, checkSettings, true}] = true
			}
		}
	}
	var found []string
	for _, file := range changed {
		if named[file] || isInSearchPath(file, paths) {
			found = append(found, file)
		}
	}
	return found
}

func toolsOf(call shell.Call) []tool {
	var programs []string
	for _, wrapper := range call.Wrappers {
		programs = append(programs, programName(wrapper))
	}
	// A wrapper's flag may take a value, which then stands where the program would.
	hosted := len(call.Wrappers) > 0 && len(call.Words) > 0 && len(toolsNamed(programName(call.Words[0]))) == 0
	for i, word := range call.Words {
		if i == 0 || hosted {
			programs = append(programs, programName(word))
		}
		hosted = hosted || i == 0 && slices.Contains(launcherPrograms, programName(word))
	}
	return toolsNamed(programs...)
}

func toolsNamed(programs ...string) []tool {
	var found []tool
	for _, tool := range tools {
		for name := range strings.FieldsSeq(tool.programs) {
			if slices.Contains(programs, name) {
				found = append(found, tool)
				break
			}
		}
	}
	return found
}

func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	if strings.HasPrefix(name, "py") {
		return strings.TrimRight(name, "0123456789.-")
	}
	return strings.TrimSuffix(name, ".js")
}

// flagValues reads "-f x", "-fx" and "--file=x".
func flagValues(words []string, flags string) []string {
	var values []string
	for flag := range strings.FieldsSeq(flags) {
		for i, word := range words {
			switch rest, ok := strings.CutPrefix(word, flag); {
			case !ok:
			case rest == "" && i+1 < len(words):
				values = append(values, words[i+1])
			case strings.HasPrefix(rest, "="), rest != "" && len(flag) == len("-f"):
				values = append(values, strings.TrimPrefix(rest, "="))
			}
		}
	}
	return values
}

func isInSearchPath(file string, paths map[searchPath]bool) bool {
	for r := range paths {
		if rest, ok := relativeTo(r.dir, file); ok && !isUnder(rest, unrelatedFolders) && matchesAnyGlob(r.files, "**/", rest) {
			return true
		}
		for dir := r.dir; r.upward && dir != "."; {
			dir = path.Dir(dir)
			if rest, ok := relativeTo(dir, file); ok && matchesAnyGlob(r.files, "", rest) {
				return true
			}
		}
	}
	return false
}

func relativeTo(dir, file string) (rest string, ok bool) {
	if dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}

func matchesAnyGlob(globs, prefix, file string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if doublestar.MatchUnvalidated(prefix+glob, file) {
			return true
		}
	}
	return false
}
