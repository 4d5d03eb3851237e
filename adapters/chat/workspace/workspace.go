// Package workspace finds and creates the projects that one chat user may reach.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"kelix/adapters/git"
	"kelix/adapters/scaffold"
	"kelix/loop/config"
	"kelix/planning"
)

// Shared is a repository that the owner has opened to some users.
type Shared struct {
	Path  string   `toml:"path"`
	Users []string `toml:"users"`
}

// Project is a repository, under the name that a user knows it by.
type Project struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Workspace is one user's view of the projects.
type Workspace struct {
	Root   string
	User   string // as in "telegram:1001"
	Shared map[string]Shared
}

// ValidName reports whether a name is one plain element of a path.
func ValidName(name string) bool {
	const longest = 64
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("._-", r)) {
			return false
		}
	}
	return name != "" && len(name) <= longest && !strings.Contains(name, "..")
}

// Folder returns the name of a user's folders. A colon would split their paths
// wherever a tool lists them, as in PATH.
func Folder(user string) string { return strings.Replace(user, ":", "-", 1) }

func (w Workspace) dir() string { return filepath.Join(w.Root, Folder(w.User)) }

// Find returns a project of the user's. One that is another's is not told from
// one that does not exist.
func (w Workspace) Find(name string) (Project, bool) {
	if shared := w.Shared[name]; slices.Contains(shared.Users, w.User) {
		return Project{name, shared.Path}, true
	}
	path := filepath.Join(w.dir(), name)
	// Without a repository of its own, git would take one further up.
	_, err := os.Lstat(filepath.Join(path, ".git", "HEAD"))
	if err != nil || !ValidName(name) || !isFolder(w.dir()) || !isFolder(path) || !isFolder(filepath.Join(path, ".git")) {
		return Project{}, false
	}
	return Project{name, path}, true
}

// isFolder is false for a link, which could lead out of the root.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// All returns the user's projects, by name.
func (w Workspace) All() (projects []Project) {
	var names []string
	entries, _ := os.ReadDir(w.dir()) // there is none before the first project
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for name := range w.Shared {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if project, ok := w.Find(name); ok {
			projects = append(projects, project)
		}
	}
	return projects
}

// Create makes a repository with the template as its config. It is whole or not
// there. The error is fs.ErrExist if the name is taken.
func (w Workspace) Create(name, template string) (Project, error) {
	project := Project{name, filepath.Join(w.dir(), name)}
	if _, found := w.Find(name); found {
		return project, fs.ErrExist
	}
	if _, err := os.Lstat(project.Path); err == nil {
		return project, fs.ErrExist
	}
	if err := os.Mkdir(w.dir(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return project, err
	}
	if !ValidName(name) || !isFolder(w.dir()) {
		return project, fmt.Errorf("%s would not be a folder of the root", project.Path)
	}
	draft, err := os.MkdirTemp(w.dir(), ".new-")
	if err != nil {
		return project, err
	}
	defer os.RemoveAll(draft)
	if err := initProject(draft, template); err != nil {
		return project, fmt.Errorf("creating %s: %w", name, err)
	}
	return project, os.Rename(draft, project.Path)
}

func initProject(dir, template string) error {
	settings, err := os.ReadFile(template)
	if err == nil {
		_, err = scaffold.Write(dir, scaffold.Settings{})
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, config.Files[0]), settings, 0o666)
	}
	if err != nil {
		return err
	}
	repo, err := git.Create(dir, "Start the project")
	if err != nil {
		return err
	}
	return repo.Exclude(planning.Path(planning.StopFile))
}
