package local

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

// After pip install -e, or with a search path that leads into the checkout, a check in a worktree
// would import the owner's code. The same folders of the worktree are therefore put before those.

// searchPaths returns the variables that do so. Checkout and worktree are the tops of the two.
func searchPaths(checkout, worktree string, installed []string) (env []string) {
	for _, name := range []string{"NODE_PATH", "PYTHONPATH"} {
		own := filepath.SplitList(os.Getenv(name))
		var moved []string
		for _, dir := range own {
			moved = append(moved, inWorktree(checkout, worktree, dir))
		}
		for _, dir := range installed {
			if there := inWorktree(checkout, worktree, dir); name == "PYTHONPATH" && there != dir && !slices.Contains(moved, there) {
				moved = append(moved, there)
			}
		}
		if !slices.Equal(moved, own) {
			env = append(env, name+"="+strings.Join(moved, string(filepath.ListSeparator)))
		}
	}
	return env
}

// inWorktree returns a folder as it is, unless it is the checkout's and the worktree has it too.
func inWorktree(checkout, worktree, dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir) // what is not there is in no checkout
	relative, err := filepath.Rel(checkout, resolved)
	if err != nil || !filepath.IsAbs(dir) || !filepath.IsLocal(relative) {
		return dir
	}
	if _, err := os.Stat(filepath.Join(worktree, relative)); err != nil {
		return dir
	}
	return filepath.Join(worktree, relative)
}

// editableInstalls returns the folders that editable installs add for any Python within reach.
func editableInstalls(project string) []string {
	home, _ := os.UserHomeDir() // without one there is nothing in it
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), os.Getenv("PYTHONUSERBASE"), home + "/.local", "/usr/local", project + "/.venv", project + "/venv"}
	for _, marker := range slices.Concat(filesIn(project, "*/pyvenv.cfg"), filesIn(home, ".v*envs/*/pyvenv.cfg"), filesIn(home, "*conda*/envs/*/conda-meta")) {
		prefixes = append(prefixes, filepath.Dir(marker))
	}
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(bin))
		if filepath.Base(bin) == "shims" { // a version manager's
			prefixes = append(prefixes, filesIn(filepath.Dir(bin), "versions/*")...)
		}
	}
	return installsIn(prefixes, filesIn(home, "Library/Python/*/lib/python/site-packages")...)
}

var programByPath = lazy.Regexp(`(?:^|[\s"'=;(&|])(/[^\s"'=;:]+)/bin/`)

// namedInstalls is editableInstalls for the environments that a command, or a file that it runs, names by their paths.
func namedInstalls(command, dir string) []string {
	const largestScript = 256 << 10
	text := command
	for _, file := range append(shell.Scripts(command), "Makefile") {
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil && info.Mode().IsRegular() && info.Size() <= largestScript {
			script, _ := os.ReadFile(filepath.Join(dir, file)) // what cannot be read names nothing
			text += "\n" + string(script)
		}
	}
	text = os.ExpandEnv(strings.NewReplacer("~/", "$HOME/", "$(HOME)", "$HOME").Replace(text))
	var prefixes []string
	for _, match := range programByPath().FindAllStringSubmatch(text, -1) {
		prefixes = append(prefixes, match[1])
	}
	return installsIn(prefixes)
}

func installsIn(prefixes []string, sites ...string) (dirs []string) {
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		if filepath.IsAbs(prefix) && prefix != "/" && prefix != "/usr" { // the system's own packages are never editable
			sites = append(sites, filesIn(prefix, "lib/python*/*-packages")...)
		}
	}
	for _, site := range sites {
		for _, file := range slices.Concat(filesIn(site, "*.pth"), filesIn(site, "__editable__*_finder.py")) {
			data, _ := os.ReadFile(file) // then Python cannot read it either
			dirs = append(dirs, foldersIn(filepath.Base(file), string(data))...)
		}
	}
	return dirs
}

// foldersIn reads a .pth file, which lists folders, or a finder of setuptools, which maps each package to its own.
func foldersIn(name, text string) (dirs []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasSuffix(name, ".pth") && filepath.IsAbs(line) {
			dirs = append(dirs, line)
		} else if strings.HasPrefix(line, "MAPPING") {
			for _, match := range regexp.MustCompile(`: '(/[^']*)'`).FindAllStringSubmatch(line, -1) {
				dirs = append(dirs, filepath.Dir(match[1]))
			}
		}
	}
	return dirs
}

func filesIn(dir, pattern string) (files []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
	for _, name := range names {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}
