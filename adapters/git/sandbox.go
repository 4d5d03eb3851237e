package git

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Borrowed returns the owner's paths that git has to read in a clone that CloneFiles makes.
func (r *Repo) Borrowed() []string {
	const most = 20 // alternates can make a loop
	paths := []string{r.Objects()}
	for i := 0; i < min(len(paths), most); i++ {
		for line := range strings.Lines(textOf(filepath.Join(paths[i], "info", "alternates"))) {
			if line = strings.TrimSpace(line); filepath.IsAbs(line) {
				paths = append(paths, line)
			} else if line != "" && line[0] != '#' {
				paths = append(paths, filepath.Join(paths[i], line))
			}
		}
	}
	settings, _ := r.config() // CloneFiles has met any error
	for _, key := range []string{"core.excludesfile", "core.attributesfile"} {
		if file := settings[key]; strings.HasPrefix(file, "~/") {
			paths = append(paths, os.Getenv("HOME")+file[1:])
		} else if file != "" {
			paths = append(paths, file)
		}
	}
	return append(paths, filepath.Join(r.CommonDir, "lfs", "objects"))
}

// Distrusting returns the index of a folder whose files were written in a sandbox, and so must not be run outside.
// Git would run them as a filter's script, or from the config of a nested repository.
func (x Index) Distrusting() (Index, error) {
	settings, err := x.repo.config()
	x.isDistrusting, x.filters = true, ""
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if strings.HasPrefix(key, "filter.") && slices.Contains([]string{".clean", ".smudge", ".process"}, filepath.Ext(key)) && settings[key] != "" {
			x.filters += key + `=cd "$` + checkoutVariable + `" || exit; unset GIT_WORK_TREE; ` + settings[key] + "\x00"
		}
	}
	return x, err
}

// checkoutVariable tells a filter where to run.
const checkoutVariable = "KELIX_CHECKOUT"

// nested returns the repositories in the index that git add must not look into, since it would run git status there.
func (x Index) nested() (paths []string, err error) {
	if !x.isDistrusting {
		return nil, nil
	}
	files, ok := x.read()
	for _, file := range files {
		if ok && file.mode == filemode.Submodule {
			paths = append(paths, string(file.path))
		}
	}
	if ok {
		return paths, nil
	}
	entries, err := x.list("--stage")
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			paths = append(paths, path)
		}
	}
	return paths, err
}
