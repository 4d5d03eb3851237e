package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// downloadCache is a folder of packages that a tool has fetched, and never changes.
type downloadCache struct {
	manifest string // a project that has this file uses the cache
	folder   string // in the home folder
	endings  []string
}

var downloads = []downloadCache{
	{"go.mod", "go/pkg/mod/cache/download", []string{".mod", ".zip", ".ziphash", ".info"}},
	{"Cargo.toml", ".cargo/registry/cache", []string{".crate"}},
	{"Cargo.toml", ".cargo/registry/index", []string{""}},
	{"package-lock.json", ".npm/_cacache/content-v2", []string{""}},
	{"pom.xml", ".m2/repository", []string{".jar", ".pom"}},
}

// link lets the project's cache use the owner's packages, which may be private or out of reach, with a symbolic link
// to each. Through a hard link they could be changed. What cannot be linked is left for the tool to fetch.
func (d downloadCache) link(h host, home *os.Root) {
	d.linkFolder(h.inHome(d.folder), home, d.folder)
}

func (d downloadCache) linkFolder(from string, parent *os.Root, name string) {
	if strings.HasSuffix(name, "-SNAPSHOT") || makeFolder(parent, name) != nil { // Maven does write those again
		return
	}
	to, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer to.Close()
	present := map[string]fs.DirEntry{}
	own, _ := fs.ReadDir(to.FS(), ".")
	for _, entry := range own {
		present[entry.Name()] = entry
	}
	owners, _ := os.ReadDir(from)
	for _, entry := range owners {
		name, path := entry.Name(), filepath.Join(from, entry.Name())
		if entry.IsDir() {
			d.linkFolder(path, to, name)
		} else if present[name] == nil && slices.ContainsFunc(d.endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			_ = to.Symlink(path, name)
		}
		delete(present, name)
	}
	// A tool cannot fetch a package again while a link to the owner's deleted copy is in its place.
	for name, entry := range present {
		if entry.IsDir() {
			d.linkFolder(filepath.Join(from, name), to, name)
		} else if entry.Type() == fs.ModeSymlink {
			_ = to.Remove(name)
		}
	}
}
