package git

import (
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// Submodule is a repository that a tree has in place of a folder.
type Submodule struct {
	Path   string // from the top
	Commit string
	Repo   *Repo // the owner's copy; nil if they have not checked it out
}

// Submodules lists those that a tree declares.
func (r *Repo) Submodules(tree string) (found []Submodule, err error) {
	text, _, err := r.File(tree, r.FromRoot(".gitmodules"))
	declared := gitconfig.New()
	if err != nil || text == "" || gitconfig.NewDecoder(strings.NewReader(text)).Decode(declared) != nil {
		return nil, err
	}
	for _, section := range declared.Section("submodule").Subsections {
		path := filepath.Clean(section.Option("path"))
		e, err := r.find(tree, r.FromRoot(path))
		if err != nil {
			return nil, err
		}
		if e.mode == filemode.Submodule && filepath.IsLocal(path) {
			found = append(found, Submodule{path, e.hash, r.submodule(path)})
		}
	}
	return found, nil
}

func (r *Repo) submodule(path string) *Repo {
	if dir := filepath.Join(r.Top, path); r.submodules[path] == nil && exists(filepath.Join(dir, ".git")) {
		if location, err := LocateHere(dir); err == nil && location.Top == dir {
			r.submodules[path] = Open(location, r.writerEnv)
		}
	}
	return r.submodules[path]
}
