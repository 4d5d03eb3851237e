package git

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/loop/branch"
)

// CommittedFiles is a folder as a commit has it. It is for looking for clues,
// so what cannot be read counts as missing.
type CommittedFiles struct {
	repo           *Repo
	commit, folder string
}

// FilesIn returns a commit's files under a folder, which is given from the project's root.
func (r *Repo) FilesIn(commit, folder string) CommittedFiles {
	return CommittedFiles{r, commit, folder}
}

// Has reports whether any path matches a glob.
func (f CommittedFiles) Has(glob string) bool { return len(f.Glob(glob)) > 0 }

// Glob returns the paths that match.
func (f CommittedFiles) Glob(glob string) []string {
	folder := entry{hash: f.commit, mode: filemode.Dir}
	if f.repo.fromTop(f.folder) != "" {
		folder = f.entry("")
	}
	return f.globUnder(folder, "", glob)
}

func (f CommittedFiles) globUnder(folder entry, prefix, glob string) (paths []string) {
	if !folder.isTree() {
		return nil
	}
	first, rest, goesDeeper := strings.Cut(glob, "/")
	entries, _ := f.repo.entries(folder.hash)
	for _, e := range entries {
		if matches, _ := path.Match(first, e.name); matches && goesDeeper {
			paths = append(paths, f.globUnder(e, prefix+e.name+"/", rest)...)
		} else if matches {
			paths = append(paths, prefix+e.name)
		}
	}
	return paths
}

// Text returns "" for anything but a file, or a link to one.
func (f CommittedFiles) Text(name string) string {
	e := f.entry(name)
	if !e.isFile() {
		return ""
	}
	text, _ := f.repo.blob(e.hash, branch.LargestFile)
	return text
}

// IsExecutable reports whether a file may be run as a program.
func (f CommittedFiles) IsExecutable(name string) bool {
	return f.entry(name).mode == filemode.Executable
}

// entry follows one symbolic link, as from a Makefile that several folders share.
func (f CommittedFiles) entry(name string) entry {
	file := path.Join(f.folder, name)
	e, _ := f.repo.find(f.commit, file)
	if e.mode == filemode.Symlink {
		target, _ := f.repo.blob(e.hash, branch.LargestFile)
		e, _ = f.repo.find(f.commit, path.Join(path.Dir(file), target))
	}
	return e
}
