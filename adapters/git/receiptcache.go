package git

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

func (r *Repo) cacheDir() string { return filepath.Join(r.LocalDir(), "cache") }

// cachePrefix stands for all, other than its tip, that a history's receipts depend
// on: where git cuts it off, and the program whose rules read it.
func (r *Repo) cachePrefix() string {
	about := textOf(filepath.Join(r.CommonDir, "shallow")) + textOf(filepath.Join(r.CommonDir, "info", "grafts"))
	if info, err := program(); err == nil {
		about += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%.6x-", sha256.Sum256([]byte(about)))
}

var program = sync.OnceValues(func() (os.FileInfo, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
})

func checksum(text string) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(text))) }

// Cached returns "" for a key with no file, or with a damaged one.
func (r *Repo) Cached(key string) string {
	sum, text, _ := strings.Cut(textOf(filepath.Join(r.cacheDir(), r.cachePrefix()+key)), "\n")
	if sum != checksum(text) {
		return ""
	}
	return text
}

// CachedKeys lists what is cached.
func (r *Repo) CachedKeys() (keys []string) {
	files, _ := os.ReadDir(r.cacheDir()) // there may be none
	prefix := r.cachePrefix()
	for _, file := range files {
		if key, ok := strings.CutPrefix(file.Name(), prefix); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// Cache keeps a text if it can; nothing depends on that. For a short history it
// writes only to a clone in which kelix has worked.
func (r *Repo) Cache(key, text string, short bool) {
	if short && !exists(r.LocalDir()) || !r.isOwnedByUser() || os.MkdirAll(r.cacheDir(), 0o777) != nil {
		return
	}
	r.evict()
	_ = os.WriteFile(filepath.Join(r.cacheDir(), r.cachePrefix()+key), []byte(checksum(text)+"\n"+text), 0o666)
}

// isOwnedByUser keeps a look under sudo from leaving folders that the owner cannot write to.
func (r *Repo) isOwnedByUser() bool {
	var stat syscall.Stat_t
	return syscall.Stat(r.CommonDir, &stat) == nil && int(stat.Uid) == os.Geteuid()
}

func (r *Repo) evict() {
	const kept = 16
	files, _ := os.ReadDir(r.cacheDir()) // what cannot be listed stays
	written := map[string]time.Time{}
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			written[file.Name()] = info.ModTime()
		}
	}
	newest := slices.SortedFunc(maps.Keys(written), func(a, b string) int { return cmp.Or(written[b].Compare(written[a]), cmp.Compare(a, b)) })
	for _, name := range newest[min(kept, len(newest)):] {
		os.Remove(filepath.Join(r.cacheDir(), name))
	}
}
