package testrunner

import (
	"io/fs"
	"path"
	"slices"

	"kelix/loop/shell"
)

// Recognise names the runners that a project's checks seem to start, also through
// make, a package's scripts or a shell script. It runs nothing.
func Recognise(project fs.FS, checks []string) (names []string) {
	calls := sourcesOf(project, checks).calls
	for _, r := range runners {
		if r.isUsedBy(project, calls) {
			names = append(names, r.name())
		}
	}
	slices.Sort(names)
	return names
}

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
