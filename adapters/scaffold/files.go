package scaffold

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Files is a folder to look for clues in, on disk or in a commit.
type Files interface {
	Glob(glob string) []string
	Text(name string) string // "" for anything but a regular file
	IsExecutable(name string) bool
}

type diskFolder string

func (d diskFolder) Glob(glob string) []string {
	matches, _ := fs.Glob(os.DirFS(string(d)), glob) // the patterns are valid
	return matches
}

func (d diskFolder) Text(name string) string {
	path := filepath.Join(string(d), name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path) // an unreadable file gives no clue
	return string(data)
}

func (d diskFolder) IsExecutable(name string) bool {
	info, err := os.Stat(filepath.Join(string(d), name))
	return err == nil && info.Mode()&0o100 != 0
}
