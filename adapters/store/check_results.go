package store

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

const resultsDir = "results"

// CheckResult returns "" for a key under which nothing is kept.
func (s Store) CheckResult(key string) string {
	data, _ := os.ReadFile(s.path(resultsDir, key))
	return string(data)
}

// KeepCheckResult keeps a text if it can, in place of the oldest. Nothing depends on that.
func (s Store) KeepCheckResult(key, text string) {
	const kept = 100
	dir := s.path(resultsDir)
	if os.MkdirAll(dir, 0o700) != nil || renameio.WriteFile(filepath.Join(dir, key), []byte(text), 0o600) != nil {
		return
	}
	files, _ := os.ReadDir(dir) // what cannot be listed stays
	if len(files) <= kept {
		return
	}
	written := map[string]time.Time{}
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			written[file.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(files, func(a, b os.DirEntry) int { return written[b.Name()].Compare(written[a.Name()]) })
	for _, file := range files[kept:] {
		os.Remove(filepath.Join(dir, file.Name()))
	}
}
