package sandbox

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// host is all that a policy knows of the machine. Its paths are absolute.
type host struct {
	files  fs.FS // from the root
	env    map[string]string
	home   string
	kelix  string
	system []string
	// permits reports whether the owner has a right to a path, such as unix.W_OK.
	permits func(path string, right uint32) bool
}

func thisHost() host {
	h := host{files: os.DirFS("/"), env: map[string]string{}, system: systemPaths}
	h.permits = func(path string, right uint32) bool { return unix.Access(path, right) == nil }
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		h.env[name] = value
	}
	if h.home = filepath.Clean(h.env["HOME"]); !filepath.IsAbs(h.home) {
		h.home = "/nonexistent"
		if account, err := user.Current(); err == nil {
			h.home = account.HomeDir
		}
	}
	h.kelix, _ = os.Executable() // whatever needs it then says that it is missing
	return h
}

// privateFiles are in the home folder. The probe tries those that the owner has, and only [sandbox] opens them.
var privateFiles = []string{".ssh", ".gnupg", ".aws", ".azure", ".config/gcloud", ".config/gh", ".kube", ".docker", ".netrc", ".git-credentials", ".npmrc", ".bashrc", ".profile"}

func (h host) isPrivate(path string) bool {
	return slices.ContainsFunc(privateFiles, func(name string) bool { return contains(filepath.Join(h.home, name), filepath.Clean(path)) })
}

// expand returns a path of the config's in full.
func (h host) expand(path string) string {
	if rest, isInHome := strings.CutPrefix(path, "~"); isInHome {
		return filepath.Join(h.home, rest)
	}
	return filepath.Clean(path)
}

// shorten is the reverse of expand.
func (h host) shorten(path string) string {
	if rest, isInHome := relativeTo(h.home, path); isInHome && h.home != "/" {
		return filepath.Join("~", rest)
	}
	return path
}

// inHome returns where the owner keeps what is usually at a path in the home folder.
func (h host) inHome(name string) string {
	for _, m := range movable {
		if rest, ok := relativeTo(m.usual, name); ok && filepath.IsAbs(h.env[m.variable]) {
			return filepath.Join(filepath.SplitList(h.env[m.variable])[0], m.inside, rest)
		}
	}
	return filepath.Join(h.home, name)
}

// globHome returns the owner's files that fit a pattern, by their usual paths in the home folder,
// and the folder before the pattern's first star.
func (h host) globHome(pattern string) (folder string, found map[string]string) {
	fixed, rest := pattern, "."
	if star := strings.Index(pattern, "*"); star >= 0 {
		fixed = filepath.Dir(pattern[:star+1])
		rest, _ = relativeTo(fixed, pattern)
	}
	folder, found = h.inHome(fixed), map[string]string{}
	within, err := fs.Sub(h.files, fsName(folder))
	if err != nil || !h.exists(folder) {
		return folder, nil
	}
	names, _ := fs.Glob(within, rest) // the patterns are valid
	for _, name := range names {
		found[filepath.Join(fixed, name)] = filepath.Join(folder, name)
	}
	return folder, found
}

// mode follows links, and is false for what is not there.
func (h host) mode(path string) (fs.FileMode, bool) {
	info, err := fs.Stat(h.files, fsName(path))
	if err != nil {
		return 0, false
	}
	return info.Mode(), true
}

func (h host) exists(path string) bool {
	_, exists := h.mode(path)
	return exists
}

func (h host) isProgram(path string) bool {
	mode, _ := h.mode(path)
	return mode.IsRegular() && mode&0o111 != 0
}

func (h host) list(folder string) []fs.DirEntry {
	entries, _ := fs.ReadDir(h.files, fsName(folder)) // what cannot be listed is of no use inside either
	return entries
}

func fsName(path string) string { return filepath.Clean("./" + path) }

// relativeTo returns the way from a folder to a path that is in it, or is the folder itself. Both are clean.
func relativeTo(folder, path string) (rest string, ok bool) {
	switch {
	case path == folder:
		return ".", true
	case folder == ".":
		return path, true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func contains(folder, path string) bool {
	_, ok := relativeTo(folder, path)
	return ok
}
